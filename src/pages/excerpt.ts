import type { Usage } from '../text/analyser.js';
import { type Html, html } from './html.js';

const CONTEXT_CHARS = 100;
// With no space this near to a cut, the script is one that writes none.
const LONGEST_WORD_CHARS = 30;

const words = new Intl.Segmenter(undefined, { granularity: 'word' });

/** A marked word and what is near it, cut between words. */
export function excerpt(usage: Usage): Html {
  const [before, word, after] = around(usage, CONTEXT_CHARS);
  return html`<span class="excerpt" dir="auto">${before}<mark>${word}</mark>${after}</span>`;
}

/** The word, with about `chars` on each side. */
export function around({ text, start, end }: Usage, chars: number): [string, string, string] {
  const from = Math.min(start, cutNear(text, start - chars, 'after'));
  const to = Math.max(end, cutNear(text, end + chars, 'before'));
  const before = from > 0 ? `…${text.slice(from, start).trimStart()}` : text.slice(0, start);
  const after = to < text.length ? `${text.slice(end, to).trimEnd()}…` : text.slice(end);
  return [before, text.slice(start, end), after];
}

/** The nearest end of a word on one side of an offset. */
function cutNear(text: string, offset: number, side: 'before' | 'after'): number {
  if (offset <= 0 || offset >= text.length) return offset <= 0 ? 0 : text.length;
  const first = Math.max(0, offset - LONGEST_WORD_CHARS);
  const near = text.slice(first, offset + LONGEST_WORD_CHARS);
  const nearest = (cuts: Iterable<{ index: number }>): number | undefined => {
    const offsets = Array.from(cuts, ({ index }) => first + index);
    return side === 'after'
      ? offsets.find((cut) => cut >= offset)
      : offsets.findLast((cut) => cut <= offset && cut > first);
  };
  const space = nearest(near.matchAll(/\s/g));
  return space ?? nearest(words.segment(near)) ?? nearest(near.matchAll(/\P{M}/gu)) ?? offset;
}
