import type { Model } from '../tag/model.js';
import type { Glossed, GlossQuestion } from './page-messages.js';

/** `model.senses` would not do: a candidate may be another lemma's, as those of "see" are for "saw". */
export function glossesFor({ words, lemma, senses }: GlossQuestion, model: Model): Glossed[] {
  const byModel = model.taggers.map(({ lexicon }) => {
    const classes = [
      ...(words.length > 1
        ? lexicon.candidatesOfParts(words)
        : lexicon.candidatesOfForm(words[0]!)),
      ...lexicon.candidatesOfSpan(lemma, lemma),
    ].map((number) => lexicon.classAt(number));
    return senses.flatMap((id): Glossed[] => {
      const sense = classes.find((candidate) => candidate.id === id);
      if (!sense) return [];
      const { gloss } = lexicon.details(sense.number);
      return [{ id, lemma: sense.lemma, pos: sense.pos, gloss }];
    });
  });
  return byModel.reduce((best, found) => (found.length > best.length ? found : best));
}
