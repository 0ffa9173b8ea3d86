import { unique } from '../base/collections.js';
import type { IsLemma, Pos } from '../text/analyser.js';
import { fold } from '../text/tokens.js';

/** A concept, and the words that name it. Links hold synset ids. */
export interface Synset {
  id: string;
  pos: Pos;
  /** As written: names have capitals, phrases have spaces. */
  lemmas: string[];
  gloss: string;
  examples: string[];
  hypernyms: string[];
  hyponyms: string[];
  /** Every other link but antonymy: parts, wholes, domains, derivations. */
  related: string[];
  /** A broad class, such as `noun.animal`. */
  supersense?: string;
  /** The synset of WordNet 3.0 that means the same, as `offset-pos`. */
  wordnetId?: string;
  /** A dictionary's sense stands alone, and the id of its synset is made up. */
  isUnnamed?: boolean;
  /** The inventory gives no part of speech, and `pos` is only a default. */
  isPosUnknown?: boolean;
}

/** One meaning of one word. */
export interface Sense {
  id: string;
  synset: string;
  pos: Pos;
  /** How often the thesaurus's makers met it in text. */
  count?: number;
}

/** A thesaurus. */
export interface Inventory {
  readonly name: string;
  readonly version: string;
  readonly language: string;
  /** The senses of a word or phrase in any letter case, of every part of speech. */
  senses(lemma: string): Sense[];
  synset(id: string): Synset | undefined;
  /** Each word and phrase, once, and each synset. The order is the same every time. */
  lemmas(): Iterable<string>;
  synsetIds(): string[];
  /** The inflected forms that the inventory itself lists for a lemma. */
  formsOf?(lemma: string): string[];
  /** The names of several words that hold this one, as `Scotland Yard` holds `yard`. */
  namesWith?(word: string): string[];
}

export function titleOf({ name, version }: Inventory): string {
  return `${name} ${version}`.trim();
}

/** The synsets behind some ids. A thesaurus may link to a part that is not installed. */
export function synsetsOf(inventory: Pick<Inventory, 'synset'>, ids: readonly string[]): Synset[] {
  return ids.flatMap((id) => inventory.synset(id) ?? []);
}

/** What an analyser asks of a thesaurus when it looks for a word's lemma. */
export function lemmaTest(inventory: Inventory): IsLemma {
  return (lemma, pos) => inventory.senses(lemma).some((sense) => sense.pos === pos);
}

/** The words that a search index could expand a lemma's sense with. */
export function lemmasAround(
  lemma: string,
  synsets: readonly Synset[],
  inventory: Pick<Inventory, 'synset'>,
): { synonyms: string[]; hypernyms: string[] } {
  const parents = synsetsOf(
    inventory,
    synsets.flatMap((synset) => synset.hypernyms),
  );
  const lemmasOf = (all: readonly Synset[]): string[] =>
    unique(all.flatMap((synset) => synset.lemmas));
  return {
    synonyms: lemmasOf(synsets).filter((other) => fold(other) !== fold(lemma)),
    hypernyms: lemmasOf(parents),
  };
}
