import { type Line, splitLines } from '../base/lines.js';
import type { Watch } from '../base/watch.js';
import { documentTooLarge, MAX_DOCUMENT_CHARS } from './document.js';

// In JSON an escape takes six characters to write one, and spans need room too.
export const MAX_RECORD_CHARS = 8 * MAX_DOCUMENT_CHARS;

/** An open file, as each format's reader is given it. */
export interface OpenFile {
  path: string;
  /** What messages call it. */
  name: string;
  /** Wrongly encoded bytes stand in them as NOT_TEXT. */
  pieces: AsyncIterable<string>;
  /** Counts the bytes of a reader that opens the file itself. */
  onBytes?: (count: number) => void;
  encoding?: string;
  textColumn?: string;
  watch: Watch;
  /** A document read from CoNLL-U keeps its lines as `conllu`, so that they can be written back. */
  keepConllu?: boolean;
}

export type { Line };

export function linesOf(pieces: AsyncIterable<string>, name: string): AsyncGenerator<Line[]> {
  return splitLines(pieces, MAX_RECORD_CHARS, (line) => documentTooLarge(`${name}:${line}`));
}
