// A lexicon's contents in four flat arrays. V8 lets a heap grow to several times what is live, and
// these lie outside it. They are searched where they lie, so opening them parses nothing. A model of
// a whole inventory stores them, so their layout is part of its format.
import { getOrCreate } from '../base/collections.js';
import { FlatTrie } from '../base/flat-trie.js';
import { pace, turnIsSpent } from '../base/pacing.js';
import { keyOf, type Segmenter, type Token } from '../text/analyser.js';
import type { SenseEntry, SensePos, WordEntry } from './entries.js';
import { type Lines, linesIn } from './paged-records.js';

export interface Tables<Records = Buffer> {
  /** Lines of JSON. The other tables point at them by their byte offsets. */
  records: Records;
  /** For each class: its SenseRecord, its row of the head, and 1 if it is a listed sense. */
  classes: Int32Array;
  /** Where each word's classes start, and then where the last word's end. */
  firstClasses: Int32Array;
  /** A FlatTrie from the key of each word or phrase to its KeyRecord. */
  trie: Int32Array;
}

export const CLASS_COLUMNS = 3;

export type SenseRecord = [
  id: string | null,
  pos: SensePos,
  synset: string | null,
  lemma: string,
  word: number,
  prior: number,
  rank: number,
  count: number,
  isCommonWord: number,
  // These two are records of their own, as many senses share them.
  synonyms: number,
  glossHypernymsAndSupersense: number,
];

/** One way to write a word. `exact` has its tokens as they must be written, where case matters. */
export type Spelling = [word: number, pos: SensePos, exact?: string[]];
export type KeyRecord = [wordsWithThisLemma: number[], spellings: Spelling[]];

/** Some tokens as they are written, letter case and all. */
export function exactSpelling(text: string, tokens: readonly Token[]): string[] {
  return tokens.map(({ start, end }) =>
    text.slice(start, end).normalize('NFKC').replace(/[‘’ʼ]/g, "'"),
  );
}

/** Tables that are ready to be searched. */
export type OpenTables = Tables<Lines>;

export function openTables(tables: Tables): OpenTables {
  return { ...tables, records: linesIn(tables.records) };
}

export function readRecord<T>({ records }: OpenTables, offset: number): T {
  return JSON.parse(records.lineAt(offset));
}

/** Without the last words, if their rows are `rows` or more. */
export function withRowsBelow(tables: OpenTables, rows: number): OpenTables {
  const { classes, firstClasses } = tables;
  let words = firstClasses.length - 1;
  while (classes[CLASS_COLUMNS * firstClasses[words - 1]! + 1]! >= rows) words--;
  return {
    ...tables,
    classes: classes.subarray(0, CLASS_COLUMNS * firstClasses[words]!),
    firstClasses: firstClasses.subarray(0, words + 1),
  };
}

/** The `shared` classes come first, and belong to no word. */
export async function compileTables(
  words: Iterable<WordEntry>,
  segmenter: Segmenter,
  shared: readonly SenseEntry[] = [],
): Promise<Tables> {
  const records = new RecordWriter();
  const classes: number[] = [];
  const addClasses = (senses: readonly SenseEntry[], lemma: string, word: number): number => {
    const ranks = new Map<SensePos, number>();
    for (const { id, pos, synset = null, prior, count = 0, row, ...sense } of senses) {
      if (id !== null) ranks.set(pos, (ranks.get(pos) ?? 0) + 1);
      const rank = id === null ? 1 : ranks.get(pos)!;
      const record: SenseRecord = [
        ...([id, pos, synset, lemma, word, prior, rank, count] as const),
        Number(sense.isCommonWord ?? false),
        records.addOnce(sense.synonyms),
        records.addOnce([sense.gloss, sense.hypernyms, sense.supersense]),
      ];
      classes.push(records.add(record), row ?? classes.length / CLASS_COLUMNS, Number(id !== null));
    }
    return classes.length / CLASS_COLUMNS;
  };

  const keys = new Map<string, KeyRecord>();
  const recordOf = (text: string): KeyRecord =>
    getOrCreate(keys, keyOf(segmenter, text), (): KeyRecord => [[], []]);
  const firstClasses = [addClasses(shared, '', -1)];
  for (const { lemma, senses, forms, caseSensitive } of words) {
    const word = firstClasses.length - 1;
    firstClasses.push(addClasses(senses, lemma, word));
    recordOf(lemma)[0].push(word);
    for (const [pos, texts] of Object.entries(forms) as [SensePos, string[]][]) {
      for (const text of texts) {
        const exact = caseSensitive && exactSpelling(text, segmenter.tokens(text));
        recordOf(text)[1].push(exact ? [word, pos, exact] : [word, pos]);
      }
    }
    if (turnIsSpent()) await pace();
  }

  const trie = FlatTrie.withRoomFor(FlatTrie.nodesOf(keys.keys()));
  for (const [key, record] of keys) {
    trie.set(key, records.add(record));
    if (turnIsSpent()) await pace();
  }
  return {
    records: records.bytes(),
    classes: Int32Array.from(classes),
    firstClasses: Int32Array.from(firstClasses),
    trie: trie.slots,
  };
}

class RecordWriter {
  private readonly lines: string[] = [];
  private readonly offsets = new Map<string, number>();
  private length = 0;

  add(value: unknown): number {
    const line = `${JSON.stringify(value)}\n`;
    const offset = this.length;
    this.lines.push(line);
    this.length += Buffer.byteLength(line);
    return offset;
  }

  addOnce(value: unknown): number {
    return getOrCreate(this.offsets, JSON.stringify(value), () => this.add(value));
  }

  bytes(): Buffer {
    return Buffer.from(this.lines.join(''));
  }
}
