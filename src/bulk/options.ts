import { Writable } from 'node:stream';
import { PolysemeError } from '../base/errors.js';
import { extensionOf } from '../base/files.js';
import { oneOrMany, validate } from '../base/validate.js';
import { z } from '../base/zod.js';
import { readOptions } from '../corpus/read.js';
import type { ChunkSettings } from '../tag/chunk.js';
import { tagOptions } from '../tag/decide.js';
import { FORMATS, type Format, ROW_FORMATS } from '../tag/formats.js';

const NAMED_FORMATS: readonly Format[] = [...ROW_FORMATS, 'json', 'conllu'];
const EXPECTED_SHARD = 'expected I/N with I from 1 to N, such as 2/8';

// 0 stands for N, so that array jobs may count from 0 or from 1.
const shardSchema = z
  .string()
  .regex(/^\d{1,9}\/\d{1,9}$/, EXPECTED_SHARD)
  .transform((text) => text.split('/').map(Number) as [number, number])
  .refine(([index, count]) => count > 0 && index <= count, EXPECTED_SHARD)
  .transform(([index, count]) => ({ first: index || count, step: count }));

const tagFilesOptions = z.strictObject({
  ...tagOptions.shape,
  ...readOptions.shape,
  /** Is tagged in place of files. */
  text: z.string().optional(),
  /** A file's name, or a stream, which is left open. */
  output: z.union([z.string().min(1), z.instanceof(Writable)], 'expected a path or a stream'),
  /** By default the output's name tells, or else it is JSONL. */
  format: z.enum(FORMATS).optional(),
  /** A concordance: keeps the spans that have one of these senses, by id or by synset. */
  sense: oneOrMany(z.string().trim().min(1, 'expected a sense id')).optional(),
  /** The input's columns that rows keep. By default those of the first document. */
  columns: oneOrMany(z.string().trim().min(1, 'expected a name')).optional(),
  force: z.boolean().default(false),
  /** Sets bad records aside, where by default the first stops the run. */
  skipBad: z.boolean().default(false),
  /** Where `skipBad` puts them: by default beside an output file, and for a stream in warnings. */
  rejects: z
    .string()
    .min(1)
    .refine((path) => !/\.gz$/i.test(path), 'cannot be compressed')
    .optional(),
  /** `I/N` tags every Nth document, beginning with the Ith. */
  shard: shardSchema.prefault('1/1'),
});
export type TagFilesOptions = z.input<typeof tagFilesOptions>;
export type TagFilesSettings = z.output<typeof tagFilesOptions> & { format: Format };

export function settingsOf(options: TagFilesOptions): TagFilesSettings {
  const settings = validate(tagFilesOptions, options, 'tag');
  const { top, details, output, sense, columns } = settings;
  const format = settings.format ?? (typeof output === 'string' ? formatOfName(output) : 'jsonl');
  if ((top || details) && (format === 'conllu' || format === 'keys'))
    refuse(`The ${format} format has no room for --top or --details. Use jsonl or tsv.`);
  if (sense && (format === 'conllu' || (format === 'table' && (top || details))))
    refuse(`With --sense, the ${format} format cannot show all that is asked. Use jsonl or tsv.`);
  if (columns && !ROW_FORMATS.includes(format))
    refuse(`--columns is for the formats ${ROW_FORMATS.join(', ')}, and this one is ${format}.`);
  if (format === 'parquet' && typeof output === 'string' && /\.gz$/i.test(output))
    refuse(`${output}: Parquet is compressed already. Leave out .gz.`);
  if (settings.rejects && !settings.skipBad) refuse('--rejects needs --skip-bad.');
  return { ...settings, format };
}

function refuse(message: string): never {
  throw new PolysemeError('INVALID_ARGUMENT', message);
}

export function chunkSettingsOf(settings: TagFilesSettings): ChunkSettings {
  const { format, skipBad, sense } = settings;
  return { ...tagOptions.omit({ signal: true }).strip().parse(settings), format, skipBad, sense };
}

function formatOfName(path: string): Format {
  const extension = extensionOf(path);
  if (['xlsx', 'xls', 'ods'].includes(extension))
    refuse(`${path}: for a spreadsheet, name the output .csv.`);
  if (/\.key(?:\.txt)?(?:\.gz)?$/i.test(path)) return 'keys';
  return NAMED_FORMATS.find((format) => format === extension) ?? 'jsonl';
}
