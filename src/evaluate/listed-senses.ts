import { getOrCreate } from '../base/collections.js';
import type { Inventory, Sense } from '../inventory/inventory.js';
import { loadWordNet } from '../inventory/wordnet.js';
import type { ListedSense, Model } from '../tag/model.js';

const SENSE_KEY = /^(.+)%([1-5]):\d\d:\d\d:/;
const POS_OF_KEY_DIGIT = ['NOUN', 'VERB', 'ADJ', 'ADV', 'ADJ'];

/** What there was to choose from, for each word that is scored. */
export class ListedSenses {
  private readonly known = new Map<string, ListedSense[]>();
  private readonly inWordNet = new Map<string, Sense[]>();
  private wordnet?: Promise<Inventory>;

  constructor(private readonly model: Model) {}

  /** The model's senses of a word. Without `pos`, those of every part of speech. */
  of(lemma: string, pos?: string): ListedSense[] {
    return getOrCreate(this.known, `${lemma}\t${pos}`, () => this.model.listed(lemma, pos));
  }

  /** For a gold sense key, WordNet's first sense, whatever the model lists; else the model's. */
  async first(lemma: string, pos: string | undefined, gold: string): Promise<string | undefined> {
    const [, keyLemma, digit] = SENSE_KEY.exec(gold) ?? [];
    if (!keyLemma) return this.of(lemma, pos)[0]?.id;
    this.wordnet ??= loadWordNet();
    const wordnet = await this.wordnet;
    const keyPos = POS_OF_KEY_DIGIT[Number(digit) - 1];
    const firstOf = (word: string, tag?: string): string | undefined =>
      getOrCreate(this.inWordNet, word, () => wordnet.senses(word)).find(
        (sense) => sense.pos === tag,
      )?.id;
    return firstOf(lemma, pos) ?? firstOf(keyLemma, keyPos);
  }
}
