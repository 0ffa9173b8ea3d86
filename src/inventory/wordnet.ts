import { readFile } from 'node:fs/promises';
import { groupBy, unique } from '../base/collections.js';
import { onFile } from '../base/errors.js';
import { unzipped } from '../base/gunzip.js';
import { lexiconPath } from '../base/paths.js';
import type { Pos } from '../text/analyser.js';
import { fold } from '../text/tokens.js';
import { type Inventory, type Sense, type Synset, synsetsOf } from './inventory.js';
import { POS_OF_LETTER } from './sense-ids.js';
import { SortedTable } from './sorted-table.js';

/** The Interlingual Index numbers WordNet 3.0's synsets by offset, with the parts of speech in this order. */
const ILI_ORDER = ['ADJ', 'ADV', 'VERB', 'NOUN'] as const;

/** Princeton WordNet 3.0, from the tables that scripts/compile-wordnet.mjs writes. */
export class WordNet implements Inventory {
  readonly name = 'WordNet';
  readonly version = '3.0';
  readonly language = 'en';
  private idsByIli?: string[];

  constructor(
    private readonly senseTable: SortedTable,
    private readonly synsetTable: SortedTable,
  ) {}

  senses(lemma: string): Sense[] {
    const rows = this.senseTable.rowsWith(fold(lemma).trim().replace(/\s+/g, '_'));
    return rows.map(([key, position, synset = '', count]) => {
      return { id: `${key}%${position}`, synset, pos: posOf(synset), count: Number(count) };
    });
  }

  lemmas(): string[] {
    return unique(this.senseTable.keys()).map((key) => key.replaceAll('_', ' '));
  }

  synsetIds(): string[] {
    return this.synsetTable.keys();
  }

  /** A synset's id as WordNet writes it, if there is such a synset. */
  knownId(givenId: string): string | undefined {
    const id = ownSpelling(givenId);
    return this.synsetTable.has(id) ? id : undefined;
  }

  /** The synset with an interlingual index, such as `i46360`. Later concepts have none. */
  idOfIli(ili: string): string | undefined {
    if (!/^i\d+$/.test(ili)) return undefined;
    if (!this.idsByIli) {
      const byPos = groupBy(this.synsetIds(), posOf);
      this.idsByIli = ILI_ORDER.flatMap((pos) => byPos.get(pos)!);
    }
    return this.idsByIli[Number(ili.slice(1)) - 1];
  }

  namesWith(word: string): string[] {
    const capitalised = word.charAt(0).toUpperCase() + word.slice(1);
    const ids = [`_${capitalised}`, `${capitalised}_`].flatMap((text) =>
      this.synsetTable.keysOfLinesWith(text),
    );
    const lemmas = synsetsOf(this, unique(ids)).flatMap((synset) => synset.lemmas);
    return unique(lemmas).filter(
      (lemma) => lemma !== capitalised && lemma.split(' ').includes(capitalised),
    );
  }

  synset(givenId: string): Synset | undefined {
    const id = ownSpelling(givenId);
    const [row] = this.synsetTable.rowsWith(id);
    if (!row) return undefined;
    const [, supersense, lemmas, hypernyms, hyponyms, related, gloss = '', ...examples] = row;
    return {
      id,
      pos: posOf(id),
      lemmas: list(lemmas).map((lemma) => lemma.replaceAll('_', ' ')),
      gloss,
      examples,
      hypernyms: list(hypernyms),
      hyponyms: list(hyponyms),
      related: list(related),
      supersense,
      wordnetId: id,
    };
  }
}

function ownSpelling(id: string): string {
  return id.toLowerCase().replace(/-s$/, '-a'); // satellites are adjectives
}

function list(field: string | undefined): string[] {
  return field ? field.split(' ') : [];
}

export function posOf(synset: string): Pos {
  return POS_OF_LETTER.get(synset.at(-1)!)!;
}

async function readTable(name: string): Promise<SortedTable> {
  const path = lexiconPath(`${name}.gz`);
  return new SortedTable(await onFile(path, readFile(path).then(unzipped)));
}

// Every inventory that links to it shares one copy, for as long as any is in use.
let shared: WeakRef<WordNet> | undefined;

export async function loadWordNet(): Promise<WordNet> {
  const wordnet =
    shared?.deref() ??
    new WordNet(await readTable('wordnet-senses.tsv'), await readTable('wordnet-synsets.tsv'));
  shared = new WeakRef(wordnet);
  return wordnet;
}
