/** White space and control characters become single spaces: a text cannot steer the terminal. */
export function printable(text: string): string {
  return text.replace(/[\s\p{Cc}]+/gu, ' ');
}

export const WIDE = /[\u3000-\u9fff\uac00-\ud7af\uf900-\ufaff\uff01-\uff60]/g;

/** The terminal columns that a text fills. */
export function widthOf(text: string): number {
  return text.length + (text.match(WIDE)?.length ?? 0);
}

/** Pads each column but the last to its widest cell. */
export function aligned(rows: readonly (readonly (string | number)[])[]): string {
  const cells = rows.map((row) => row.map((cell) => printable(String(cell))));
  const widths: number[] = [];
  for (const row of cells)
    for (const [i, cell] of row.entries()) widths[i] = Math.max(widths[i] ?? 0, widthOf(cell));
  const padded = (cell: string, i: number): string => cell + ' '.repeat(widths[i]! - widthOf(cell));
  return cells.map((row) => `${row.map(padded).join('  ').trimEnd()}\n`).join('');
}
