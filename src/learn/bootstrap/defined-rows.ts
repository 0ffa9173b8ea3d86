// What the sense encoder makes of the words' senses, before it has seen any example.

import { groupBy } from '../../base/collections.js';
import type { Inventory } from '../../inventory/inventory.js';
import type { TargetSense, TargetWord } from '../../inventory/targets.js';
import { NAME_GLOSS, NOT_A_WORD } from '../../lexicon/lexicon.js';
import { describe } from '../../relatives/definitions.js';
import { type Definition, definitionOf, OTHER_SENSE, shortened } from '../definition.js';
import type { Run } from '../run.js';
import { levelBorrowed, senseRows } from '../sense-rows.js';
import { type BorrowedRow, SenseSpace } from '../sense-space.js';

const MAX_GLOSS_CHARS = 300;
// The encoder has learned how rare an unlisted sense is, so this makes up for the usual background prior.
const OTHER_SENSE_BIAS = 1;

/** By class. */
export function defineRows(
  words: readonly TargetWord[],
  run: Pick<Run, 'inventory' | 'encoders' | 'inference' | 'watch'>,
): Promise<BorrowedRow[]> {
  return SenseSpace.use(run, async (space) => {
    const senses = words.flatMap((word) => word.senses.map((sense) => ({ word, sense })));
    const described = senses.map(({ word, sense }) => ({
      definitions: definitionsOf(word, sense, run.inventory, space.wordNet),
      wordnetIds: sense.synsets.flatMap(({ wordnetId }) => wordnetId ?? []),
    }));
    const rows = await senseRows(described, space, run.watch);
    for (const ofWord of groupBy(senses.keys(), (i) => senses[i]!.word).values())
      levelBorrowed(ofWord.map((i) => rows[i]!));
    const [name] = await space.ofRows([NOT_A_WORD]);
    return senses.map(({ sense }, i) => {
      if (!isUnlisted(sense)) return rows[i]!;
      return sense.gloss === NAME_GLOSS ? name! : { ...rows[i]!, bias: OTHER_SENSE_BIAS };
    });
  });
}

function isUnlisted({ id, synsets }: TargetSense): boolean {
  return id === null && synsets.length === 0;
}

/** The user's own words come first, and then the inventory's. */
function definitionsOf(
  word: TargetWord,
  sense: TargetSense,
  inventory: Inventory,
  wordNet: Inventory,
): Definition[] {
  const { lemma } = word;
  const { pos, gloss, synsets } = sense;
  if (isUnlisted(sense)) return [{ lemma, gloss: OTHER_SENSE }];
  if (!gloss && synsets.length > 0)
    return synsets.map((synset) => definitionOf(lemma, synset, inventory, wordNet));
  const own = describe(word, { ...sense, synsets: [] });
  return [{ lemma, pos, gloss: shortened(own, MAX_GLOSS_CHARS) }];
}
