// Cuts a table's text into rows. csv-parse reads the cells, and this decides which quotes are text.
import type { parse as parseCsv } from 'csv-parse/sync';

export interface TableSyntax {
  separator: string;
  /** A typist's space follows each separator. Otherwise a cell's spaces are its own. */
  isSpaced: boolean;
  /** The header is quoted, so quotes that pair up are surely quoting. */
  isQuoted: boolean;
}

/** Is given each row as it stands in the file, with no cells if a quote in it is not closed. */
type OnRow = (raw: string, cells?: string[]) => void;

/** For a table of one column, whose commas are text. */
export const NO_SEPARATOR = '\x1f';
// The longest document, were it all quotes, would take 32 MiB.
const MAX_ROW_CHARS = 50 * 2 ** 20;
const LONG_CELL_BYTES = 2 ** 16;
/** A program that quotes cells also doubles the quotes within them. */
const LONE_QUOTE = /[^\t\r\n"]"[^\t\r\n"]/;
const STRAY_QUOTE = new Error('stops the parser');

export function quoted(cell: string): string {
  return `"${cell.replaceAll('"', '""')}"`;
}

export class RowCutter {
  private unread = '';
  /** While a long cell is open: how long `unread` must be before it is worth parsing again. */
  private awaitedChars = 0;
  /** How many cells the header has. */
  private width?: number;
  /** Most programs that write tabs or bare lines quote nothing, so there a quote may be text. */
  private readonly mayBeUnquoted: boolean;
  private hasStrayQuotes = false;

  constructor(
    private readonly parse: typeof parseCsv,
    private readonly syntax: TableSyntax,
    private readonly onRow: OnRow,
  ) {
    this.mayBeUnquoted = syntax.separator === '\t' || syntax.separator === NO_SEPARATOR;
  }

  get isOverLimit(): boolean {
    return this.unread.length > MAX_ROW_CHARS;
  }

  push(piece: string): void {
    this.unread += piece;
    this.hasStrayQuotes ||= this.mayBeUnquoted && LONE_QUOTE.test(piece);
    const { unread } = this;
    const mayEndRow = /[\r\n]/.test(piece) && unread.length >= this.awaitedChars;
    if (!mayEndRow && !this.isOverLimit) return;
    // A last \r may be half of a \r\n.
    const end = Math.max(unread.lastIndexOf('\n'), unread.slice(0, -1).lastIndexOf('\r')) + 1;
    this.cut(Buffer.from(unread.slice(0, end)), false);
  }

  end(): void {
    this.cut(Buffer.from(this.unread), true);
  }

  /** A stray quote costs only its own line, as the parser starts again after that. */
  private cut(lines: Buffer, isLast: boolean): void {
    let start = 0;
    const take = (raw: string, cells?: string[]): void => {
      start += Buffer.byteLength(raw);
      this.unread = this.unread.slice(raw.length);
      this.width ??= cells?.length;
      this.onRow(raw, cells);
    };
    while (start < lines.length) {
      const origin = start;
      try {
        this.parse(lines.subarray(origin), {
          delimiter: this.syntax.separator,
          recordDelimiter: ['\r\n', '\n', '\r'],
          ltrim: this.syntax.isSpaced,
          relaxQuotes: true,
          relaxColumnCount: true,
          onRecord: (cells, { bytes }) => {
            const raw = lines.toString('utf8', start, origin + bytes);
            if (raw.includes('"') && cells.some((cell) => this.isMisread(cell, cells, raw)))
              throw STRAY_QUOTE;
            take(raw, cells);
            return null;
          },
        });
        break;
      } catch (error) {
        const isOpen = (error as { code?: string }).code === 'CSV_QUOTE_NOT_CLOSED';
        if (!isOpen && error !== STRAY_QUOTE) throw error;
        if (isOpen && !isLast && !this.isOverLimit) break;
        const [raw, text] = /^([^\r\n]*)(?:\r\n?|\n|$)/.exec(this.unread)!;
        this.hasStrayQuotes = true;
        take(raw, this.mayBeUnquoted ? text!.split(this.syntax.separator) : undefined);
      }
    }
    this.awaitedChars = lines.length - start > LONG_CELL_BYTES ? 4 * this.unread.length : 0;
  }

  /** Whether the parser took quotes that are text for the quotes around this cell. */
  private isMisread(cell: string, cells: string[], raw: string): boolean {
    const { width, hasStrayQuotes } = this;
    const runsOn = cell.includes(this.syntax.separator) || /[\r\n]/.test(cell);
    if (!runsOn && !this.mayBeUnquoted) return false;
    if (!raw.includes(quoted(cell))) return runsOn || !raw.includes(cell);
    if (!this.mayBeUnquoted || this.syntax.isQuoted || !width) return false;

    // The quotes pair up, perhaps by chance. If so, the tabs of the rows that they joined are left over.
    const hadDoubledQuotes = cell.includes('"');
    if (!runsOn)
      return hasStrayQuotes && !hadDoubledQuotes && raw.split(/[\t\r\n]/).includes(quoted(cell));
    const lineBreaks = cell.split(/[\r\n]+/).length - 1;
    if (lineBreaks === 0) return raw.split('\t').length === width;
    if (!hasStrayQuotes && (hadDoubledQuotes || width === 1)) return false;
    const unindented = hasStrayQuotes ? cell : cell.replace(/[\r\n]\t+/g, '');
    const spareTabs = unindented.split('\t').length - 1 + Math.max(0, cells.length - width);
    return spareTabs >= (lineBreaks * (width - 1)) / 2;
  }
}
