import { pairsIn } from '../corpus/offsets.js';
import type { Range } from '../text/analyser.js';
import { contextsOf } from '../text/context.js';
import {
  canCutAt,
  endInSource,
  hasMarkup,
  type Prose,
  plainProse,
  sliceProse,
} from '../text/markup/prose.js';
import type { Scope } from './questions.js';

/** A stretch of a long text that is tagged alone as it would be in the whole. */
export interface TextPart extends Range {
  sentencesBefore: number;
  codePointsBefore: number;
  isLast: boolean;
  /** Absent if the stretch has no markup. */
  prose?: Prose;
}

/** Cuts a text about every `chars` of its prose, where each of the models would begin a new pass anyway. */
export function* partsOf(
  text: string,
  scopes: readonly Scope[],
  chars: number,
  prose: Prose = plainProse(text),
): Generator<TextPart> {
  const [own, ...others] = scopes.map(({ lexicon, contextChars }) =>
    contextsOf(prose.text, lexicon.segmenter, contextChars),
  );
  const reached = others.map(() => 0);
  const allBeginAt = (offset: number): boolean =>
    others.every((contexts, i) => {
      while (reached[i]! < offset) reached[i] = contexts.next().value?.start ?? Infinity;
      return reached[i] === offset;
    });

  let open = { start: 0, sentencesBefore: 0 };
  let sentences = 0;
  let pairs = 0;
  const closedAt = (end: number, isLast: boolean): TextPart => {
    const stretch = sliceProse(prose, { start: open.start, end });
    const start = endInSource(prose, open.start);
    const part = {
      start,
      sentencesBefore: open.sentencesBefore,
      codePointsBefore: start - pairs,
      end: isLast ? text.length : endInSource(prose, end),
      isLast,
      prose: hasMarkup(stretch) ? stretch : undefined,
    };
    pairs += pairsIn(text.slice(start, part.end)).length;
    return part;
  };
  for (const context of own!) {
    const { start } = context;
    if (start - open.start >= chars && canCutAt(prose, start) && allBeginAt(start)) {
      yield closedAt(start, false);
      open = { start, sentencesBefore: sentences };
    }
    sentences += context.sentences.length;
  }
  // One past the end takes in the markup after the last character.
  yield closedAt(prose.text.length + 1, true);
}
