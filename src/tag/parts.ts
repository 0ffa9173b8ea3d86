import type { Range } from '../text/analyser.js';
import { contextsOf } from '../text/context.js';
import type { Scope } from './questions.js';

/** A stretch of a long text that is tagged alone as it would be in the whole. */
export interface TextPart extends Range {
  sentencesBefore: number;
  isLast: boolean;
}

/** Cuts a text about every `chars`, where each of the models would begin a new pass anyway. */
export function* partsOf(
  text: string,
  scopes: readonly Scope[],
  chars: number,
): Generator<TextPart> {
  const [own, ...others] = scopes.map(({ lexicon, contextChars }) =>
    contextsOf(text, lexicon.segmenter, contextChars),
  );
  const reached = others.map(() => 0);
  const allBeginAt = (offset: number): boolean =>
    others.every((contexts, i) => {
      while (reached[i]! < offset) reached[i] = contexts.next().value?.start ?? Infinity;
      return reached[i] === offset;
    });

  let open = { start: 0, sentencesBefore: 0 };
  let sentences = 0;
  for (const context of own!) {
    if (context.start - open.start >= chars && allBeginAt(context.start)) {
      yield { ...open, end: context.start, isLast: false };
      open = { start: context.start, sentencesBefore: sentences };
    }
    sentences += context.sentences.length;
  }
  yield { ...open, end: text.length, isLast: true };
}
