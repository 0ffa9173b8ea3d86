import { groupBy, unique } from '../../base/collections.js';
import { type Inventory, lemmasAround } from '../../inventory/inventory.js';
import {
  glossOf,
  inventorySenses,
  type TargetSense,
  type TargetWord,
} from '../../inventory/targets.js';
import type { SenseEntry, WordEntry } from '../../model/manifest.js';
import type { Analyser } from '../../text/analyser.js';
import type { Linked } from './link.js';

const MAX_BACKGROUND_SENSES = 40;

/**
 * Adds the inventory's other senses of the word, of any part of speech, and the names that hold it.
 * Without them, a use that fits no listed sense would be forced into one, and learned from.
 */
export function withBackground({ word, overlapping }: Linked, inventory: Inventory): TargetWord {
  const listed = word.senses.flatMap((sense) => sense.synsets);
  const taken = new Set([...listed.map((synset) => synset.id), ...overlapping]);
  const unlisted = inventorySenses(word.lemma, inventory).filter(
    (sense) => !taken.has(sense.synsets[0]?.id ?? ''),
  );
  for (const sense of unlisted) taken.add(sense.synsets[0]?.id ?? '');

  const named = (inventory.namesWith?.(word.lemma) ?? []).flatMap((name) =>
    inventorySenses(name, inventory).map((sense) => ({ name, sense })),
  );
  const listedIds = new Set(listed.flatMap((synset) => [synset.id, ...synset.hypernyms]));
  const names = [...groupBy(named, ({ sense }) => sense.synsets[0]!.id)]
    // The Bank of England is a bank all the same.
    .filter(([id]) => !taken.has(id) && !descendsFrom(id, listedIds, inventory))
    .map(([, same]): TargetSense => ({ ...same[0]!.sense, names: same.map(({ name }) => name) }));

  const background = [
    ...unlisted.slice(0, MAX_BACKGROUND_SENSES),
    ...names.slice(0, MAX_BACKGROUND_SENSES),
  ];
  return {
    ...word,
    senses: [...word.senses, ...background.map((sense) => ({ ...sense, id: null }))],
  };
}

function descendsFrom(
  id: string,
  ancestors: ReadonlySet<string>,
  inventory: Inventory,
  depth = 4,
): boolean {
  if (ancestors.has(id)) return true;
  return (
    depth > 0 &&
    (inventory.synset(id)?.hypernyms ?? []).some((parent) =>
      descendsFrom(parent, ancestors, inventory, depth - 1),
    )
  );
}

/** A word as a model stores it: with all that tagging needs, so that no thesaurus is loaded. */
export function toEntry(
  word: TargetWord,
  analyser: Analyser,
  inventory: Inventory,
  backgroundPrior: number,
): WordEntry {
  const listedPos = unique(
    word.senses.filter((sense) => sense.id !== null).map((sense) => sense.pos),
  );
  const forms = listedPos.map((pos) => {
    const spellings = [word.lemma, ...word.forms].flatMap((lemma) => analyser.forms(lemma, pos));
    return [pos, unique(spellings.map((form) => form.text))];
  });
  // Many background senses together must not outweigh the listed ones where all are equally unsure.
  const backgroundCount = word.senses.filter((sense) => sense.id === null).length;
  const prior =
    backgroundPrior * Math.min(1, (2.5 * (word.senses.length - backgroundCount)) / backgroundCount);
  const senses = word.senses.map((sense): SenseEntry => {
    const given = sense.isGuessed ? { ...sense, synsets: [] } : sense;
    return {
      id: given.id,
      pos: given.pos,
      synset: given.synsets[0]?.id,
      gloss: glossOf(given),
      ...lemmasAround(word.lemma, given.synsets, inventory),
      supersense: given.synsets[0]?.supersense,
      prior: given.id === null ? prior : 1,
    };
  });
  return {
    lemma: word.lemma,
    caseSensitive: word.caseSensitive,
    forms: Object.fromEntries(forms),
    senses,
  };
}
