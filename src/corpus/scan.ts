import { pace, turnIsSpent } from '../base/pacing.js';
import type { Segmenter } from '../text/analyser.js';
import { Matcher, type Trie } from '../text/matcher.js';

export const SENTENCE_END = -1;
export const DOCUMENT_END = -2;

/** Plain data, as a worker thread is sent it. */
export interface ScanSettings {
  language: string;
  /** Each counts as one term, under its value. */
  phrases?: Trie<string>;
  /** Words whose sentences are to be pointed out. */
  sought?: Trie<unknown>;
  keepsPunctuation?: boolean;
}

/** A document, or some sentences of a long one. */
export interface Excerpt {
  text: string;
  endsDocument: boolean;
}

/** A batch of documents, split up. It names each term once, so merging batches is little work. */
export interface Scan {
  /** An empty one closes each document. */
  sentences: string[];
  /** The tokens' keys and the phrases' values, in the order in which they first occur. */
  terms: string[];
  phrasePlaces: Set<number>;
  /** The text, as places in `terms`. Each entry of `sentences` ends in SENTENCE_END or DOCUMENT_END. */
  places: Int32Array;
  /** The places in `sentences` of those that hold a word sought. */
  matched: Set<number>;
}

export async function scan(
  batch: readonly Excerpt[],
  segmenter: Segmenter,
  settings: ScanSettings,
  signal?: AbortSignal,
): Promise<Scan> {
  const phrases = settings.phrases && new Matcher(segmenter, settings.phrases);
  const sought = settings.sought && new Matcher(segmenter, settings.sought);
  const sentences: string[] = [];
  const terms: string[] = [];
  const places: number[] = [];
  const matched = new Set<number>();
  const placesOfKeys = new Map<string, number>();
  const placesOfPhrases = new Map<string, number>();
  const add = (term: string, known: Map<string, number>): void => {
    let place = known.get(term);
    if (place === undefined) {
      place = terms.push(term) - 1;
      known.set(term, place);
    }
    places.push(place);
  };
  const addSentence = (sentence: string): void => {
    const tokens = segmenter.tokens(sentence);
    const found = phrases?.find(tokens) ?? [];
    for (let i = 0, next = 0; i < tokens.length; ) {
      const phrase = found[next]?.firstToken === i ? found[next++] : undefined;
      const { key, isWord } = tokens[i]!;
      if (phrase) add(phrase.values[0]!, placesOfPhrases);
      else if (isWord || settings.keepsPunctuation) add(key, placesOfKeys);
      i = phrase?.endToken ?? i + 1;
    }
    if (sought?.find(tokens).length) matched.add(sentences.length);
    places.push(SENTENCE_END);
    sentences.push(sentence);
  };

  for (const { text, endsDocument } of batch) {
    for (const { start, end } of segmenter.sentences(text)) {
      addSentence(text.slice(start, end));
      if (turnIsSpent()) await pace(signal);
    }
    if (!endsDocument) continue;
    places.push(DOCUMENT_END);
    sentences.push('');
  }
  const phrasePlaces = new Set(placesOfPhrases.values());
  return { sentences, terms, phrasePlaces, places: new Int32Array(places), matched };
}
