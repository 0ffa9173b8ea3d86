import { readFile } from 'node:fs/promises';
import { range, unique } from '../base/collections.js';
import { onFile } from '../base/errors.js';
import { lexiconPath } from '../base/paths.js';
import type { Pos } from '../text/analyser.js';
import { fold } from '../text/tokens.js';
import { type Inventory, type Sense, type Synset, synsetsOf } from './inventory.js';
import { SortedTable } from './sorted-table.js';

const POS_OF_LETTER: Record<string, Pos> = { n: 'NOUN', v: 'VERB', a: 'ADJ', r: 'ADV' };

export interface NumberedSense extends Required<Sense> {
  /** Among the lemma's senses of that part of speech, from 1. */
  rank: number;
  /** That of its synset among `synsetIds`. */
  place: number;
  /** The number of the lemma's first sense. */
  first: number;
}

/** Princeton WordNet 3.0, from the tables that scripts/compile-wordnet.mjs writes. */
export class WordNet implements Inventory {
  readonly name = 'WordNet';
  readonly version = '3.0';
  readonly language = 'en';

  constructor(
    private readonly senseTable: SortedTable,
    private readonly synsetTable: SortedTable,
  ) {}

  senses(lemma: string): NumberedSense[] {
    return this.senseNumbers(lemma).map((number) => this.sense(number));
  }

  /** Each sense has a number under `senseCount`, and a lemma's numbers follow one another. */
  senseNumbers(lemma: string): number[] {
    return this.senseTable.linesWith(fold(lemma).trim().replace(/\s+/g, '_'));
  }

  sense(number: number): NumberedSense {
    const [key, position, synset = '', place, rank, count, earlier] =
      this.senseTable.fieldsOf(number);
    return {
      id: `${key}%${position}`,
      synset,
      pos: posOf(synset),
      count: Number(count),
      rank: Number(rank),
      place: Number(place),
      first: number - Number(earlier),
    };
  }

  lemmaOf(senseNumber: number): string {
    return this.senseTable.keyOf(senseNumber).replaceAll('_', ' ');
  }

  /** The first sense of each lemma that goes on after this word with a space or a punctuation mark. */
  phrasesFrom(word: string): number[] {
    // Those marks all sort before the letters.
    return this.senseTable
      .linesBetween(`${word}'`, `${word}a`)
      .filter((line) => this.sense(line).first === line);
  }

  get senseCount(): number {
    return this.senseTable.lineCount;
  }

  get synsetCount(): number {
    return this.synsetTable.lineCount;
  }

  /** In ASCII order. */
  synsetIds(): string[] {
    return range(this.synsetCount).map((line) => this.synsetTable.keyOf(line));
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
    const [line] = this.synsetTable.linesWith(id);
    if (line === undefined) return undefined;
    const [, supersense, lemmas, hypernyms, hyponyms, related, gloss = '', ...examples] =
      this.synsetTable.fieldsOf(line);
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
