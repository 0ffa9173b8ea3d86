import { readFile } from 'node:fs/promises';
import { unique } from '../base/collections.js';
import { onFile } from '../base/errors.js';
import { lexiconPath } from '../base/paths.js';
import type { Pos } from '../text/analyser.js';
import { fold } from '../text/tokens.js';
import { type Inventory, type Sense, type Synset, synsetsOf } from './inventory.js';
import { SortedTable } from './sorted-table.js';

const POS_OF_LETTER: Record<string, Pos> = { n: 'NOUN', v: 'VERB', a: 'ADJ', r: 'ADV' };

/** Princeton WordNet 3.0, from the tables that scripts/compile-wordnet.mjs writes. */
export class WordNet implements Inventory {
  readonly name = 'WordNet';
  readonly version = '3.0';
  readonly language = 'en';

  constructor(
    private readonly senseTable: SortedTable,
    private readonly synsetTable: SortedTable,
  ) {}

  /** `place` is that of the synset among `synsetIds`. */
  senses(lemma: string): (Required<Sense> & { place: number })[] {
    const key = fold(lemma).trim().replace(/\s+/g, '_');
    return list(this.senseTable.get(key)).map((entry) => {
      const [position, synset, count, place] = entry.split('=') as [string, string, string, string];
      return {
        id: `${key}%${position}`,
        synset,
        pos: posOf(synset),
        count: Number(count),
        place: Number(place),
      };
    });
  }

  /** The lemmas that go on after this word with a space or a punctuation mark. */
  phrasesFrom(word: string): string[] {
    // Those marks all sort before the letters.
    return this.senseTable
      .keysBetween(`${word}'`, `${word}a`)
      .map((key) => key.replaceAll('_', ' '));
  }

  get synsetCount(): number {
    return this.synsetTable.lineCount;
  }

  /** In ASCII order. */
  synsetIds(): string[] {
    return this.synsetTable.keysBetween('', '~');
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
    const id = givenId.toLowerCase().replace(/-s$/, '-a'); // satellites are adjectives
    const fields = this.synsetTable.get(id)?.split('\t');
    if (!fields) return undefined;
    const [supersense, lemmas, hypernyms, hyponyms, related, gloss = '', ...examples] = fields;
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
    };
  }
}

function list(field: string | undefined): string[] {
  return field ? field.split(' ') : [];
}

function posOf(synset: string): Pos {
  return POS_OF_LETTER[synset.at(-1)!]!;
}

async function readTable(name: string): Promise<SortedTable> {
  const path = lexiconPath(name);
  return new SortedTable(await onFile(path, readFile(path)));
}

export async function loadWordNet(): Promise<WordNet> {
  return new WordNet(await readTable('wordnet-senses.tsv'), await readTable('wordnet-synsets.tsv'));
}
