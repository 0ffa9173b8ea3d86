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

/** An inventory held in memory. A reader adds synsets, then their senses and links, and then finishes it. */
export class Thesaurus implements Inventory {
  private readonly synsets = new Map<string, Synset>();
  private readonly sensesByKey = new Map<string, Sense[]>();
  /** Each word's key with each of its synsets, until it is finished. */
  private readonly pairs = new Set<string>();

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
    return [...(this.sensesByKey.get(this.keyOf(lemma)) ?? [])];
  }

  synset(id: string): Synset | undefined {
    return this.synsets.get(id.toLowerCase());
  }

  *lemmas(): Generator<string> {
    for (const [key, [sense]] of this.sensesByKey)
      yield this.synset(sense!.synset)!.lemmas.find((lemma) => this.keyOf(lemma) === key)!;
  }

  synsetIds(): string[] {
    return [...this.synsets.values()].map(({ id }) => id);
  }

  addSynset(id: string, pos: Pos, gloss = ''): Synset {
    const links = { hypernyms: [], hyponyms: [], related: [] };
    const synset = { id, pos, lemmas: [], gloss, examples: [], ...links };
    this.synsets.set(id.toLowerCase(), synset);
    return synset;
  }

  /** A word's senses keep the order that they are added in. */
  addSense(id: string, lemma: string, synsetId: string): void {
    const synset = this.synset(synsetId);
    const key = this.keyOf(lemma);
    if (!synset || !key) return;
    synset.lemmas.push(lemma.replaceAll('_', ' '));
    // Two spellings of a word in one synset are one sense, or the word would look ambiguous.
    const pair = `${key}\n${synset.id}`;
    if (this.pairs.has(pair)) return;
    this.pairs.add(pair);
    getOrCreate(this.sensesByKey, key, () => []).push({ id, synset: synset.id, pos: synset.pos });
  }

  /** `to` is the `relation` of `from`. Files may list only one direction of the hierarchy, so each link gives both. */
  addLink(from: string, relation: string, to: string): void {
    if (from === to || OPPOSITE.test(relation)) return;
    if (UPWARD.test(relation)) this.addHypernym(from, to);
    else if (DOWNWARD.test(relation)) this.addHypernym(to, from);
    else this.synset(from)?.related.push(to);
  }

  async finish(watch: Watch): Promise<this> {
    this.pairs.clear();
    await forEachPaced(this.synsets.values(), dropRepeats, watch);
    return this;
  }

  private keyOf(lemma: string): string {
    return keyOf(this.segmenter, lemma.replaceAll('_', ' '));
  }

  private addHypernym(below: string, above: string): void {
    this.synset(below)?.hypernyms.push(above);
    this.synset(above)?.hyponyms.push(below);
  }
}

function dropRepeats(synset: Synset): void {
  for (const list of ['lemmas', 'hypernyms', 'hyponyms', 'related'] as const) {
    synset[list] = unique(synset[list]);
  }
}
