import { getOrCreate, unique } from '../base/collections.js';
import { forEachPaced } from '../base/pacing.js';
import type { Watch } from '../base/watch.js';
import { keyOf, type Pos, type Segmenter } from '../text/analyser.js';
import { loadLanguage } from '../text/languages.js';
import type { Inventory, Sense, Synset } from './inventory.js';

const UPWARD = /^(?:instance[ _])?hypernym$/;
const DOWNWARD = /^(?:instance[ _])?hyponym$/;
const OPPOSITE = /^anto(?:nym$|_)/;

export function isHierarchical({ relation }: { relation: string }): boolean {
  return UPWARD.test(relation) || DOWNWARD.test(relation);
}

/** The spellings that a text cannot tell apart. */
interface Word {
  lemma: string;
  senses: Sense[];
  /** With a line break before each, as a language may list millions. */
  forms: string;
}

/** An inventory held in memory. A reader adds synsets, then their senses and links, and then finishes it. */
export class Thesaurus implements Inventory {
  private readonly synsets = new Map<string, Synset>();
  private readonly wordsByKey = new Map<string, Word>();
  /** Spares finding a key again, which takes an analyser in some languages. */
  private readonly wordsBySpelling = new Map<string, Word>();

  private constructor(
    readonly name: string,
    readonly version: string,
    readonly language: string,
    private readonly segmenter: Segmenter,
  ) {}

  static async empty(name: string, language: string, version = ''): Promise<Thesaurus> {
    return new Thesaurus(name, version, language, (await loadLanguage(language)).segmenter);
  }

  senses(lemma: string): Sense[] {
    return [...(this.wordOf(lemma)?.senses ?? [])];
  }

  synset(id: string): Synset | undefined {
    return this.synsets.get(id.toLowerCase());
  }

  *lemmas(): Generator<string> {
    for (const { lemma } of this.wordsByKey.values()) yield lemma;
  }

  formsOf(lemma: string): string[] {
    const forms = this.wordOf(lemma)?.forms.split('\n') ?? [];
    return unique(forms).filter((form) => form && form !== lemma);
  }

  allSynsets(): Iterable<Synset> {
    return this.synsets.values();
  }

  synsetIds(): string[] {
    return [...this.synsets.values()].map(({ id }) => id);
  }

  addSynset(id: string, pos: Pos, gloss = ''): Synset {
    const synset = {
      id,
      pos,
      lemmas: [],
      gloss,
      examples: [],
      hypernyms: [],
      hyponyms: [],
      related: [],
    };
    this.synsets.set(id.toLowerCase(), synset);
    return synset;
  }

  /** A word's senses keep the order that they are added in. Gives how many it has so far. */
  addSense(id: string, written: string, synsetId: string, count?: number): number {
    const synset = this.synset(synsetId);
    const lemma = spelled(written);
    const word = synset && (this.wordsBySpelling.get(lemma) ?? this.addSpelling(lemma));
    if (!word) return 0;
    synset.lemmas.push(lemma);
    const sense = { id, synset: synset.id, pos: synset.pos };
    return word.senses.push(count === undefined ? sense : { ...sense, count });
  }

  /** The word must have a sense by now. */
  addForms(lemma: string, forms: readonly string[]): void {
    const word = forms.length > 0 && this.wordOf(lemma);
    if (word) word.forms += ['', ...unique(forms.map(spelled))].join('\n');
  }

  /** `to` is the `relation` of `from`. Files may list only one direction of the hierarchy, so each link gives both. */
  addLink(from: string, relation: string, to: string): void {
    if (from === to || OPPOSITE.test(relation)) return;
    if (UPWARD.test(relation)) this.addHypernym(from, to);
    else if (DOWNWARD.test(relation)) this.addHypernym(to, from);
    else this.synset(from)?.related.push(to);
  }

  async finish(watch: Watch): Promise<this> {
    await forEachPaced(this.wordsByKey.values(), dropRepeatedSenses, watch);
    await forEachPaced(this.synsets.values(), dropRepeats, watch);
    return this;
  }

  private wordOf(written: string): Word | undefined {
    const lemma = spelled(written);
    return this.wordsBySpelling.get(lemma) ?? this.wordsByKey.get(keyOf(this.segmenter, lemma));
  }

  private addSpelling(lemma: string): Word | undefined {
    const key = keyOf(this.segmenter, lemma);
    if (!key) return undefined;
    const word = getOrCreate(this.wordsByKey, key, () => ({ lemma, senses: [], forms: '' }));
    this.wordsBySpelling.set(lemma, word);
    return word;
  }

  private addHypernym(below: string, above: string): void {
    this.synset(below)?.hypernyms.push(above);
    this.synset(above)?.hyponyms.push(below);
  }
}

/** Words that were copied from web pages bring spaces of no width with them. */
function spelled(lemma: string): string {
  return lemma.replace(/[_\u200b\ufeff]/g, (mark) => (mark === '_' ? ' ' : ''));
}

/** Two spellings of a word in one synset are one sense, or the word would look ambiguous. */
function dropRepeatedSenses(word: Word): void {
  if (word.senses.length < 2) return;
  const seen = new Set<string>();
  word.senses = word.senses.filter(({ synset }) => !seen.has(synset) && seen.add(synset));
}

function dropRepeats(synset: Synset): void {
  for (const list of ['lemmas', 'hypernyms', 'hyponyms', 'related'] as const) {
    if (synset[list].length > 1) synset[list] = unique(synset[list]);
  }
}
