// What the sense encoder is given to read about a sense.
import { type Inventory, lemmasAround, type Synset } from '../../../inventory/inventory.js';
import { type Definition, shortened } from '../../definition.js';

const MAX_GLOSS_CHARS = 200;
const MOST_SYNONYMS = 3;

/** A linked sense is defined in English, which the encoder reads best. */
export function definitionOf(
  lemma: string,
  own: Synset,
  inventory: Inventory,
  wordNet: Inventory,
): Definition {
  const english = own.wordnetId ? wordNet.synset(own.wordnetId) : undefined;
  const synset = english ?? own;
  const { synonyms, hypernyms } = lemmasAround(lemma, [synset], english ? wordNet : inventory);
  const gloss = shortened(synset.gloss, MAX_GLOSS_CHARS);
  const names = [...synonyms.slice(0, MOST_SYNONYMS), ...(gloss ? [] : hypernyms.slice(0, 1))];
  return {
    lemma,
    pos: own.isPosUnknown ? undefined : own.pos,
    gloss: [names.join(', '), gloss].filter(Boolean).join('; '),
  };
}
