import { getOrCreate } from '../base/collections.js';
import type { Inventory } from '../inventory/inventory.js';
import { loadWordNet } from '../inventory/wordnet.js';
import type { SenseEntry } from '../models/manifest.js';
import type { Model } from '../tag/model.js';
import { fold } from '../text/tokens.js';

const SENSE_KEY = /^(.+)%([1-5]):\d\d:\d\d:/;
const POS_OF_KEY_DIGIT = ['NOUN', 'VERB', 'ADJ', 'ADV', 'ADJ'];

/** What there was to choose from, for each word that is scored. */
export class ListedSenses {
  private readonly byLemma = new Map<string, SenseEntry[]>();
  private wordnet?: Promise<Inventory>;

  constructor(model: Model) {
    for (const { lemma, senses } of model.words)
      getOrCreate(this.byLemma, fold(lemma), () => senses);
  }

  /** The model's senses of a word. Without `pos`, those of every part of speech. */
  of(lemma: string, pos?: string): SenseEntry[] {
    return (this.byLemma.get(lemma) ?? []).filter((sense) => !pos || sense.pos === pos);
  }

  /** For a gold sense key, WordNet's first sense, whatever the model lists; else the model's. */
  async first(lemma: string, pos: string | undefined, gold: string): Promise<string | undefined> {
    const [, keyLemma, digit] = SENSE_KEY.exec(gold) ?? [];
    if (!keyLemma) return this.of(lemma, pos)[0]?.id ?? undefined;
    this.wordnet ??= loadWordNet();
    const wordnet = await this.wordnet;
    const keyPos = POS_OF_KEY_DIGIT[Number(digit) - 1];
    const firstOf = (word: string, tag?: string): string | undefined =>
      wordnet.senses(word).find((sense) => sense.pos === tag)?.id;
    return firstOf(lemma, pos) ?? firstOf(keyLemma, keyPos);
  }
}
