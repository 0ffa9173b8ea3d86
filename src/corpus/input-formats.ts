import { extensionOf } from '../base/files.js';
import { columnKey, MAX_TITLE_LINES } from '../base/table.js';
import { readConllu } from './conllu.js';
import { TEXT_COLUMN } from './fields.js';
import { readJson } from './json-array.js';
import type { OpenFile } from './open-file.js';
import { readParquet } from './parquet.js';
import { readPlainText } from './plain-text.js';
import { type InputRecord, readJsonLines } from './record.js';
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
} satisfies Record<string, (file: OpenFile) => AsyncIterable<InputRecord[]>>;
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
  ['markdown', 'text'],
  ['html', 'text'],
  ['htm', 'text'],
  ['conllu', 'conllu'],
]);

const OPENINGS: [InputFormat, RegExp][] = [
  ['jsonl', /^\s*\{[ \t]*"/],
  ['json', /^\s*(?:\[\s*)?\{\s*"/],
  ['conllu', /^\s*(?:#.*[\r\n]+)*1(?:-\d+)?(?:\t[^\t\r\n]+){9}(?:[\r\n]|$)/],
  ['unified', /^\s*(?:<[?!][^>]*>\s*)*<corpus[^>]*>\s*<text[^>]*>\s*<sentence/],
];

export function formatOfName(path: string): InputFormat | undefined {
  return unifiedName(path) ? 'unified' : FORMAT_OF_EXTENSION.get(extensionOf(path));
}

/** Undefined if the file's opening must tell. Arrays get saved as .jsonl, and Excel's tables as .txt. */
export function sureFormatOf(path: string): InputFormat | undefined {
  const named = formatOfName(path);
  return named === 'jsonl' || extensionOf(path) === 'txt' ? undefined : named;
}

export function tellsFormat(opening: string): boolean {
  return opening.length >= 2 ** 16 || /[^\s[{]/.test(opening);
}

export function formatOfOpening(opening: string, path: string, textColumn?: string): InputFormat {
  const named = formatOfName(path);
  const told = named === 'text' ? undefined : OPENINGS.find(([, pattern]) => pattern.test(opening));
  if (told || named === 'jsonl') return told?.[0] ?? 'jsonl';
  return (textColumn && !named) || opensAsTable(opening, textColumn) ? 'csv' : 'text';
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
