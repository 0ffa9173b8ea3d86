import { dot } from '../../base/vectors.js';
import type { Inventory } from '../../inventory/inventory.js';
import {
  glossOf,
  inventorySenses,
  type TargetSense,
  type TargetWord,
} from '../../inventory/targets.js';
import type { Features } from '../../model/features.js';
import { describe } from '../../relatives/definitions.js';

// Cosines between definitions, under a sentence encoder.
const OVERLAPS = 0.45;
const SAME = 0.5;
const CLEAR_LEAD = 0.1;

export interface Linked {
  word: TargetWord;
  /** The synsets that a listed sense may cover, and that therefore cannot be background. */
  overlapping: Set<string>;
}

/**
 * A sense in the user's own words is often one that the inventory has too. Where that is clear, it
 * borrows the synset's examples, neighbours and relatives.
 */
export async function linkToInventory(
  word: TargetWord,
  inventory: Inventory,
  features: () => Promise<Features>,
): Promise<Linked> {
  const taken = new Set(word.senses.flatMap((sense) => sense.synsets.map((synset) => synset.id)));
  const known = inventorySenses(word.lemma, inventory).filter(
    ({ synsets }) => synsets[0] && !taken.has(synsets[0].id),
  );
  const own = word.senses.filter((sense) => sense.synsets.length === 0);
  const overlapping = new Set<string>();
  if (own.length === 0 || known.length === 0) return { word, overlapping };

  const embed = async (texts: string[]): Promise<Float32Array[]> =>
    (await features()).ofTexts(texts, (vector) => vector);
  const ownVectors = await embed(own.map((sense) => describe(word, sense)));
  const described = await embed(known.map((sense) => describe(word, sense)));
  const glossed = await embed(known.map((sense) => glossOf(sense) || describe(word, sense)));
  const pairs = own.flatMap((sense, i) =>
    known.flatMap((other, j) => {
      const cosine = Math.max(dot(ownVectors[i]!, described[j]!), dot(ownVectors[i]!, glossed[j]!));
      return other.pos === sense.pos ? [{ sense, synset: other.synsets[0]!, cosine }] : [];
    }),
  );

  const linked = new Map<TargetSense, TargetSense>();
  for (const pair of pairs.filter(({ cosine }) => cosine >= OVERLAPS)) {
    const { sense, synset, cosine } = pair;
    overlapping.add(synset.id);
    const rivals = pairs.filter(
      (other) => other !== pair && (other.sense === sense || other.synset === synset),
    );
    if (cosine >= SAME && rivals.every((rival) => rival.cosine <= cosine - CLEAR_LEAD)) {
      linked.set(sense, { ...sense, synsets: [synset], isGuessed: true });
    }
  }
  return {
    word: { ...word, senses: word.senses.map((sense) => linked.get(sense) ?? sense) },
    overlapping,
  };
}
