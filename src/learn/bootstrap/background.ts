import { groupBy } from '../../base/collections.js';
import { pace } from '../../base/pacing.js';
import type { Inventory } from '../../inventory/inventory.js';
import { inventorySenses, type TargetSense, type TargetWord } from '../../inventory/targets.js';
import { NAME_GLOSS } from '../../lexicon/lexicon.js';
import type { Run } from '../run.js';
import { compare, type Embed, linked, overlapping } from './link.js';
import { isAllTaught, type Recipe } from './recipe.js';

const MAX_BACKGROUND_SENSES = 40;

/**
 * Links the user's senses to the inventory's, and adds the background senses: the word's others, of
 * any part of speech, and the names that hold it. Without them, a use that fits no listed sense would
 * be forced into one, and learned from.
 */
export async function withInventorySenses(
  listed: readonly TargetWord[],
  recipe: Recipe,
  { inventory, analyser, encoders, watch }: Run,
): Promise<TargetWord[]> {
  const embed: Embed = async (texts) =>
    (await encoders.features(recipe.sentenceEncoder)).ofTexts(texts);
  const words: TargetWord[] = [];
  for (const word of listed) {
    const unlisted = unlistedSenses(word, inventory);
    const pairs = await compare(word, unlisted, inventory, embed);
    const senses = word.senses.map((sense) => linked(sense, pairs));
    const twins = new Set(overlapping(word, pairs, analyser));
    const kinds = new Set(
      senses.flatMap(({ synsets }) => synsets.flatMap(({ id, hypernyms }) => [id, ...hypernyms])),
    );
    // The Bank of England is a bank all the same.
    const rivals = unlisted.filter(
      (sense) =>
        !twins.has(sense) && !(sense.names && descendsFrom(sense.synsets[0]!.id, kinds, inventory)),
    );
    const background = [...groupBy(rivals, ({ names }) => Boolean(names)).values()].flatMap(
      (some) => some.slice(0, MAX_BACKGROUND_SENSES),
    );
    // The sense encoder knows these two of any word, so it needs no inventory to list them.
    if (isAllTaught(recipe) && inventory.senses(word.lemma).length === 0)
      background.push(otherSense(word), otherSense(word, NAME_GLOSS));
    words.push({ ...word, senses: recipe.background ? [...senses, ...background] : senses });
    await pace(watch.signal);
  }
  await encoders.close();
  return words;
}

/** A background sense that is in no inventory. */
export function otherSense({ senses }: TargetWord, gloss = ''): TargetSense {
  return { id: null, pos: senses[0]!.pos, synsets: [], gloss, examples: [], relatives: [] };
}

/** One for each synset. */
function unlistedSenses({ lemma, senses }: TargetWord, inventory: Inventory): TargetSense[] {
  const taken = new Set(senses.flatMap(({ synsets }) => synsets.map(({ id }) => id)));
  const spelled = [lemma, ...(inventory.namesWith?.(lemma) ?? [])].flatMap((name) =>
    inventorySenses(name, inventory).map((sense) => ({ name, sense })),
  );
  return [...groupBy(spelled, ({ sense }) => sense.synsets[0]?.id)]
    .filter(([id]) => id !== undefined && !taken.has(id))
    .map(([, same]) => ({
      ...same[0]!.sense,
      id: null,
      names: same[0]!.name === lemma ? undefined : same.map(({ name }) => name),
    }));
}

function descendsFrom(
  id: string,
  ancestors: ReadonlySet<string>,
  inventory: Inventory,
  depth = 4,
): boolean {
  const parents = depth > 0 ? (inventory.synset(id)?.hypernyms ?? []) : [];
  return (
    ancestors.has(id) ||
    parents.some((parent) => descendsFrom(parent, ancestors, inventory, depth - 1))
  );
}
