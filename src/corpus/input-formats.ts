import { extensionOf } from '../base/files.js';
import { readConllu } from './conllu.js';
import { readJson } from './json-array.js';
import { readParquet } from './parquet.js';
import { readPlainText } from './plain-text.js';
import { type InputRecord, readJsonLines } from './record.js';
import type { Source } from './source.js';
import { readTableRows } from './table.js';
import { readUnified, unifiedName } from './unified.js';

export const READERS = {
  jsonl: readJsonLines,
  json: readJson,
  text: readPlainText,
  csv: readTableRows,
  tsv: readTableRows,
  parquet: readParquet,
  unified: readUnified,
  conllu: readConllu,
} satisfies Record<string, (source: Source) => AsyncIterable<InputRecord[]>>;
export type InputFormat = keyof typeof READERS;
export const INPUT_FORMATS = Object.keys(READERS) as InputFormat[];

export const FORMAT_OF_EXTENSION = new Map<string, InputFormat>([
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

export function formatOfName(path: string): InputFormat | undefined {
  return unifiedName(path) ? 'unified' : FORMAT_OF_EXTENSION.get(extensionOf(path));
}

/** Tells a format by its opening. Returns the format, and the stream with what was read put back. */
export async function sniff(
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
