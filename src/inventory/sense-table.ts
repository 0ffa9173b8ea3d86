// A table with a row for each sense, as targets files and dictionaries both are.
import { PolysemeError } from '../base/errors.js';
import { columnKey, filledCells, readTable } from '../base/table.js';
import type { Watch } from '../base/watch.js';

/** Each column, with its other headings. */
const HEADINGS = {
  word: ['headword', 'lemma'],
  sense: ['sense id', 'id'],
  gloss: ['glosses', 'definition'],
  pos: ['part of speech'],
  examples: [],
  relatives: ['synonyms'],
  synsets: [],
  forms: [],
  caseSensitive: [],
} satisfies Record<string, string[]>;

export type Column = keyof typeof HEADINGS;
export const COLUMNS = Object.keys(HEADINGS) as Column[];

export interface SenseRow {
  line: number;
  /** Every column that the table has is a key. An empty cell is undefined. */
  cells: Partial<Record<Column, string>>;
  fault?: PolysemeError;
}

/** Finds a line that may be a header with these columns. */
export function headerPattern(columns: readonly Column[]): RegExp {
  const names = columns.map((column) => [column, ...HEADINGS[column]].join('|'));
  return new RegExp(`^${names.map((name) => `(?=.*\\b(?:${name})s?\\b)`).join('')}`, 'im');
}

export async function* readSenseRows(
  pieces: AsyncIterable<string> | Iterable<string>,
  path: string,
  { required, known }: { required: readonly Column[]; known: readonly Column[] },
  watch: Watch,
): AsyncGenerator<SenseRow[]> {
  let headings = new Map<Column, string>();
  const table = readTable(pieces, {
    name: path,
    isHeader(keys) {
      headings = headingsOf(known, keys);
      return required.every((column) => headings.has(column));
    },
    noHeader: () =>
      new PolysemeError(
        'BAD_INPUT',
        `${path}: found no header with the columns ${required.join(', ')}.`,
      ),
  });
  const unused = new Set<string>();
  for await (const batch of table) {
    yield batch.map((row) => {
      const filled = filledCells(row);
      const cells: SenseRow['cells'] = {};
      for (const heading in filled) if (filled[heading]) unused.add(heading);
      for (const [column, heading] of headings) cells[column] = filled[heading];
      return { line: row.line, cells, fault: row.fault };
    });
  }
  for (const heading of headings.values()) unused.delete(heading);
  warnOfIgnored(unused, known, 'column', path, watch);
}

/** A heading may have any case, spacing and number: `Case sensitive`, `Example`. */
function headingsOf(columns: readonly Column[], keys: readonly string[]): Map<Column, string> {
  const stem = (name: string): string => columnKey(name).replace(/_|\(s\)$|s$/g, '');
  const stems = keys.map(stem);
  const headings = new Map<Column, string>();
  for (const column of columns) {
    const alike = [column, ...HEADINGS[column]].map((name) => keys[stems.indexOf(stem(name))]);
    const heading = keys.includes(column) ? column : alike.find(Boolean);
    if (heading) headings.set(column, heading);
  }
  return headings;
}

export function itemsIn(cell = ''): string[] {
  return cell
    .split(/[|\r\n]/)
    .map((item) => item.trim())
    .filter(Boolean);
}

/** People keep notes beside their senses, so an unknown name is no error. But it may be a misspelling. */
export function warnOfIgnored(
  names: Iterable<string>,
  known: readonly string[],
  kind: 'column' | 'field',
  path: string,
  { onWarning }: Watch,
): void {
  const all = known.join(', ');
  for (const name of names) {
    if (!known.includes(name))
      onWarning?.(`${path}: the ${kind} "${name}" is ignored. Those that count are ${all}.`);
  }
}
