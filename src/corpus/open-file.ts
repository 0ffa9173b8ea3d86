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

export interface Line {
  text: string;
  /** From 1. */
  number: number;
}

/** The lines that each piece completes. They come in batches, as awaiting each one would be slow. */
export async function* linesOf(
  pieces: AsyncIterable<string>,
  name: string,
): AsyncGenerator<Line[]> {
  let number = 1;
  let unfinished = '';
  let endsInReturn = false;
  for await (const piece of pieces) {
    // A \r at the end of a piece may be half of a \r\n, so it waits for the next piece.
    const lines = (endsInReturn ? `\r${piece}` : piece).replace(/\r$/, '').split(/\r\n?|\n/);
    endsInReturn = piece ? piece.endsWith('\r') : endsInReturn;
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop()!;
    yield lines.map((text) => ({ text, number: number++ }));
    if (unfinished.length > MAX_RECORD_CHARS) throw documentTooLarge(`${name}:${number}`);
  }
  if (unfinished) yield [{ text: unfinished, number }];
}
