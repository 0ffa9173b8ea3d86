import type { Range, Segmenter, Usage } from './analyser.js';

export const WHOLE_SENTENCE_CHARS = 600;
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
  // A given span may be white space, which lies in no sentence.
  if (wordEnd <= start || word.start >= end) {
    start = word.start;
    end = wordEnd;
  }
  start = Math.min(start, word.start);
  end = Math.max(end, wordEnd);
  return { text: text.slice(start, end), start: word.start - start, end: wordEnd - start };
}

/** One sentence, or several neighbours, that a network reads in one pass. */
export class Context implements Range {
  readonly start: number;
  readonly end: number;
  /** Its words share one string, which makes it quick to tell that they share a pass. */
  private readonly whole?: string;

  constructor(
    private readonly text: string,
    readonly sentences: readonly Range[],
  ) {
    this.start = sentences[0]!.start;
    this.end = sentences.at(-1)!.end;
    if (this.end - this.start <= WHOLE_SENTENCE_CHARS)
      this.whole = text.slice(this.start, this.end);
  }

  usageOf(word: Range): Usage {
    const { whole, start, end } = this;
    const isInside = word.start >= start && word.end <= Math.min(end, word.start + MARGIN_CHARS);
    if (!whole || !isInside) return usageIn(this.text, this, word);
    return { text: whole, start: word.start - start, end: word.end - start };
  }
}

/** Groups sentences, from the first, while they fit in `maxChars` together. */
export function* grouped(sentences: Iterable<Range>, maxChars: number): Generator<Range[]> {
  let group: Range[] = [];
  for (const sentence of sentences) {
    if (group[0] && sentence.end - group[0].start > maxChars) {
      yield group;
      group = [];
    }
    group.push(sentence);
  }
  if (group[0]) yield group;
}

export function* contextsOf(
  text: string,
  segmenter: Segmenter,
  maxChars: number,
): Generator<Context> {
  const room = Math.min(maxChars, WHOLE_SENTENCE_CHARS);
  for (const group of grouped(segmenter.sentences(text), room)) yield new Context(text, group);
}

/** Moves a cut forward, out of the middle of a word or, where there are no spaces, of a character. */
function nextSpace(text: string, offset: number): number {
  const ahead = text.slice(offset, offset + 30);
  return offset + Math.max(ahead.search(/\s/), /^[\udc00-\udfff]/.test(ahead) ? 1 : 0);
}

/** The sentences on each side of a usage's own. */
export interface Surroundings {
  before?: string;
  after?: string;
}

export interface Passage extends Range, Surroundings {
  sentence: string;
}

/** As `usageIn`, for a word whose offsets count from its sentence's start. */
export function usageInSentence(sentence: string, word: Range): Usage {
  return usageIn(sentence, { start: 0, end: sentence.length }, word);
}

/** The part of each neighbouring sentence that is worth keeping as context. */
export function nearby({ before = '', after = '' }: Surroundings): Surroundings {
  return { before: before.slice(-STEP_CHARS), after: after.slice(0, STEP_CHARS) };
}

/** Pairs each range with the sentence that it starts in, in the order of the text. */
export function* withPassages<T extends Range>(
  text: string,
  ranges: readonly T[],
  segmenter: Segmenter,
): Generator<[T, Passage]> {
  const sentences = segmenter.sentences(text)[Symbol.iterator]();
  const textOf = (range?: Range): string | undefined => range && text.slice(range.start, range.end);
  let before: Range | undefined;
  let own: Range = sentences.next().value ?? { start: 0, end: 0 };
  let after: Range | undefined = sentences.next().value;
  for (const range of ranges.toSorted((a, b) => a.start - b.start)) {
    while (after && own.end <= range.start)
      [before, own, after] = [own, after, sentences.next().value];
    yield [range, { ...own, sentence: textOf(own)!, before: textOf(before), after: textOf(after) }];
  }
}

export function wordOf({ text, start, end }: Usage): string {
  return text.slice(start, end);
}

/** `before + word + after`, with the word marked. */
export function joinUsage(before: string, word: string, after: string): Usage {
  return { text: before + word + after, start: before.length, end: before.length + word.length };
}

/** Rewrites what comes before the word, and keeps the word marked. */
export function rewriteBefore(usage: Usage, rewrite: (before: string) => string): Usage {
  const { text, start, end } = usage;
  return joinUsage(rewrite(text.slice(0, start)), wordOf(usage), text.slice(end));
}
