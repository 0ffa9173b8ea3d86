import type { Watch } from '../base/watch.js';
import type { Pos } from '../text/analyser.js';
import { fold } from '../text/tokens.js';
import type { Inventory } from './inventory.js';
import { withWordNet } from './linked.js';
import { checkSenseCount } from './targets-file.js';
import { Thesaurus } from './thesaurus.js';

const LETTER_OF_POS = { NOUN: 'n', VERB: 'v', ADJ: 'a', ADV: 'r' };

export interface DictionarySense {
  word: string;
  id: string;
  pos?: Pos;
  gloss: string;
  examples: string[];
  /** Words, as a dictionary does not say which of their senses it means. */
  synonyms: string[];
  hypernyms?: string[];
  wordnetId?: string;
}

/** How an id begins where the dictionary gives none: `bank.n`. */
export function idStem(word: string, pos: Pos | undefined): string {
  const name = word.replaceAll(' ', '_');
  return pos ? `${name}.${LETTER_OF_POS[pos]}` : name;
}

export function oneLine(text = ''): string {
  return text.normalize().replace(/\s+/g, ' ').trim();
}

/** Gives 1 the first time that it is called with a name in any letter case, then 2, and so on. */
export function counter(): (name: string) => number {
  const counts = new Map<string, number>();
  return (name) => {
    const key = fold(name);
    const count = (counts.get(key) ?? 0) + 1;
    counts.set(key, count);
    return count;
  };
}

/** Builds an inventory whose words share no senses. Ids may repeat, so each sense has a synset of its own: `bank#2`. */
export class Dictionary {
  private readonly numberOf = counter();

  private constructor(
    private readonly path: string,
    private readonly thesaurus: Thesaurus,
  ) {}

  static async empty(path: string, name: string, language: string): Promise<Dictionary> {
    return new Dictionary(path, await Thesaurus.empty(name, language));
  }

  addSense(sense: DictionarySense, line: number): void {
    const { thesaurus } = this;
    const { word, pos = 'NOUN', wordnetId } = sense;
    const name = fold(idStem(word, undefined));
    const synset = thesaurus.addSynset(`${name}#${this.numberOf(name)}`, pos, sense.gloss);
    synset.isUnnamed = true;
    synset.examples = sense.examples;
    if (!sense.pos) synset.isPosUnknown = true;
    if (wordnetId) synset.wordnetId = wordnetId;
    const count = thesaurus.addSense(sense.id, word, synset.id);
    checkSenseCount(word, count, `${this.path}:${line}`);
    synset.lemmas = synset.lemmas.concat(sense.synonyms);
    for (const hypernym of sense.hypernyms ?? []) {
      // It stands for the word in whichever sense, and so is no sense of it.
      const id = `${fold(idStem(hypernym, pos))}#any`;
      if (!thesaurus.synset(id)) thesaurus.addSynset(id, pos).lemmas.push(hypernym);
      thesaurus.addLink(synset.id, 'hypernym', id);
    }
  }

  addForms(word: string, forms: readonly string[]): void {
    this.thesaurus.addForms(word, forms);
  }

  async finish(watch: Watch): Promise<Inventory> {
    return withWordNet(await this.thesaurus.finish(watch), watch);
  }
}
