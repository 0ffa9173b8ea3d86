import { readdir, stat } from 'node:fs/promises';
import { join, sep } from 'node:path';
import { z } from 'zod';
import { sum } from '../base/collections.js';
import { onFile, PolysemeError } from '../base/errors.js';
import {
  encodingSchema,
  extensionOf,
  nameOf,
  STANDARD_INPUT,
  streamMarkedText,
} from '../base/files.js';
import { checkOutputFile } from '../base/output.js';
import { pace, turnIsSpent } from '../base/pacing.js';
import { oneOrMany, validate } from '../base/validate.js';
import { type Watch, watchOptions } from '../base/watch.js';
import { readConllu } from './conllu.js';
import type { Document } from './document.js';
import { NoTextColumn } from './fields.js';
import { readJson } from './json-array.js';
import { readParquet } from './parquet.js';
import { readPlainText } from './plain-text.js';
import { documentOf, type InputRecord, readJsonLines } from './record.js';
import type { Source } from './source.js';
import { readTableRows } from './table.js';
import { isKeyFile, readUnified, unifiedName } from './unified.js';

const READERS = {
  jsonl: readJsonLines,
  json: readJson,
  text: readPlainText,
  csv: readTableRows,
  tsv: readTableRows,
  parquet: readParquet,
  unified: readUnified,
  conllu: readConllu,
} satisfies Record<string, (source: Source) => AsyncIterable<InputRecord[]>>;
type InputFormat = keyof typeof READERS;
export const INPUT_FORMATS = Object.keys(READERS) as InputFormat[];

const FORMAT_OF_EXTENSION = new Map<string, InputFormat>([
  ['jsonl', 'jsonl'],
  ['ndjson', 'jsonl'],
  ['json', 'json'],
  ['csv', 'csv'],
  ['tsv', 'tsv'],
  ['parquet', 'parquet'],
  ['txt', 'text'],
  ['text', 'text'],
  ['md', 'text'],
  ['conllu', 'conllu'],
]);

