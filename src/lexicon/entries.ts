// Words and their senses as plain data: what a lexicon is compiled from, and what a manifest lists.

import { unique } from '../base/collections.js';
import { z } from '../base/zod.js';
import { type Inventory, lemmasAround, type Synset, synsetsOf } from '../inventory/inventory.js';
import { PARTS_OF_SPEECH } from '../text/analyser.js';
import { fold } from '../text/tokens.js';

/** Universal Dependencies' tag for what it cannot name: here, where a dictionary does not say. */
export const UNKNOWN_POS = 'X';

const pos = z.enum([...PARTS_OF_SPEECH, UNKNOWN_POS]);
export type SensePos = z.output<typeof pos>;

const count = z.int32().nonnegative();

const senseEntrySchema = z.object({
  /** Null for a background sense: a use that fits none of the listed ones. */
  id: z.string().nullable(),
  pos,
  synset: z.string().optional(),
  gloss: z.string(),
  synonyms: z.array(z.string()),
  hypernyms: z.array(z.string()),
  supersense: z.string().optional(),
  /** The inventory writes it in lower case, so it is no name's sense. */
  isCommonWord: z.boolean().optional(),
  /** Its row of the head. By default each sense of each word has one, in order. */
  row: count.optional(),
  /** How many training examples it had. */
  count: count.optional(),
  /** Multiplies the network's probability. It is kept apart from the weights, so it can be edited. */
  prior: z.number().positive(),
});

export const wordEntrySchema = z.object({
  lemma: z.string(),
  caseSensitive: z.boolean(),
  /** Every spelling to look for, by part of speech. */
  forms: z.partialRecord(pos, z.array(z.string())),
  senses: z
    .array(senseEntrySchema)
    .refine((senses) => senses.some(({ id }) => id !== null), 'lists no sense'),
});

export type WordEntry = z.output<typeof wordEntrySchema>;
export type SenseEntry = z.output<typeof senseEntrySchema>;

/** What an inventory says of a lemma's sense. An entry holds it, so tagging loads no inventory. */
export function describeSense(
  lemma: string,
  synsets: readonly Synset[],
  inventory: Pick<Inventory, 'synset'>,
): Omit<SenseEntry, 'id' | 'pos' | 'prior'> {
  const [first] = synsets;
  const spellings = synsets.flatMap(({ lemmas }) => lemmas.filter((l) => fold(l) === fold(lemma)));
  return {
    synset: first?.id,
    gloss: first?.gloss ?? '',
    ...lemmasAround(lemma, synsets, inventory),
    supersense: first?.supersense,
    isCommonWord: spellings.length > 0 && spellings.every(isInLowerCase),
  };
}

/** Not so `al-Qaeda` or `iPod`. */
export function isInLowerCase(spelling: string): boolean {
  return /^\p{Ll}\P{Lu}*$/u.test(spelling);
}

/** The order of the English model's head, which the sense encoder borrows from too. */
export function rowsOfSynsets(inventory: Inventory, firstRow: number): Map<string, number> {
  return new Map(inventory.synsetIds().map((id, place) => [id, firstRow + place]));
}

/** Every word of an inventory. Synonyms share a row: their synset's, counted from `firstRow`. */
export function* entriesOfInventory(inventory: Inventory, firstRow: number): Generator<WordEntry> {
  const rows = rowsOfSynsets(inventory, firstRow);
  for (const lemma of inventory.lemmas()) {
    const senses = inventory.senses(lemma).map(({ id, pos, synset, count }) => ({
      id,
      pos,
      ...describeSense(lemma, synsetsOf(inventory, [synset]), inventory),
      row: rows.get(synset),
      count,
      prior: 1,
    }));
    yield inventoryWord(lemma, senses);
  }
}

/** A word of a whole inventory lists no inflected forms. */
export function inventoryWord(lemma: string, senses: SenseEntry[]): WordEntry {
  // These would be found in every possessive, or after an opening quotation mark.
  const spellings = /^'|^[\p{L}\p{N}]+'s$/u.test(lemma) ? [] : [lemma];
  const forms = unique(senses.map(({ pos }) => pos)).map((pos) => [pos, spellings]);
  return { lemma, caseSensitive: false, forms: Object.fromEntries(forms), senses };
}

export function fitsPos(own: SensePos, wanted?: string | null): boolean {
  return !wanted || own === wanted || own === UNKNOWN_POS;
}
