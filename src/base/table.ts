import type { parse as parseCsv } from 'csv-parse/sync';
import { NOT_TEXT, notText } from './decoding.js';
import { PolysemeError } from './errors.js';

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
/** For a table of one column, whose commas are text. */
const NO_SEPARATOR = '\x1f';
const LINE_BREAK = /\r\n?|\n/g;
export const MAX_TITLE_LINES = 50;
const MAX_OPENING_CHARS = 2 ** 16;
// The longest document, all quotes, takes 32 MiB.
const MAX_ROW_CHARS = 50 * 2 ** 20;
/** Whatever quotes cells also doubles the quotes within them. */
const LONE_QUOTE = /[^\t\r\n"]"[^\t\r\n"]/;
/** Thrown to stop the parser, which a stray quote has led astray. */
const STRAY_QUOTE = { code: 'CSV_INVALID_OPENING_QUOTE' };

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
export async function* readTable(
  pieces: AsyncIterable<string> | Iterable<string>,
  options: TableOptions,
): AsyncGenerator<Row[]> {
  let opening = '';
  let body: TableBody | undefined;
  for await (const piece of pieces) {
    if (body) {
      yield body.read(piece);
      continue;
    }
    opening += piece;
    const header = headerIn(opening.slice(0, MAX_OPENING_CHARS), options);
    if (header) {
      body = new TableBody((await import('csv-parse/sync')).parse, header, options);
      yield body.read(opening.slice(header.offset));
    } else if (opening.length > MAX_OPENING_CHARS) break;
  }
  if (body) return yield body.read();
  if (opening.includes(NOT_TEXT)) throw notText(options.name, options.encoding);
  // A header with no line break after it has no rows either.
  if (opening.trim() && !headerIn(`${opening}\n`, options))
    throw options.noHeader(/\S[^\r\n]{0,100}/.exec(opening)![0]);
}

interface Header {
  offset: number;
  line: number;
  separator: string;
  /** A typist's space follows each separator. Otherwise a cell's spaces are its own. */
  isSpaced: boolean;
  isQuoted: boolean;
}

function headerIn(opening: string, { isHeader }: TableOptions): Header | undefined {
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
      if (isHeader(text.split(separator).map(columnKey)))
        return {
          offset,
          line,
          separator,
          isSpaced: text.includes(`${separator} `),
          isQuoted: text.length < index - offset,
        };
    }
    offset = index + lineBreak.length;
    line++;
    above = text;
  }
  return undefined;
}

/** The header and what follows it. */
class TableBody {
  private readonly rows: Row[] = [];
  private names?: string[];
  private line: number;
  private unread = '';
  /** While a quoted cell is open: how long `unread` must be before it is worth parsing again. */
  private awaitedChars = 0;
  /** Most programs that write tabs or lone lines quote nothing, so there a quote may be text. */
  private readonly mayBeUnquoted: boolean;
  /** It has shown a quote that a program which quotes would not write. */
  private isUnquoted = false;

  constructor(
    private readonly parse: typeof parseCsv,
    private readonly header: Header,
    private readonly options: TableOptions,
  ) {
    this.line = header.line;
    this.mayBeUnquoted = header.separator === '\t' || header.separator === NO_SEPARATOR;
  }

  /** The rows that a piece completes. The last call gives none. */
  read(piece?: string): Row[] {
    this.unread += piece ?? '';
    this.isUnquoted ||= this.mayBeUnquoted && LONE_QUOTE.test(piece ?? '');
    const isTooLong = this.unread.length > MAX_ROW_CHARS;
    if (piece === undefined) this.readLines(this.unread.length, true);
    else if (isTooLong || (/[\r\n]/.test(piece) && this.unread.length >= this.awaitedChars)) {
      // A last \r may be half of a \r\n.
      const { unread } = this;
      const end = Math.max(unread.lastIndexOf('\n'), unread.slice(0, -1).lastIndexOf('\r')) + 1;
      this.readLines(end, false);
    }
    if (this.unread.length > MAX_ROW_CHARS)
      throw new PolysemeError('TOO_LARGE', `${this.place}: a row of over 50 MiB.`);
    return this.rows.splice(0);
  }

  /** Reads `unread` up to `end`. A stray quote costs only its own line: the parser starts again after it. */
  private readLines(end: number, isLast: boolean): void {
    const bytes = Buffer.from(this.unread.slice(0, end));
    let start = 0;
    const take = (raw: string, cells?: string[]): void => {
      if (cells) this.add(cells, raw);
      else this.addStray(raw);
      start += Buffer.byteLength(raw);
      this.unread = this.unread.slice(raw.length);
    };
    while (start < bytes.length) {
      const origin = start;
      try {
        this.parse(bytes.subarray(origin), {
          delimiter: this.header.separator,
          recordDelimiter: ['\r\n', '\n', '\r'],
          ltrim: this.header.isSpaced,
          relaxQuotes: true,
          relaxColumnCount: true,
          onRecord: (cells, { bytes: read }) => {
            const raw = bytes.toString('utf8', start, origin + read);
            if (raw.includes('"') && cells.some((cell) => this.isMisread(cell, raw)))
              throw STRAY_QUOTE;
            take(raw, cells);
            return null;
          },
        });
        break;
      } catch (error) {
        const isOpen = (error as { code?: string }).code === 'CSV_QUOTE_NOT_CLOSED';
        if (!isOpen && error !== STRAY_QUOTE) throw error;
        if (isOpen && !isLast && this.unread.length <= MAX_ROW_CHARS) break;
        take(/^.*?(?:\r\n?|\n|$)/s.exec(this.unread)![0]);
      }
    }
    this.awaitedChars = bytes.length - start > MAX_OPENING_CHARS ? 4 * this.unread.length : 0;
  }

