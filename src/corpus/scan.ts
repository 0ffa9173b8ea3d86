import { pace, turnIsSpent } from '../base/pacing.js';
import type { Segmenter, Token } from '../text/analyser.js';
import { type Match, Matcher, type Trie } from '../text/matcher.js';

export const SENTENCE_END = -1;
export const DOCUMENT_END = -2;

/** Plain data, as a worker thread is sent it. */
export interface ScanSettings<T> {
  language: string;
  /** Each counts as one term, under its value. */
  phrases?: Trie<string>;
  /** Words whose uses are to be pointed out. */
  sought?: Trie<T>;
  keepsPunctuation?: boolean;
}

/** A document, or some sentences of a long one. */
export interface Excerpt {
  text: string;
  endsDocument: boolean;
}

export interface SentenceMatches<T> {
  /** Places in the batch. */
  sentence: number;
  document: number;
  /** Their offsets count from the sentence's start. */
  matches: Match<T>[];
}

/** A batch of documents, split up. It names each term once, so merging batches is little work. */
export interface Scan<T> {
  /** An empty one closes each document. */
  sentences: string[];
  /** The tokens' keys and the phrases' values, in the order in which they first occur. */
  terms: string[];
  phrasePlaces: Set<number>;
  /** The text, as places in `terms`. Each entry of `sentences` ends in SENTENCE_END or DOCUMENT_END. */
  places: Int32Array;
  matched: SentenceMatches<T>[];
  /** How many end in it. */
  documents: number;
}

export async function scan<T>(
  batch: readonly Excerpt[],
  segmenter: Segmenter,
  settings: ScanSettings<T>,
  signal?: AbortSignal,
): Promise<Scan<T>> {
  const phrases = settings.phrases && new Matcher(segmenter, settings.phrases);
  const sought = settings.sought && new Matcher(segmenter, settings.sought);
  const numbering = new Numbering(settings.keepsPunctuation);
  const sentences: string[] = [];
  const matched: SentenceMatches<T>[] = [];
  let document = 0;
  for (const { text, endsDocument } of batch) {
    for (const { start, end } of segmenter.sentences(text)) {
      const sentence = text.slice(start, end);
      const tokens = segmenter.tokens(sentence);
      const matches = sought?.find(sentence, tokens);
      if (matches?.length) matched.push({ sentence: sentences.length, document, matches });
      numbering.addSentence(tokens, phrases?.find(sentence, tokens));
      sentences.push(sentence);
      if (turnIsSpent()) await pace(signal);
    }
    if (!endsDocument) continue;
    document++;
    numbering.places.push(DOCUMENT_END);
    sentences.push('');
  }
  const { terms, placesOfPhrases, places } = numbering;
  return {
    sentences,
    terms,
    phrasePlaces: new Set(placesOfPhrases.values()),
    places: new Int32Array(places),
    matched,
    documents: document,
  };
}

class Numbering {
  readonly terms: string[] = [];
  readonly places: number[] = [];
  readonly placesOfPhrases = new Map<string, number>();
  private readonly placesOfKeys = new Map<string, number>();

  constructor(private readonly keepsPunctuation = false) {}

  addSentence(tokens: readonly Token[], phrases: readonly Match<string>[] = []): void {
    for (let i = 0, next = 0; i < tokens.length; ) {
      const phrase = phrases[next]?.firstToken === i ? phrases[next++] : undefined;
      const { key, isWord } = tokens[i]!;
      if (phrase) this.add(phrase.values[0]!, this.placesOfPhrases);
      else if (isWord || this.keepsPunctuation) this.add(key, this.placesOfKeys);
      i = phrase?.endToken ?? i + 1;
    }
    this.places.push(SENTENCE_END);
  }

  private add(term: string, known: Map<string, number>): void {
    let place = known.get(term);
    if (place === undefined) {
      place = this.terms.push(term) - 1;
      known.set(term, place);
    }
    this.places.push(place);
  }
}
