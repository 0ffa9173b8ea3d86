// A sense in the user's own words is often one that the inventory has too. These thresholds are
// cosines between definitions, under a sentence encoder.

import { argmax, groupBy } from '../../base/collections.js';
import { dot } from '../../base/vectors.js';
import { type Inventory, type Synset, synsetsOf } from '../../inventory/inventory.js';
import { glossOf, type TargetSense, type TargetWord } from '../../inventory/targets.js';
import { describe } from '../../relatives/definitions.js';
import { keyOf, type Segmenter } from '../../text/analyser.js';

const LINKED = 0.45;
const CLEAR_LEAD = 0.1;
const OVERLAPPING = 0.35;
const NEAREST = 0.25;
const ANCESTORS = 3;

export type Embed = (texts: string[]) => Promise<Float32Array[]>;

/** How alike one of the user's senses and one of the inventory's are. */
export interface Likeness {
  own: TargetSense;
  known: TargetSense;
  /** The best among several wordings of the inventory's sense. */
  cosine: number;
}

export async function compare(
  word: TargetWord,
  known: readonly TargetSense[],
  inventory: Inventory,
  embed: Embed,
): Promise<Likeness[]> {
  const own = word.senses.filter((sense) => sense.synsets.length === 0);
  if (own.length === 0 || known.length === 0) return [];
  const kindsOf = (synset: Synset | undefined, depth: number): string[] => {
    const [parent] = synsetsOf(inventory, depth > 0 ? (synset?.hypernyms ?? []) : []);
    return parent ? [...parent.lemmas.slice(0, 1), ...kindsOf(parent, depth - 1)] : [];
  };
  const wordings = known.flatMap((sense) => [
    describe(word, sense),
    glossOf(sense) || describe(word, sense),
    describe(word, { ...sense, relatives: kindsOf(sense.synsets[0], ANCESTORS) }),
  ]);
  const vectors = await embed([...own.map((sense) => describe(word, sense)), ...wordings]);
  return own.flatMap((sense, i) =>
    known.map((other, j) => {
      const first = own.length + 3 * j;
      const cosines = vectors.slice(first, first + 3).map((vector) => dot(vectors[i]!, vector));
      return { own: sense, known: other, cosine: Math.max(...cosines) };
    }),
  );
}

/** A sense borrows the examples, neighbours and relatives of the synsets that are clearly its own. */
export function linked(sense: TargetSense, pairs: readonly Likeness[]): TargetSense {
  const own = pairs.filter((pair) => pair.own === sense && couldBeOne(pair));
  const least = Math.max(LINKED, ...own.map(({ cosine }) => cosine - CLEAR_LEAD));
  const isClear = ({ known, cosine }: Likeness): boolean =>
    cosine >= least &&
    pairs.every(
      (other) =>
        other.known !== known || other.own === sense || other.cosine <= cosine - CLEAR_LEAD,
    );
  const synsets = own.filter(isClear).flatMap(({ known }) => known.synsets);
  return synsets.length > 0 ? { ...sense, synsets, isGuessed: true } : sense;
}

/** The inventory's senses that one of the user's may cover. They must never compete with it. */
export function overlapping(
  { lemma }: TargetWord,
  pairs: readonly Likeness[],
  segmenter: Segmenter,
): TargetSense[] {
  const nearest = [...groupBy(pairs.filter(couldBeOne), ({ own }) => own).values()].map(
    (ofSense) => ofSense[argmax(ofSense.map(({ cosine }) => cosine))]!,
  );
  // A sense that is defined by the word itself is a shade of another: "measured by a mercury thermometer".
  const isShade = ({ known }: Likeness): boolean =>
    ` ${keyOf(segmenter, glossOf(known))} `.includes(` ${keyOf(segmenter, lemma)} `);
  const overlaps = (pair: Likeness): boolean =>
    pair.own.pos === pair.known.pos &&
    (pair.cosine >= (nearest.includes(pair) ? NEAREST : OVERLAPPING) ||
      (!pair.known.names && isShade(pair)));
  return pairs.filter(overlaps).map(({ known }) => known);
}

function couldBeOne({ own, known }: Likeness): boolean {
  return own.pos === known.pos && !known.names;
}
