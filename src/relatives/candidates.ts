import { type Inventory, type Synset, synsetsOf } from '../inventory/inventory.js';
import type { TargetSense } from '../inventory/targets.js';
import type { Pos } from '../text/analyser.js';

/** A word or phrase with one sense, `distance` links from a sense of the target. */
export interface Candidate {
  lemma: string;
  pos: Pos;
  distance: number;
}

/** What the thesaurus says about the surroundings of one sense. */
export interface Neighbourhood {
  candidates: Candidate[];
  /** Every synset within two links: a good relative is used as their words are. */
  nest: Synset[];
}

const NEST_DISTANCE = 2;
// Near the top of a hierarchy, one more link can reach a large part of the thesaurus.
const MAX_SYNSETS = 2000;

export function neighbourhoodOf(
  sense: TargetSense,
  inventory: Inventory,
  maxDistance: number,
): Neighbourhood {
  const given = sense.relatives.map((lemma) => ({ lemma, pos: sense.pos, distance: 0 }));
  const neighbourhood: Neighbourhood = { candidates: given, nest: [] };
  for (const [synset, distance] of walk(sense.synsets, inventory, maxDistance)) {
    if (distance <= NEST_DISTANCE) neighbourhood.nest.push(synset);
    for (const lemma of synset.lemmas) {
      if (inventory.senses(lemma).length === 1)
        neighbourhood.candidates.push({ lemma, pos: synset.pos, distance });
    }
  }
  return neighbourhood;
}

type Direction = 'hypernyms' | 'hyponyms';

/** Breadth first. The first two links go either way; later ones repeat the second's direction. */
function* walk(
  origins: Synset[],
  inventory: Inventory,
  maxDistance: number,
): Generator<[Synset, number]> {
  const seen = new Set(origins.map((synset) => synset.id));
  let frontier: { synset: Synset; direction?: Direction }[] = origins.map((synset) => ({ synset }));
  for (let distance = 0; frontier.length > 0; distance++) {
    const next: typeof frontier = [];
    for (const { synset, direction: last } of frontier) {
      yield [synset, distance];
      if (distance === maxDistance || seen.size > MAX_SYNSETS) continue;
      const directions: Direction[] = last && distance >= 2 ? [last] : ['hypernyms', 'hyponyms'];
      for (const direction of directions) {
        const unseen = synset[direction].filter((id) => !seen.has(id));
        for (const id of unseen) seen.add(id);
        for (const linked of synsetsOf(inventory, unseen)) next.push({ synset: linked, direction });
      }
    }
    frontier = next;
  }
}
