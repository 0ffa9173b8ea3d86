import { sum } from '../base/collections.js';
import { encodingSchema, nameOf, streamMarkedText, WrongFileType } from '../base/files.js';
import { withOpening } from '../base/opening.js';
import { pace, turnIsSpent } from '../base/pacing.js';
import { oneOrMany, validate } from '../base/validate.js';
import { watchOptions } from '../base/watch.js';
import { z } from '../base/zod.js';
import type { Document } from './document.js';
import { NoTextColumn } from './fields.js';
import {
  formatOfName,
  formatOfOpening,
  INPUT_FORMATS,
  type InputFormat,
  READERS,
  sureFormatOf,
  tellsFormat,
} from './input-formats.js';
import { parseToValues } from './jsonl.js';
import { type InputFile, listFiles } from './list-files.js';
import type { OpenFile } from './open-file.js';
import { documentOf, type InputRecord } from './record.js';

// In a folder, these are as often settings or lists as they are text.
const MAY_HOLD_NO_TEXT: (InputFormat | undefined)[] = ['json', 'csv', 'tsv', 'text'];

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

type RecordOptions = ReadOptions & Pick<OpenFile, 'keepConllu'>;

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
      yield documentOf(record, parseToValues);
    }
  }
}

/** Streams the files' records, in the batches that each read completes. */
export async function* readRecords(
  files: readonly InputFile[],
  options: RecordOptions,
): AsyncGenerator<InputRecord[]> {
  const total = files.some(({ isPipe }) => isPipe)
    ? undefined
    : sum(files.map(({ bytes }) => bytes));
  let done = 0;
  const onBytes = (count: number): void => {
    done += count;
    options.onProgress?.({ stage: 'Reading', done, total, unit: 'bytes' });
  };

  for (const { path, isInFolder } of files) {
    const records = recordsOf(path, options, onBytes);
    const format = options.inputFormat ?? formatOfName(path);
    yield* isInFolder && MAY_HOLD_NO_TEXT.includes(format)
      ? ifText(records, path, options)
      : records;
  }
}

async function* recordsOf(
  path: string,
  { encoding, inputFormat, textColumn, keepConllu, ...watch }: RecordOptions,
  onBytes?: (count: number) => void,
): AsyncGenerator<InputRecord[]> {
  const stream = streamMarkedText(path, { encoding, onBytes });
  const file = { path, name: nameOf(path), onBytes, encoding, textColumn, watch, keepConllu };
  const format = inputFormat ?? sureFormatOf(path);
  try {
    yield* withOpening(
      stream,
      (opening) => format !== undefined || tellsFormat(opening.join('')),
      (pieces, opening) =>
        READERS[format ?? formatOfOpening(opening.join(''), path, textColumn)]({ ...file, pieces }),
    );
  } catch (error) {
    if (format || !(error instanceof WrongFileType && error.extension === 'parquet')) throw error;
    yield* READERS.parquet(file);
  }
}

/** Skips, with a warning, a file in which neither the header nor any record has the text. */
async function* ifText(
  batches: AsyncIterable<InputRecord[]>,
  path: string,
  options: ReadOptions,
): AsyncGenerator<InputRecord[]> {
  let isChecked = false;
  try {
    for await (const records of batches) {
      if (!isChecked && records[0]) {
        isChecked = true;
        const error = missingText(records[0]);
        if (error && !(await holdsText(path, options))) throw error;
      }
      yield records;
    }
  } catch (error) {
    if (!(error instanceof NoTextColumn)) throw error;
    options.onWarning?.(`Skipped ${error.message}`);
  }
}

/** It reads the file apart, so that the records before the first text need not be held. */
async function holdsText(path: string, options: ReadOptions): Promise<boolean> {
  for await (const records of recordsOf(path, options)) {
    if (!records.every(missingText)) return true;
    await pace(options.signal);
  }
  return false;
}

function missingText(record: InputRecord): NoTextColumn | undefined {
  try {
    documentOf(record);
  } catch (error) {
    if (error instanceof NoTextColumn) return error; // any other fault is told in its turn
  }
  return undefined;
}
