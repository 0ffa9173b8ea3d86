import { getOrCreate, unique } from '../base/collections.js';
import { forEachPaced } from '../base/pacing.js';
import type { Watch } from '../base/watch.js';
import { keyOf, type Segmenter } from '../text/analyser.js';
import { loadLanguage } from '../text/languages.js';
import type { Inventory, Sense, Synset } from './inventory.js';

export type Concept = Pick<Synset, 'id' | 'pos' | 'gloss' | 'examples'>;

/** A word as a name of one synset. */
export interface Entry {
  id: string;
  lemma: string;
  synset: string;
}

/** `to` is the `relation` of `from`: its hypernym, for example. */
export interface Link {
  from: string;
  relation: string;
  to: string;
}

/** What a reader finds in a thesaurus's files. A word's senses keep the order of `entries`. */
export interface Contents {
  name: string;
  version: string;
  language: string;
  concepts: Concept[];
  entries: Entry[];
  links: Link[];
}

const UPWARD = /^(?:instance[ _])?hypernym$/;
const DOWNWARD = /^(?:instance[ _])?hyponym$/;
const OPPOSITE = /^anto(?:nym$|_)/;

export function isHierarchical({ relation }: Link): boolean {
  return UPWARD.test(relation) || DOWNWARD.test(relation);
}

/** An inventory held in memory. */
export class Thesaurus implements Inventory {
  private readonly synsets = new Map<string, Synset>();
  private readonly sensesByKey = new Map<string, Sense[]>();

  private constructor(
    readonly name: string,
    readonly version: string,
    readonly language: string,
    private readonly segmenter: Segmenter,
  ) {}

  static async build(contents: Contents, watch: Watch): Promise<Thesaurus> {
    const { name, version, language, concepts, entries, links } = contents;
    const { segmenter } = await loadLanguage(language);
    const thesaurus = new Thesaurus(name, version, language, segmenter);
    await forEachPaced(concepts, (concept) => thesaurus.addConcept(concept), watch);
    const added = new Set<string>();
    await forEachPaced(entries, (entry) => thesaurus.addEntry(entry, added), watch);
    await forEachPaced(links, (link) => thesaurus.addLink(link), watch);
    await forEachPaced(thesaurus.synsets.values(), dropRepeats, watch);
    return thesaurus;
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

  private keyOf(lemma: string): string {
    return keyOf(this.segmenter, lemma.replaceAll('_', ' '));
  }

  private addConcept({ id, pos, gloss, examples }: Concept): void {
    const synset = {
      id,
      pos,
      lemmas: [],
      gloss,
      examples,
      hypernyms: [],
      hyponyms: [],
      related: [],
    };
    this.synsets.set(id.toLowerCase(), synset);
  }

  private addEntry({ id, lemma, synset: synsetId }: Entry, added: Set<string>): void {
    const synset = this.synset(synsetId);
    const key = this.keyOf(lemma);
    if (!synset || !key) return;
    synset.lemmas.push(lemma.replaceAll('_', ' '));
    // Two spellings of a word in one synset are one sense, or the word would look ambiguous.
    const pair = `${key}\n${synset.id}`;
    if (added.has(pair)) return;
    added.add(pair);
    getOrCreate(this.sensesByKey, key, () => []).push({ id, synset: synset.id, pos: synset.pos });
  }

  /** Files may list only one direction of the hierarchy, so each link gives both. */
  private addLink({ from, relation, to }: Link): void {
    if (from === to || OPPOSITE.test(relation)) return;
    if (UPWARD.test(relation)) this.addHypernym(from, to);
    else if (DOWNWARD.test(relation)) this.addHypernym(to, from);
    else this.synset(from)?.related.push(to);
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
