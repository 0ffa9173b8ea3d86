import { Writable } from 'node:stream';
import { z } from 'zod';
import { PolysemeError } from '../base/errors.js';
import { extensionOf } from '../base/files.js';
import { validate } from '../base/validate.js';
import { readOptions } from '../corpus/read.js';
import type { ChunkSettings } from '../tag/chunk.js';
import { tagOptions } from '../tag/decide.js';
import { FORMATS, type Format } from '../tag/formats.js';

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
  const { top, details, output } = settings;
  const format = settings.format ?? (typeof output === 'string' ? formatOfName(output) : 'jsonl');
  if ((top || details) && (format === 'conllu' || format === 'keys')) {
    const message = `The ${format} format has no room for --top or --details. Use jsonl or tsv.`;
    throw new PolysemeError('INVALID_ARGUMENT', message);
  }
  if (settings.rejects && !settings.skipBad)
    throw new PolysemeError('INVALID_ARGUMENT', '--rejects needs --skip-bad.');
  return { ...settings, format };
}

export function chunkSettingsOf(settings: TagFilesSettings): ChunkSettings {
  const { format, skipBad } = settings;
  return { ...tagOptions.omit({ signal: true }).strip().parse(settings), format, skipBad };
}

function formatOfName(path: string): Format {
  const extension = extensionOf(path);
  if (['csv', 'xlsx', 'xls', 'ods'].includes(extension)) {
    const message = `${path}: for a spreadsheet, name the output .tsv.`;
    throw new PolysemeError('INVALID_ARGUMENT', message);
  }
  if (/\.key(?:\.txt)?(?:\.gz)?$/i.test(path)) return 'keys';
  return extension === 'tsv' || extension === 'conllu' ? extension : 'jsonl';
}
