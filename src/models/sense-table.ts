import { groupBy, range, sum, unique } from '../base/collections.js';
import { normalised } from '../base/probabilities.js';
import { keyOf, normalisePos, type Pos, type Segmenter, type Token } from '../text/analyser.js';
import { type Match, Matcher } from '../text/matcher.js';
import { fold } from '../text/tokens.js';
import type { SenseEntry, WordEntry } from './manifest.js';

/** A use whose background share is above this fits no listed sense. */
export const NULL_ABOVE = 0.5;

/** A row of a network's head: one sense of one word. */
export interface SenseClass extends SenseEntry {
  word: number;
  lemma: string;
}

/** One thing that a spelling can be. */
export interface Reading {
  word: number;
  pos?: Pos;
}

/** A model's words and senses: numbers them as classes, and finds the words in text. */
export class SenseTable {
  readonly classes: SenseClass[];
  private readonly classesByWord: number[][] = [];
  private readonly wordsByKey: Map<string, number[]>;
  private readonly matcher: Matcher<Reading>;

  constructor(
    readonly words: readonly WordEntry[],
    readonly segmenter: Segmenter,
  ) {
    this.classes = [];
    this.matcher = new Matcher(segmenter);
    for (const [word, { lemma, senses, forms, caseSensitive }] of words.entries()) {
      this.classesByWord.push(range(senses.length, this.classes.length));
      for (const sense of senses) this.classes.push({ ...sense, word, lemma });
      for (const [pos, spellings] of Object.entries(forms)) {
        const reading = { word, pos: pos as Pos };
        for (const spelling of spellings) this.matcher.add(spelling, reading, caseSensitive);
      }
    }
    this.wordsByKey = groupBy(words.keys(), (word) => keyOf(segmenter, words[word]!.lemma));
  }

  classesOf(word: number): readonly number[] {
    return this.classesByWord[word]!;
  }

  isListed(senseClass: number): boolean {
    return this.classes[senseClass]!.id !== null;
  }

  find(
    sentence: string,
    tokens: readonly Token[] = this.segmenter.tokens(sentence),
  ): Match<Reading>[] {
    return this.matcher.find(sentence, tokens);
  }

  /** The listed senses that the readings allow, and their words' background senses. */
  candidatesOf(readings: readonly Reading[]): number[] {
    const allowed = ({ word, pos }: Reading): number[] =>
      this.classesOf(word).filter((i) => !pos || !this.isListed(i) || this.classes[i]!.pos === pos);
    return unique(readings.flatMap(allowed));
  }

  /** The candidates of a span that someone else found. None if the model does not know the word. */
  candidatesOfSpan(surface: string, lemma?: string | null, pos?: string | null): number[] {
    const name = (lemma?.replaceAll('_', ' ') || surface).slice(0, 1000);
    const words = lemma ? this.wordsByKey.get(keyOf(this.segmenter, name)) : undefined;
    const readings = words?.map((word) => ({ word })) ?? this.matcher.lookUp(name);
    const wantedPos = pos && normalisePos(pos);
    const candidates = this.candidatesOf(readings).filter(
      (i) => !wantedPos || !this.isListed(i) || this.classes[i]!.pos === wantedPos,
    );
    return candidates.some((i) => this.isListed(i)) ? candidates : [];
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

  /** Multiplies by each class's prior. */
  withPriors(candidates: readonly number[], probabilities: readonly number[]): number[] {
    return normalised(
      probabilities.map((probability, i) => probability * this.classes[candidates[i]!]!.prior),
    );
  }
}

/** The place of the listed sense that a label names: by its id, in any letter case, or its synset. */
export function senseNamed(label: string, senses: readonly SenseEntry[]): number {
  const exact = senses.findIndex(({ id }) => id === label);
  if (exact >= 0) return exact;
  const key = fold(label.trim());
  return senses.findIndex(
    ({ id, synset = '' }) => id !== null && [fold(id), fold(synset)].includes(key),
  );
}
