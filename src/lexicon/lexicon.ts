import { sum } from '../base/collections.js';
import { normalised } from '../base/probabilities.js';
import type { Pos, Range, Segmenter, Token } from '../text/analyser.js';

/** A use whose background share is above this fits no listed sense. */
export const NULL_ABOVE = 0.5;

/** One sense of one word. Candidates hold its number, which `Lexicon.classAt` takes. */
export interface SenseClass {
  /** Null for a background sense: a use that fits none of the listed ones. */
  id: string | null;
  pos: Pos;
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
}

/** What a search index can expand a sense with. */
export interface SenseDetails {
  gloss: string;
  synonyms: string[];
  hypernyms: string[];
  supersense?: string;
}

/** A stretch of text that may be a use of a known word or phrase. */
export interface Found extends Range {
  candidates: readonly number[];
}

/** A model's words and senses: numbers them as classes, and finds the words in text. */
export abstract class Lexicon {
  abstract readonly classCount: number;
  abstract readonly rowCount: number;
  /**
   * True where the lexicon proposes every word and phrase that it can, overlaps too, and leaves it
   * to the network to turn them down. One that is turned down is no use of a word at all.
   */
  abstract readonly proposes: boolean;

  constructor(readonly segmenter: Segmenter) {}

  /** In the order of the text, and the longer first of two that start together. */
  abstract found(text: string, tokens: readonly Token[]): Found[];
  /** The candidates of a span that someone else found. None if the model does not know the word. */
  abstract candidatesOfSpan(surface: string, lemma?: string | null, pos?: string | null): number[];
  abstract classAt(senseClass: number): SenseClass;
  abstract classesOf(word: number): readonly number[];
  /** The lemma is folded. */
  abstract classesOfLemma(lemma: string): readonly number[];
  protected abstract describe(senseClass: number): SenseDetails;

  /** A copy, which the caller may change. */
  details(senseClass: number): SenseDetails {
    const { gloss, synonyms, hypernyms, supersense } = this.describe(senseClass);
    const details = { gloss, synonyms: [...synonyms], hypernyms: [...hypernyms] };
    return supersense ? Object.assign(details, { supersense }) : details;
  }

  // Tagging asks these two about every candidate, so a lexicon may have a quicker way.
  rowOf(senseClass: number): number {
    return this.classAt(senseClass).row;
  }

  isListed(senseClass: number): boolean {
    return this.classAt(senseClass).id !== null;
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
      probabilities.map((probability, i) => probability * this.classAt(candidates[i]!).prior),
    );
  }
}
