import type { Range, Usage } from './analyser.js';

const WHOLE_SENTENCE_CHARS = 600;
const MARGIN_CHARS = 150;
const STEP_CHARS = WHOLE_SENTENCE_CHARS - 2 * MARGIN_CHARS;

/**
 * A word with the context that a network reads: its sentence or, in a long one, a window around it.
 * Windows lie on a fixed grid, so nearby words share one, and none depends on what else is tagged.
 */
export function usageIn(text: string, sentence: Range, word: Range): Usage {
  const wordEnd = Math.min(word.end, word.start + MARGIN_CHARS);
  let { start, end } = sentence;
  if (end - start > WHOLE_SENTENCE_CHARS) {
    const cell = word.start - ((word.start - start) % STEP_CHARS);
    if (cell - MARGIN_CHARS > start) start = nextSpace(text, cell - MARGIN_CHARS);
    end = Math.min(end, nextSpace(text, cell + STEP_CHARS + MARGIN_CHARS));
  }
  start = Math.min(start, word.start);
  end = Math.max(end, wordEnd);
  return { text: text.slice(start, end), start: word.start - start, end: wordEnd - start };
}

/** Moves a cut forward, out of the middle of a word. */
function nextSpace(text: string, offset: number): number {
  return offset + Math.max(0, text.slice(offset, offset + 30).search(/\s/));
}

export function wordOf({ text, start, end }: Usage): string {
  return text.slice(start, end);
}

/** `before + word + after`, with the word marked. */
export function joinUsage(before: string, word: string, after: string): Usage {
  return { text: before + word + after, start: before.length, end: before.length + word.length };
}
