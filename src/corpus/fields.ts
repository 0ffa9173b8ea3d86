// Rows of tables, JSON and Parquet are all fields, one of which holds the text.
import { PolysemeError } from '../base/errors.js';
import { columnKey, type Row } from '../base/table.js';

export const TEXT_COLUMN = 'text';

/** A folder's reader tells by this that a file is no part of the corpus. */
export class NoTextColumn extends PolysemeError {
  constructor(place: string, column: string, found: string) {
    super(
      'BAD_INPUT',
      `${place}: no column or field "${column}" in: ${found}. Name the one that holds the text with --text-column.`,
    );
  }
}

/** Puts a record's text under `text`. A field that had that name becomes `_text`. */
export function withText(record: unknown, place: string, column = TEXT_COLUMN): unknown {
  if (typeof record === 'string') return { text: record };
  if (typeof record !== 'object' || record === null || Array.isArray(record)) return record;
  const fields = record as Record<string, unknown>;
  if (column === TEXT_COLUMN && typeof fields.text === 'string') return fields;

  const names = Object.keys(fields);
  const name = names.includes(column)
    ? column
    : names.find((other) => columnKey(other) === columnKey(column));
  // One command may be given a corpus with a column of its own, and labels in polyseme's form.
  if (name === undefined && 'text' in fields && 'spans' in fields) return fields;
  if (name === undefined) throw new NoTextColumn(place, column, names.slice(0, 12).join(', '));
  let spare = '_text';
  while (spare in fields) spare = `_${spare}`;
  return Object.fromEntries(
    Object.entries(fields).map(([key, value]) =>
      key === name ? ['text', value ?? ''] : [key === 'text' ? spare : key, value],
    ),
  );
}

/** The row's cells under their own names, but for the `used` columns, and with `id` in lower case. */
export function otherCells({ cells }: Row, used: readonly string[]): Record<string, string> {
  return Object.fromEntries(
    Object.entries(cells).flatMap(([name, cell]) => {
      const key = columnKey(name);
      return used.includes(key) ? [] : [[key === 'id' ? key : name, cell]];
    }),
  );
}
