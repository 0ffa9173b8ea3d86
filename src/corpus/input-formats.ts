import { extensionOf, WrongFileType } from '../base/files.js';
import { columnKey, MAX_TITLE_LINES } from '../base/table.js';
import { readConllu } from './conllu.js';
import { TEXT_COLUMN } from './fields.js';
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
  ['conllu', /^\s*(?:#.*[\r\n]+)*1(?:-\d+)?(?:\t[^\t\r\n]+){9}(?:[\r\n]|$)/],
  ['unified', /^\s*(?:<[?!][^>]*>\s*)*<corpus[^>]*>\s*<text[^>]*>\s*<sentence/],
];
const UNTELLING = /^[\s[{]*$/;

export function formatOfName(path: string): InputFormat | undefined {
  return unifiedName(path) ? 'unified' : FORMAT_OF_EXTENSION.get(extensionOf(path));
}

/** Tells a file's format by its name and its opening. Returns the stream too, with what was read put back. */
export async function formatOf(
  path: string,
  stream: AsyncGenerator<string>,
  textColumn?: string,
): Promise<[InputFormat, AsyncIterable<string>]> {
  const named = formatOfName(path);
  // Arrays get saved as .jsonl, and Excel saves its "Unicode Text" tables as .txt.
  if (named && named !== 'jsonl' && extensionOf(path) !== 'txt') return [named, stream];
  let opening = '';
  try {
    while (opening.length < 2 ** 16 && UNTELLING.test(opening)) {
      const next = await stream.next();
      if (next.done) break;
      opening += next.value;
    }
  } catch (error) {
    if (error instanceof WrongFileType && error.extension === 'parquet') return ['parquet', stream];
    throw error;
  }
  async function* whole(): AsyncGenerator<string> {
    yield opening;
    yield* stream;
  }
  const told =
    named === 'text' ? undefined : OPENINGS.find(([, pattern]) => pattern.test(opening))?.[0];
  if (told || named === 'jsonl') return [told ?? 'jsonl', whole()];
  const isTable = (textColumn && !named) || opensAsTable(opening, textColumn);
  return [isTable ? 'csv' : 'text', whole()];
}

/** Prose may hold the word "text" between commas too, so this asks more of a header than a table's reader does. */
function opensAsTable(opening: string, textColumn?: string): boolean {
  const lines = opening.trimStart().split(/[\r\n]+/, MAX_TITLE_LINES + 1);
  const [first = '', second = ''] = lines;
  const isHeader = (cells: string[]): boolean =>
    cells.some(
      (cell) => columnKey(cell.replaceAll('"', '')) === columnKey(textColumn ?? TEXT_COLUMN),
    );
  const hasTab = (line: string): boolean => /\S\t/.test(line);
  if (!textColumn) return hasTab(first) && hasTab(second) && isHeader(first.split('\t'));
  return (
    isHeader(first.split(/[,;|](?! )/)) ||
    lines.some((line) => hasTab(line) && isHeader(line.split('\t'))) ||
    (hasTab(first) && hasTab(second)) // its reader will say that the column is missing
  );
}
