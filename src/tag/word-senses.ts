import type { SensePos } from '../lexicon/entries.js';
import type { Lexicon } from '../lexicon/lexicon.js';
import type { SenseDetails } from '../lexicon/senses.js';
import type { Scope } from './questions.js';

export interface ModelSense extends SenseDetails {
  id: string;
  lemma: string;
  pos: SensePos;
  synset?: string;
}

export function sensesIn(lexicon: Lexicon, lemma: string, pos?: string | null): ModelSense[] {
  return lexicon.candidatesOfSpan(lemma, lemma, pos).flatMap((i) => {
    const { id, lemma, pos, synset } = lexicon.classAt(i);
    return id === null ? [] : [{ id, lemma, pos, synset, ...lexicon.details(i) }];
  });
}

/** Every sense that a span of this word may get from a stack of models. An earlier model's id wins. */
export function sensesById(scopes: readonly Scope[], lemma: string): Map<string, ModelSense> {
  const senses = scopes.toReversed().flatMap(({ lexicon }) => sensesIn(lexicon, lemma));
  return new Map(senses.map((sense) => [sense.id, sense]));
}
