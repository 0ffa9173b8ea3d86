import { LINE_BREAK, lineBreaksIn, NOT_TEXT, notText } from './decoding.js';
import { PolysemeError } from './errors.js';
import { withOpening } from './opening.js';
import { NO_SEPARATOR, quoted, RowCutter, type TableSyntax } from './table-rows.js';
import { badInput } from './validate.js';

export interface Row {
  line: number;
  /** As it stands in the file. */
  raw: string;
  /** Under the header's own names. A short row lacks the last ones. */
  cells: Record<string, string>;
  fault?: PolysemeError;
}

export interface TableOptions {
  /** What messages call the file. */
  name: string;
  encoding?: string;
  /** Is given each line's cells, as `columnKey`s, until it accepts one. */
  isHeader(keys: string[]): boolean;
  /** The error for a table in which it accepts none. */
  noHeader(firstLine: string): Error;
}

const SEPARATORS = ['\t', ',', ';', '|'];
export const MAX_TITLE_LINES = 50;
const MAX_OPENING_CHARS = 2 ** 16;

/** Removes the differences of case, width and spacing that do not make another column. */
export function columnKey(name: string): string {
  return name
    .normalize('NFKC')
    .trim()
    .toLowerCase()
    .replace(/[\s_-]+/g, '_');
}

/**
 * Streams a table as spreadsheets save it, in the batches that each piece completes. The header
 * tells the separator, and whatever stands above it is a title.
 */
export function readTable(
  pieces: AsyncIterable<string> | Iterable<string>,
  options: TableOptions,
): AsyncGenerator<Row[]> {
  let header: TableHeader | undefined;
  const isEnough = (opening: string[]): boolean => {
    const text = opening.join('');
    header = headerIn(text.slice(0, MAX_OPENING_CHARS), options);
    return header !== undefined || text.length > MAX_OPENING_CHARS;
  };
  return withOpening(pieces, isEnough, async function* (whole, opening) {
    if (header) return yield* rowsUnder(header, whole, options);
    const text = opening.join('');
    if (text.includes(NOT_TEXT)) throw notText(options.name, options.encoding);
    // A header with no line break after it has no rows either.
    if (text.trim() && !headerIn(`${text}\n`, options))
      throw options.noHeader(/\S[^\r\n]{0,100}/.exec(text)![0]);
  });
}

interface TableHeader extends TableSyntax {
  offset: number;
  line: number;
}

function headerIn(opening: string, { isHeader }: TableOptions): TableHeader | undefined {
  let offset = 0;
  let line = 1;
  let above = '';
  for (const { 0: lineBreak, index } of opening.matchAll(LINE_BREAK)) {
    if (line > MAX_TITLE_LINES + 1) break;
    const text = opening.slice(offset, index).replaceAll('"', '');
    for (const separator of [...SEPARATORS.filter((mark) => text.includes(mark)), NO_SEPARATOR]) {
      // Right under a line as wide as itself, it is a row with a cell that reads like a column's name.
      const widthOf = (row: string): number => row.split(separator).filter(isFilled).length;
      if (widthOf(above) >= Math.max(2, widthOf(text))) continue;
      if (!isHeader(text.split(separator).map(columnKey))) continue;
      const isQuoted = text.length < index - offset;
      return { offset, line, separator, isQuoted, isSpaced: text.includes(`${separator} `) };
    }
    offset = index + lineBreak.length;
    line++;
    above = text;
  }
  return undefined;
}

async function* rowsUnder(
  header: TableHeader,
  pieces: AsyncIterable<string>,
  { name, encoding }: TableOptions,
): AsyncGenerator<Row[]> {
  const { parse } = await import('csv-parse/sync');
  const rows: Row[] = [];
  let { line, offset: titleChars } = header;
  let names: string[] | undefined;
  const cutter = new RowCutter(parse, header, (raw, cells) => {
    const place = `${name}:${line}`;
    let fault = raw.includes(NOT_TEXT) ? notText(place, encoding) : undefined;
    if (!cells)
      fault ??= badInput(place, 'a quote is not closed. In a quoted cell, write " as "".');
    if (!names) {
      if (fault) throw fault;
      names = namesOf(cells!, place);
    } else if (!cells || (cells.some(isFilled) && !repeatsHeader(cells, names))) {
      if (cells?.slice(names.length).some(isFilled))
        fault ??= badInput(
          place,
          'more cells than the header has. Quote any that holds the separator.',
        );
      const named = cells?.slice(0, names.length).map((cell, i) => [names![i], cell]);
      rows.push({ line, raw: raw.trimEnd(), cells: Object.fromEntries(named ?? []), fault });
    }
    line += lineBreaksIn(raw);
  });
  for await (const piece of pieces) {
    cutter.push(piece.slice(titleChars));
    titleChars = Math.max(0, titleChars - piece.length);
    yield rows.splice(0);
    if (cutter.isOverLimit)
      throw new PolysemeError('TOO_LARGE', `${name}:${line}: a row of over 50 MiB.`);
  }
  cutter.end();
  yield rows;
}

function namesOf(cells: string[], place: string): string[] {
  const names = cells
    .slice(0, cells.findLastIndex(isFilled) + 1)
    .map((cell, i) => cell.trim().replace(/^"(.*)"$/, '$1') || `column${i + 1}`);
  const keys = names.map(columnKey);
  const twice = names.find((_, i) => keys.indexOf(keys[i]!) < i);
  if (twice) throw badInput(place, `two columns are named "${twice}". Rename one.`);
  return names;
}

function isFilled(cell: string): boolean {
  return /\S/.test(cell);
}

/** As files that were joined do. */
function repeatsHeader(cells: readonly string[], names: readonly string[]): boolean {
  return names.length > 1 && names.every((name, i) => name === cells[i]?.trim());
}

// A negative number is none.
const FORMULA_START = /^(?!-\d+(?:\.\d+)?$)'*[=+\-@]/;

/** One line of a table. A cell that a spreadsheet would run as a formula gets a leading apostrophe. */
export function tableLine(
  cells: readonly (string | number | undefined)[],
  separator: ',' | '\t',
): string {
  const written = cells.map((cell = '') => {
    if (typeof cell === 'number') return String(cell);
    const text = cell.replace(/\s+/g, ' ').trim().replace(FORMULA_START, "'$&");
    // Semicolons too: in many countries a spreadsheet splits on them whatever the file holds.
    return /[",;]/.test(text) ? quoted(text) : text;
  });
  return `${written.join(separator)}\n`;
}

/** A cell as it stands, by its column's `columnKey`. */
export function cellOf({ cells }: Row, key: string): string | undefined {
  return cells[key] ?? Object.entries(cells).find(([name]) => columnKey(name) === key)?.[1];
}

/** A row that a person filled in, by `columnKey`: trimmed, without empty cells or `tableLine`'s apostrophes. */
export function filledCells({ cells }: Row): Record<string, string | undefined> {
  const unguarded = (cell: string): string | undefined =>
    (cell.startsWith("'") && FORMULA_START.test(cell) ? cell.slice(1) : cell) || undefined;
  return Object.fromEntries(
    Object.entries(cells).map(([name, cell]) => [columnKey(name), unguarded(cell.trim())]),
  );
}
