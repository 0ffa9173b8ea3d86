// What an output has besides its documents: a table's header, or an array's brackets.
import { headerOf } from '../tag/formats.js';
import type { TagRun } from './run.js';

/** A header waits for the first row, since it has the columns of the first document. */
export function withHeader(first: Uint8Array, { settings, columns, file }: TagRun): Uint8Array {
  // Each item comes with a comma before it.
  if (settings.format === 'json') return Buffer.concat([Buffer.from('['), first.subarray(1)]);
  // The byte-order mark tells Excel that the file is UTF-8.
  const mark = file && settings.format === 'csv' ? '\ufeff' : '';
  const header = headerOf({ ...settings, columns: columns.names });
  return Buffer.concat([Buffer.from(mark + header), first]);
}

export function closingOf(run: TagRun, hasHeader?: boolean): Uint8Array {
  const closing = Buffer.from(run.settings.format === 'json' ? '\n]\n' : '');
  return hasHeader ? closing : withHeader(closing, run);
}