const OPENINGS: [InputFormat, RegExp][] = [
  ['jsonl', /^\s*\{[ \t]*"/],
  ['json', /^\s*(?:\[\s*)?\{\s*"/],
  ['parquet', /^PAR1\p{Cc}/u],
  ['conllu', /^\s*(?:#.*[\r\n]+)*1(?:-\d+)?(?:\t[^\t\r\n]+){9}(?:[\r\n]|$)/],
  ['unified', /^\s*(?:<[?!][^>]*>\s*)*<corpus[^>]*>\s*<text[^>]*>\s*<sentence/],
];
const UNTELLING = /^[\s[{]*$/;
const OFFICE_FILE = /^(?:xlsx?|ods|docx?|odt|pdf)$/;

// In a folder, these are as often settings or lists as they are text.
const MAY_HOLD_NO_TEXT: InputFormat[] = ['json', 'csv', 'tsv'];

// Hidden files, and the stages of a bootstrap whose output lies within its corpus's folder.
const NOT_INPUT = /^\.|\.unfinished$/;

export const pathsSchema = oneOrMany(z.string().min(1, 'expected a path'));

export const readOptions = z.strictObject({
  ...watchOptions.shape,
  encoding: encodingSchema.optional(),
  /** By default the extension tells, or else the first characters. */
  inputFormat: z.enum(INPUT_FORMATS).optional(),
  /** The column of a table, or the field of JSON, that holds the text. By default `text`. */
  textColumn: z.string().trim().min(1, 'expected a name').optional(),
});

/** How files are written: what a command hands on to whatever reads them. */
export type Dialect = Pick<ReadOptions, 'encoding' | 'inputFormat' | 'textColumn'>;

export function dialectOf({ encoding, inputFormat, textColumn }: Dialect): Dialect {
  return { encoding, inputFormat, textColumn };
}

const documentOptions = z.object({
  ...readOptions.shape,
  /** A document read from CoNLL-U keeps its lines as `conllu`, so that they can be written back. */
  keepConllu: z.boolean().default(false),
});
export type ReadOptions = z.input<typeof documentOptions>;

/** Streams the documents of files and folders, in order. The path `-` is standard input. */
export async function* readDocuments(
  paths: string | string[],
  options: ReadOptions = {},
): AsyncGenerator<Document> {
  const settings = validate(documentOptions, options, 'readDocuments');
  const files = await listFiles(validate(pathsSchema, paths, 'readDocuments'), settings);
  yield* documentsIn(files, settings);
}

export async function* documentsIn(
  files: readonly InputFile[],
  options: ReadOptions,
): AsyncGenerator<Document> {
  for await (const records of readRecords(files, options)) {
    for (const record of records) {
      if (turnIsSpent() || options.signal?.aborted) await pace(options.signal);
      yield documentOf(record);
    }
  }
}

/** Streams the files' records, in the batches that each read completes. */
export async function* readRecords(
  files: readonly InputFile[],
  { encoding, inputFormat, textColumn, keepConllu, ...watch }: ReadOptions,
): AsyncGenerator<InputRecord[]> {
  const total = files.some(({ isPipe }) => isPipe)
    ? undefined
    : sum(files.map(({ bytes }) => bytes));
  let done = 0;
  const onBytes = (count: number): void => {
    done += count;
    watch.onProgress?.({ stage: 'Reading', done, total, unit: 'bytes' });
  };

  for (const { path, isInFolder } of files) {
    if (OFFICE_FILE.test(extensionOf(path))) {
      const message = `${path}: polyseme does not read this kind of file. Save it as CSV or plain text.`;
      throw new PolysemeError('BAD_INPUT', message);
    }
    const known = inputFormat ?? formatOfName(path);
    const stream = streamMarkedText(path, { encoding, onBytes });
    try {
      // Arrays get saved as .jsonl too.
      const isSure = known && (inputFormat || known !== 'jsonl');
      const likeliest = known ?? (textColumn ? 'csv' : 'text');
      const [format, pieces] = isSure ? [known, stream] : await sniff(stream, likeliest);
      const name = nameOf(path);
      const source = { path, name, pieces, onBytes, encoding, textColumn, watch, keepConllu };
      const records = READERS[format](source);
      yield* isInFolder && MAY_HOLD_NO_TEXT.includes(format) ? ifText(records, watch) : records;
    } finally {
      await stream.return(undefined);
    }
  }
}

/** Skips, with a warning, a file whose header or first record has no text. */
async function* ifText(
  batches: AsyncIterable<InputRecord[]>,
  { onWarning }: Watch,
): AsyncGenerator<InputRecord[]> {
  let isChecked = false;
  try {
    for await (const records of batches) {
      if (!isChecked && records[0]) {
        isChecked = true;
        checkHasText(records[0]);
      }
      yield records;
    }
  } catch (error) {
    if (!(error instanceof NoTextColumn)) throw error;
    onWarning?.(`Skipped ${error.message}`);
  }
}

function checkHasText(record: InputRecord): void {
  try {
    documentOf(record);
  } catch (error) {
    if (error instanceof NoTextColumn) throw error; // any other fault is told in its turn
  }
}

function formatOfName(path: string): InputFormat | undefined {
  return unifiedName(path) ? 'unified' : FORMAT_OF_EXTENSION.get(extensionOf(path));
}

/** Tells a format by its opening. Returns the format, and the stream with what was read put back. */
async function sniff(
  stream: AsyncGenerator<string>,
  otherwise: InputFormat,
): Promise<[InputFormat, AsyncIterable<string>]> {
  let opening = '';
  while (opening.length < 2 ** 16 && UNTELLING.test(opening)) {
    const next = await stream.next();
    if (next.done) break;
    opening += next.value;
  }
  async function* whole(): AsyncGenerator<string> {
    yield opening;
    yield* stream;
  }
  return [OPENINGS.find(([, pattern]) => pattern.test(opening))?.[0] ?? otherwise, whole()];
}

export interface InputFile {
  path: string;
  bytes: number;
  modifiedMs: number;
  /** Its size is unknown, and it can be read only once. */
  isPipe?: boolean;
  /** It was found, and not named. */
  isInFolder?: boolean;
}

/** Opens up folders. It runs before any reading, so that a missing file is reported at once. */
export async function listFiles(paths: readonly string[], watch: Watch = {}): Promise<InputFile[]> {
  const files: InputFile[] = [];
  for (const path of paths) {
    const stats = path === STANDARD_INPUT ? undefined : await onFile(path, stat(path));
    if (!stats?.isDirectory()) {
      files.push({
        path,
        bytes: stats?.size ?? 0,
        modifiedMs: stats?.mtimeMs ?? Date.now(),
        isPipe: !stats?.isFile(),
      });
      continue;
    }
    for (const file of await listFolder(path, watch)) files.push(file);
  }
  return files;
}

async function listFolder(folder: string, watch: Watch): Promise<InputFile[]> {
  const names = await onFile(folder, readdir(folder, { recursive: true }));
  const files: InputFile[] = [];
  const skipped: string[] = [];
  for (const name of names.sort()) {
    if (name.split(sep).some((part) => NOT_INPUT.test(part))) continue;
    const path = join(folder, name);
    const stats = await onFile(path, stat(path));
    if (!stats.isFile() || isKeyFile(name)) continue;
    if (formatOfName(name))
      files.push({ path, bytes: stats.size, modifiedMs: stats.mtimeMs, isInFolder: true });
    else skipped.push(name);
  }
  const readable = [...FORMAT_OF_EXTENSION.keys(), 'data.xml']
    .map((extension) => `.${extension}`)
    .join(', ');
  if (files.length === 0)
    throw new PolysemeError('EMPTY_CORPUS', `${folder}: the folder holds no ${readable} file.`);
  if (skipped.length > 0) {
    watch.onWarning?.(
      `${folder}: skipped ${skipped.length} file(s) that are not ${readable}, such as ${skipped[0]}.`,
    );
  }
  return files;
}

/** As `checkOutputFile`, for a command that reads these files and folders. */
export async function checkOutputBeside(
  paths: readonly string[],
  output: string,
  force = false,
): Promise<void> {
  await checkOutputFile(
    output,
    force,
    (await listFiles(paths)).map(({ path }) => path),
  );
}
