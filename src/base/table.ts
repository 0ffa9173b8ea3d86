import { parse } from 'csv-parse/sync';
import { messageOf, PolysemeError } from './errors.js';

export interface Row {
  line: number;
  /** By column name, in lower case. */
  cells: Record<string, string | undefined>;
}

const SEPARATORS = [',', ';', '\t', '|'];

/**
 * Reads a table as spreadsheets save it. The header is the first line that names all of `columns`;
 * it tells the separator, and whatever stands above it is a title.
 */
export function parseTable(text: string, columns: readonly string[], place: string): Row[] {
  const lines = text.split(/\r\n|\r|\n/);
  for (const [index, line] of lines.slice(0, 50).entries()) {
    for (const delimiter of SEPARATORS) {
      const names = line
        .split(delimiter)
        .map((name) => name.replaceAll('"', '').trim().toLowerCase());
      if (!columns.every((column) => names.includes(column))) continue;
      // Blank lines in place of the title keep the parser's line numbers true.
      const body = '\n'.repeat(index + 1) + lines.slice(index + 1).join('\n');
      return parseRows(body, delimiter, names, place);
    }
  }
  throw new PolysemeError(
    'BAD_INPUT',
    `${place}: found no header with the columns ${columns.join(', ')}.`,
  );
}

function parseRows(body: string, delimiter: string, names: string[], place: string): Row[] {
  const rows: Row[] = [];
  const keep = (cells: string[], { lines: line }: { lines: number }): null => {
    if (cells.slice(names.length).some(Boolean)) {
      throw new Error(
        `line ${line} has more cells than the header; quote any cell that holds the separator`,
      );
    }
    if (cells.some(Boolean)) {
      rows.push({
        line,
        cells: Object.fromEntries(names.map((name, i) => [name, unguarded(cells[i])])),
      });
    }
    return null;
  };
  try {
    parse(body, {
      delimiter,
      trim: true,
      relaxQuotes: true,
      relaxColumnCount: true,
      onRecord: keep,
    });
  } catch (cause) {
    throw new PolysemeError('BAD_INPUT', `${place}: ${messageOf(cause)}.`, { cause });
  }
  return rows;
}

const FORMULA_START = /^'*[=+\-@]/;

/** One line of a table. A cell that a spreadsheet would run as a formula gets a leading apostrophe. */
export function tableLine(
  cells: readonly (string | number | undefined)[],
  separator: ',' | '\t',
): string {
  const written = cells.map((cell = '') => {
    if (typeof cell === 'number') return String(cell);
    const text = cell.replace(/\s+/g, ' ').trim().replace(FORMULA_START, "'$&");
    // Semicolons too: in many countries a spreadsheet splits on them whatever the file holds.
    return /[",;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  });
  return `${written.join(separator)}\n`;
}

/** Undoes what `tableLine` does to a cell that looks like a formula. */
function unguarded(cell = ''): string | undefined {
  return (cell.startsWith("'") && FORMULA_START.test(cell) ? cell.slice(1) : cell) || undefined;
}
