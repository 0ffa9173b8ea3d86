import { readFile } from 'node:fs/promises';
import { onFile } from '../base/errors.js';
import { lexiconPath } from '../base/paths.js';
import type { Pos } from '../text/analyser.js';
import { fold } from '../text/tokens.js';
import type { Inventory, Sense, Synset } from './inventory.js';
import { SortedTable } from './sorted-table.js';

const POS_OF_LETTER: Record<string, Pos> = { n: 'NOUN', v: 'VERB', a: 'ADJ', r: 'ADV' };

/** Princeton WordNet 3.0, from the tables that scripts/compile-wordnet.mjs writes. */
class WordNet implements Inventory {
  readonly name = 'WordNet';
  readonly version = '3.0';
  readonly language = 'en';

  constructor(
    private readonly senseTable: SortedTable,
    private readonly synsetTable: SortedTable,
  ) {}

  senses(lemma: string): Sense[] {
    const key = fold(lemma).trim().replace(/\s+/g, '_');
    return list(this.senseTable.get(key)).map((entry) => {
      const [position, synset] = entry.split('=') as [string, string];
      return { id: `${key}%${position}`, synset, pos: posOf(synset) };
    });
  }

  synset(givenId: string): Synset | undefined {
    const id = givenId.toLowerCase().replace(/-s$/, '-a'); // satellites are adjectives
    const fields = this.synsetTable.get(id)?.split('\t');
    if (!fields) return undefined;
    const [lemmas, hypernyms, hyponyms, related, gloss = '', ...examples] = fields;
    return {
      id,
      pos: posOf(id),
      lemmas: list(lemmas).map((lemma) => lemma.replaceAll('_', ' ')),
      gloss,
      examples,
      hypernyms: list(hypernyms),
      hyponyms: list(hyponyms),
      related: list(related),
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

export async function loadWordNet(): Promise<Inventory> {
  return new WordNet(await readTable('wordnet-senses.tsv'), await readTable('wordnet-synsets.tsv'));
}
