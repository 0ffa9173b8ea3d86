import type { Range } from '../../text/analyser.js';

// native/encoders/spellings.h reads these ids. Those below 256 are UTF-8 bytes.
const SENTENCE_START = 256;
const SENTENCE_END = 257;
const WORD_END = 259;
// The published models read 48 bytes of a word.
const MAX_WORD_BYTES = 48;

const utf8 = new TextEncoder();
const scratch = new Uint8Array(MAX_WORD_BYTES + 3); // a cut may fall inside a character

export interface Spelled {
  ids: number[];
  /** Where each word starts in `ids`, and last where the closing mark does. */
  offsets: number[];
}

/** A sentence as ELMo's tokens: its words' bytes, as written, between the marks <S> and </S>. */
export function spell(text: string, words: readonly Range[]): Spelled {
  const ids = [SENTENCE_START, WORD_END];
  const offsets = [ids.length];
  for (const { start, end } of words) {
    const { written } = utf8.encodeInto(text.slice(start, end), scratch);
    for (let i = 0; i < Math.min(written, MAX_WORD_BYTES); i++) ids.push(scratch[i]!);
    offsets.push(ids.push(WORD_END));
  }
  ids.push(SENTENCE_END, WORD_END);
  return { ids, offsets };
}