  /** Whether the parser took quotes that are text for the quotes around this cell. */
  private isMisread(cell: string, raw: string): boolean {
    const { separator, isQuoted } = this.header;
    const runsOn = cell.includes(separator) || /[\r\n]/.test(cell);
    if (!runsOn && !this.mayBeUnquoted) return false;
    if (!raw.includes(quoted(cell))) return runsOn || !raw.includes(cell);
    if (!this.mayBeUnquoted || isQuoted || !this.names) return false;
    const lineBreaks = cell.match(/[\r\n]+/g)?.length ?? 0;
    // Two quotes may pair up by chance. What lies between them then has the tabs of rows.
    const tabsInRow = this.names.length - 1;
    const hasDoubledQuotes = cell.includes('"');
    if (lineBreaks === 0) {
      if (cell.includes('\t')) return raw.split('\t').length === this.names.length;
      return this.isUnquoted && !hasDoubledQuotes && raw.split(/[\t\r\n]/).includes(quoted(cell));
    }
    if (!this.isUnquoted && (hasDoubledQuotes || tabsInRow === 0)) return false;
    const tabs = cell.match(this.isUnquoted ? /\t/g : /(?<![\r\n]\t*)\t/g)?.length ?? 0;
    return 2 * tabs >= lineBreaks * tabsInRow;
  }

  private addStray(line: string): void {
    this.isUnquoted = this.mayBeUnquoted;
    if (this.mayBeUnquoted)
      this.add(line.replace(LINE_BREAK, '').split(this.header.separator), line);
    else this.add([line], line, 'a quote is not closed. In a quoted cell, write " as "".');
  }

  private add(cells: string[], raw: string, fault?: string): void {
    const { names, line } = this;
    if (!names) this.names = this.namesOf(cells);
    else if (cells.some(isFilled) && !repeatsHeader(cells, names)) {
      const named = cells.slice(0, names.length).map((cell, i) => [names[i], cell]);
      const row: Row = { line, raw: raw.trimEnd(), cells: Object.fromEntries(named) };
      if (raw.includes(NOT_TEXT)) row.fault = notText(this.place, this.options.encoding);
      else if (fault) row.fault = this.fault(fault);
      else if (cells.slice(names.length).some(isFilled))
        row.fault = this.fault(
          'more cells than the header has. Quote any that holds the separator.',
        );
      this.rows.push(row);
    }
    this.line += raw.match(LINE_BREAK)?.length ?? 0;
  }

  private namesOf(cells: string[]): string[] {
    if (cells.join().includes(NOT_TEXT)) throw notText(this.place, this.options.encoding);
    const names = cells
      .slice(0, cells.findLastIndex(isFilled) + 1)
      .map((cell, i) => cell.trim().replace(/^"(.*)"$/, '$1') || `column${i + 1}`);
    const keys = names.map(columnKey);
    const twice = names.find((_, i) => keys.indexOf(keys[i]!) < i);
    if (twice) throw this.fault(`two columns are named "${twice}". Rename one.`);
    return names;
  }

  private get place(): string {
    return `${this.options.name}:${this.line}`;
  }

  private fault(message: string): PolysemeError {
    return new PolysemeError('BAD_INPUT', `${this.place}: ${message}`);
  }
}

function isFilled(cell: string): boolean {
  return /\S/.test(cell);
}

/** As files that were joined do. */
function repeatsHeader(cells: readonly string[], names: readonly string[]): boolean {
  return names.length > 1 && names.every((name, i) => name === cells[i]?.trim());
}

const FORMULA_START = /^'*[=+\-@]/;

function quoted(cell: string): string {
  return `"${cell.replaceAll('"', '""')}"`;
}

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

/** A row that a person filled in, by `columnKey`: trimmed, without empty cells or `tableLine`'s apostrophes. */
export function filledCells({ cells }: Row): Record<string, string | undefined> {
  const unguarded = (cell: string): string | undefined =>
    (cell.startsWith("'") && FORMULA_START.test(cell) ? cell.slice(1) : cell) || undefined;
  return Object.fromEntries(
    Object.entries(cells).map(([name, cell]) => [columnKey(name), unguarded(cell.trim())]),
  );
}
