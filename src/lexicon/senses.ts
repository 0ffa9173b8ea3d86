import { range, sum } from '../base/collections.js';
import { normalised } from '../base/probabilities.js';
import type { SensePos } from './entries.js';
import { CLASS_COLUMNS, type OpenTables, readRecord, type SenseRecord } from './tables.js';

/** A use whose background share is above this fits no listed sense. */
export const NULL_ABOVE = 0.5;

const CACHED_CLASSES = 2 ** 14;

/** One sense of one word. */
export interface SenseClass {
  /** What a list of candidates holds. */
  number: number;
  /** Null for a background sense: a use that fits none of the listed ones. */
  id: string | null;
  pos: SensePos;
  synset?: string;
  lemma: string;
  /** Senses of one lemma share this number. */
  word: number;
  /** Its row of the network's head. Synonyms may share one. */
  row: number;
  prior: number;
  /** Its place among the word's senses of that part of speech, from 1, and how often it was seen. */
  rank: number;
  count: number;
  isCommonWord: boolean;
}

/** What a search index can expand a sense with. */
export interface SenseDetails {
  gloss: string;
  synonyms: string[];
  hypernyms: string[];
  supersense?: string;
}

/** A model's senses, numbered as classes. */
export class SenseClasses {
  readonly classCount: number;
  readonly wordCount: number;
  readonly rowCount: number = 0;
  /** A class has one place here, which it shares with others. */
  private readonly cache = new Array<SenseClass>(CACHED_CLASSES);

  constructor(protected readonly tables: OpenTables) {
    this.classCount = tables.classes.length / CLASS_COLUMNS;
    this.wordCount = tables.firstClasses.length - 1;
    for (let i = 0; i < this.classCount; i++)
      this.rowCount = Math.max(this.rowCount, this.rowOf(i) + 1);
  }

  classAt(number: number): SenseClass {
    const cached = this.cache[number % CACHED_CLASSES];
    if (cached?.number === number) return cached;
    const [id, pos, synset, lemma, word, prior, rank, count, isCommon] = this.recordOf(number);
    const sense = {
      number,
      id,
      pos,
      synset: synset ?? undefined,
      lemma,
      word,
      row: this.rowOf(number),
      prior,
      rank,
      count,
      isCommonWord: isCommon === 1,
    };
    this.cache[number % CACHED_CLASSES] = sense;
    return sense;
  }

  classesOf(word: number): number[] {
    const { firstClasses } = this.tables;
    return range(firstClasses[word + 1]! - firstClasses[word]!, firstClasses[word]);
  }

  lemmaOf(word: number): string {
    return this.classAt(this.tables.firstClasses[word]!).lemma;
  }

  rowOf(senseClass: number): number {
    return this.tables.classes[CLASS_COLUMNS * senseClass + 1]!;
  }

  isListed(senseClass: number): boolean {
    return this.tables.classes[CLASS_COLUMNS * senseClass + 2] === 1;
  }

  details(senseClass: number): SenseDetails {
    const [synonymsAt, restAt] = this.recordOf(senseClass).slice(-2) as [number, number];
    const [gloss, hypernyms, supersense] = readRecord<[string, string[], string | null]>(
      this.tables,
      restAt,
    );
    const details = { gloss, synonyms: readRecord<string[]>(this.tables, synonymsAt), hypernyms };
    return supersense ? Object.assign(details, { supersense }) : details;
  }

  /** Whether the background among some candidates says that what was found is no word or phrase at all. */
  mayBeNoWord(candidates: readonly number[]): boolean {
    return candidates.at(-1)! < this.tables.firstClasses[0]!;
  }

  /** The same probabilities, given that the sense is a listed one. */
  amongListed(candidates: readonly number[], probabilities: readonly number[]): number[] {
    return normalised(
      probabilities.map((probability, i) => (this.isListed(candidates[i]!) ? probability : 0)),
    );
  }

  /** The probability that the use fits no listed sense. */
  backgroundShare(candidates: readonly number[], probabilities: readonly number[]): number {
    return sum(probabilities.filter((_, i) => !this.isListed(candidates[i]!)));
  }

  private recordOf(senseClass: number): SenseRecord {
    return readRecord(this.tables, this.tables.classes[CLASS_COLUMNS * senseClass]!);
  }
}
