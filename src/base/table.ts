import type { Parser } from 'csv-parse';
import { NOT_TEXT, notText } from './decoding.js';
import { messageOf, PolysemeError } from './errors.js';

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
const MAX_TITLE_LINES = 50;
const MAX_OPENING_CHARS = 2 ** 16;
// The longest document takes at most 48 MiB of UTF-8.
const MAX_ROW_BYTES = 50 * 2 ** 20;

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
      yield await body.read(piece);
      continue;
    }
    opening += piece;
    const header = headerIn(opening.slice(0, MAX_OPENING_CHARS), options);
    if (header) {
      body = await TableBody.open(header, options);
      yield await body.read(opening.slice(header.offset));
    } else if (opening.length > MAX_OPENING_CHARS) break;
  }
  if (body) return yield await body.read();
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
        return { offset, line, separator, isSpaced: text.includes(`${separator} `) };
    }
    offset = index + lineBreak.length;
    line++;
    above = text;
  }
  return undefined;
}

/** The header and what follows it. */
class TableBody {
  private readonly parser: Parser;
  private readonly rows: Row[] = [];
  private readonly separator: string;
  private line: number;
  private names?: string[];

  static async open(header: Header, options: TableOptions): Promise<TableBody> {
    return new TableBody((await import('csv-parse')).Parser, header, options);
  }

  private constructor(
    CsvParser: typeof Parser,
    { separator, line, isSpaced }: Header,
    private readonly options: TableOptions,
  ) {
    this.separator = separator;
    this.line = line;
    this.parser = new CsvParser({
      delimiter: separator,
      recordDelimiter: ['\r\n', '\n', '\r'],
      ltrim: isSpaced,
      relaxQuotes: true,
      relaxColumnCount: true,
      maxRecordSize: MAX_ROW_BYTES,
      raw: true,
      onRecord: (parsed: unknown) => {
        const { record, raw } = parsed as { record: string[]; raw: string };
        if (record.every((cell) => this.isWhole(cell, raw))) this.add(record, raw);
        else this.addUnclosed(raw);
        return null;
      },
    }).on('error', () => {}); // `read` is told of it too
  }

  /** The rows that a piece completes. The last call gives none. */
  async read(piece?: string): Promise<Row[]> {
    const error = await new Promise<unknown>((done) =>
      piece === undefined ? this.parser.end(done) : this.parser.write(piece, done),
    );
    const { code, raw } = (error ?? {}) as { code?: string; raw?: string };
    if (code === 'CSV_QUOTE_NOT_CLOSED') this.addUnclosed(raw!);
    else if (code === 'CSV_MAX_RECORD_SIZE')
      throw new PolysemeError('TOO_LARGE', `${this.place}: a row of over 50 MiB. Is a quote open?`);
    else if (error) throw this.fault(messageOf(error));
    return this.rows.splice(0);
  }

  /** A stray quote makes the parser run on through the cells and rows that follow. */
  private isWhole(cell: string, raw: string): boolean {
    const runsOn = cell.includes(this.separator) || /[\r\n]/.test(cell);
    return !runsOn || raw.includes(quoted(cell));
  }

  /** Most programs that write tabs quote nothing, so there a stray quote is text. */
  private addUnclosed(raw: string): void {
    if (this.separator === '\t' || this.separator === NO_SEPARATOR) {
      for (const [line] of raw.matchAll(/[^\r\n]*(?:\r\n?|\n|$)/g))
        this.add(line.replace(LINE_BREAK, '').split(this.separator), line);
    } else this.add([raw], raw, 'a quote is not closed. In a quoted cell, write " as "".');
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
