import { z } from 'zod';
import { sum } from '../base/collections.js';
import { PolysemeError } from '../base/errors.js';
import { encodingSchema, extensionOf, nameOf, streamMarkedText } from '../base/files.js';
import { pace, turnIsSpent } from '../base/pacing.js';
import { oneOrMany, validate } from '../base/validate.js';
import { type Watch, watchOptions } from '../base/watch.js';
import type { Document } from './document.js';
import { NoTextColumn } from './fields.js';
import { formatOfName, INPUT_FORMATS, type InputFormat, READERS, sniff } from './input-formats.js';
import { type InputFile, listFiles } from './list-files.js';
import { documentOf, type InputRecord } from './record.js';
import type { Source } from './source.js';

const OFFICE_FILE = /^(?:xlsx?|ods|docx?|odt|pdf)$/;

// In a folder, these are as often settings or lists as they are text.
const MAY_HOLD_NO_TEXT: InputFormat[] = ['json', 'csv', 'tsv'];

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

export type ReadOptions = z.input<typeof readOptions>;

/** Streams the documents of files and folders, in order. The path `-` is standard input. */
export async function* readDocuments(
  paths: string | string[],
  options: ReadOptions = {},
): AsyncGenerator<Document> {
  const settings = validate(readOptions.strip(), options, 'readDocuments');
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
  {
    encoding,
    inputFormat,
    textColumn,
    keepConllu,
    ...watch
  }: ReadOptions & Pick<Source, 'keepConllu'>,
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
