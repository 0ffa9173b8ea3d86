import { z } from '../base/zod.js';

/** The parts of speech that have senses, as Universal Dependencies tags. */
export const PARTS_OF_SPEECH = ['NOUN', 'VERB', 'ADJ', 'ADV'] as const;
export type Pos = (typeof PARTS_OF_SPEECH)[number];

/** A tag in any letter case. Inventories file names under nouns, and auxiliaries under verbs. */
export function normalisePos(tag: string): string {
  const upper = tag.trim().toUpperCase();
  if (upper === 'PROPN') return 'NOUN';
  return upper === 'AUX' ? 'VERB' : upper;
}

export const posSchema = z.string().transform(normalisePos).pipe(z.enum(PARTS_OF_SPEECH));

/** UTF-16 offsets into a text as it was given. */
export interface Range {
  start: number;
  end: number;
}

/** A word in its context: `text.slice(start, end)`. */
export interface Usage extends Range {
  text: string;
}

/** A word or a punctuation mark. Spellings that differ only in case or typography share a `key`. */
export interface Token extends Range {
  key: string;
  isWord: boolean;
}

/** One way to write a lemma. Forms of any two lemmas that play the same role share `inflection`. */
export interface Form {
  text: string;
  inflection: string;
}

/** A lemma that a token may be an inflection of. Without `pos`, it may have any part of speech. */
export interface BaseForm {
  lemma: string;
  pos?: Pos;
}

export type IsLemma = (lemma: string, pos: Pos) => boolean;

/** Finds sentences and tokens. This is all that tagging needs, and it loads no dictionary. */
export interface Segmenter {
  sentences(text: string): Iterable<Range>;
  tokens(text: string, range?: Range): Token[];
}

/** What learning needs to know of a language besides. */
export interface Analyser extends Segmenter {
  isFunctionWord(key: string): boolean;
  /** Whether a word has no sense unless it is written in capitals, as with `us` and `US`. */
  isAlwaysFunctionWord(key: string): boolean;
  /** All that a token may be an inflection of, besides its own key. Not all of them need exist. */
  baseForms(key: string): BaseForm[];
  /** The likeliest lemma of a token, out of context. */
  lemma(key: string, isLemma: IsLemma): string;
  /** The parts of speech that a lemma can have, where the analyser has a dictionary of its own. */
  partsOfSpeech?(lemma: string): Pos[];
  /** Every form of a word or phrase, the lemma first. */
  forms(lemma: string, pos: Pos): Form[];
  /** The keys of a lemma's forms, where the analyser has only a list, with no parts of speech. */
  listedForms?(key: string): string[];
  /**
   * Puts `word` in the usage's place, and mends whatever would give the change away. Given the
   * word's `lemma`, it may take another of its forms, if that fits the context better.
   */
  substitute(usage: Usage, word: string, lemma?: string): Usage;
}

/** The key of a word or phrase: its tokens' keys, joined by spaces. */
export function keyOf(segmenter: Segmenter, phrase: string): string {
  return segmenter
    .tokens(phrase)
    .map((token) => token.key)
    .join(' ');
}
