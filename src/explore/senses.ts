import { groupBy } from '../base/collections.js';
import { validate } from '../base/validate.js';
import { watchOptions } from '../base/watch.js';
import { z } from '../base/zod.js';
import { type Inventory, lemmasAround, type Sense } from '../inventory/inventory.js';
import { loadInventory } from '../inventory/load.js';
import { unknownId, unknownWord } from '../inventory/refusals.js';
import { lemmaOfKey, senseNamed, standardId } from '../inventory/sense-ids.js';
import { lemmaOfNewId, withSupplement } from '../inventory/supplement.js';
import { WordNet } from '../inventory/wordnet.js';
import { inventoryOptions } from '../learn/options.js';
import type { Pos } from '../text/analyser.js';

export interface SenseDescription {
  sense: string;
  synset: string;
  pos: Pos;
  gloss: string;
  synonyms: string[];
  hypernyms: string[];
  examples: string[];
}

const sensesOptions = inventoryOptions.extend(watchOptions.shape);

export const wordSchema = z.string().trim().min(1, 'name a word');

/** A word's senses in an inventory. For a sense key it gives that sense, and for a synset id its words' senses. */
export async function senses(
  word: string,
  options: z.input<typeof sensesOptions> = {},
): Promise<SenseDescription[]> {
  const settings = validate(sensesOptions, options, 'senses');
  const listed = await loadInventory(settings.inventory, settings.language, settings);
  const inventory = listed instanceof WordNet ? await withSupplement(listed) : listed;
  return lookUp(validate(wordSchema, word, 'senses'), inventory).map(([lemma, sense]) => {
    const synset = inventory.synset(sense.synset)!;
    return {
      sense: sense.id,
      synset: synset.id,
      gloss: synset.gloss,
      pos: sense.pos,
      ...lemmasAround(lemma, [synset], inventory),
      examples: synset.examples,
    };
  });
}

function lookUp(query: string, inventory: Inventory): [lemma: string, sense: Sense][] {
  const sensesOf = (lemma: string): [string, Sense][] =>
    inventory.senses(lemma).map((sense) => [lemma, sense]);
  const ofWord = sensesOf(query.replaceAll('_', ' '));
  if (ofWord.length > 0) return ofWord;

  const synset = inventory.synset(query) ?? inventory.synset(standardId(query));
  if (synset?.lemmas.length === 0) return [['', { ...synset, synset: synset.id }]];
  const keyLemma = lemmaOfKey(query) ?? lemmaOfNewId(query);
  // Other inventories' ids say nothing of their word, but always hold a digit.
  if (!synset && !keyLemma && !/\d/.test(query)) throw unknownWord(query, inventory);
  const named = [...(synset?.lemmas ?? (keyLemma ? [keyLemma] : inventory.lemmas()))]
    .flatMap(sensesOf)
    .filter(([, sense]) => senseNamed(query, [sense]) === 0);
  if (named.length === 0) throw unknownId(query, inventory);
  // In some inventories a synset's words share one sense id.
  return [...groupBy(named, ([, { id }]) => id).values()].map(([first]) => first!);
}
