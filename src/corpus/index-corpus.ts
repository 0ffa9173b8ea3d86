import { pace, turnIsSpent } from '../base/pacing.js';
import type { Surroundings } from '../text/context.js';
import { type Scan, type ScanSettings, SENTENCE_END } from './scan.js';
import { scanCorpus, type Texts } from './scan-corpus.js';
import { Spool } from './spool.js';
import { Vocabulary, WordMap } from './vocabulary.js';

export interface CorpusIndex {
  spool: Spool;
  vocabulary: Vocabulary;
  documents: number;
  words: number;
}

/** A sentence of the corpus that holds some of the words sought. */
export interface Find extends Surroundings {
  sentence: string;
  /** Its document's number. */
  document: number;
}

export interface IndexSettings extends ScanSettings {
  lemmaOf: (key: string) => string;
  folder: string;
  /** Text past this many words is read only for `onFind`. */
  maxWords: number;
  onFind?: (find: Find) => void;
  /** Is told how many words have been indexed so far. */
  onWords?: (words: number) => void;
  threads: number;
  signal?: AbortSignal;
}

/** The one pass over a corpus: splits, lemmatises, counts and spools it. */
export async function indexCorpus(
  documents: Texts,
  { lemmaOf, folder, maxWords, onFind, onWords, threads, signal, ...scanning }: IndexSettings,
): Promise<CorpusIndex> {
  const spool = await Spool.create(folder);
  const index = { spool, vocabulary: new Vocabulary(), documents: 0, words: 0 };
  const idOfKey = new WordMap<number>();
  const idOfWord = (key: string): number | undefined => {
    let id = idOfKey.get(key);
    if (id !== undefined) return id;
    id = index.vocabulary.admit(lemmaOf(key));
    if (id !== undefined) idOfKey.add(key, id);
    return id;
  };

  for await (const scan of scanCorpus(documents, scanning, { threads, signal })) {
    for (const [i, sentence] of scan.sentences.entries()) {
      if (!sentence) index.documents++;
      if (!scan.matched.has(i)) continue;
      const [before, after] = [scan.sentences[i - 1], scan.sentences[i + 1]];
      onFind?.({ sentence, before, after, document: index.documents });
      if (turnIsSpent()) await pace(signal);
    }
    if (index.words >= maxWords) continue;

    const ids: (number | undefined)[] = [];
    for (const [place, term] of scan.terms.entries()) {
      ids.push(scan.phrasePlaces.has(place) ? index.vocabulary.admit(term) : idOfWord(term));
      if (turnIsSpent()) await pace(signal);
    }
    await addTo(index, scan, ids, maxWords);
    onWords?.(index.words);
    if (index.words >= maxWords && !onFind) break;
  }
  return index;
}

/** Counts and spools a scan's terms under their `ids`, up to the sentence that reaches `maxWords`. */
function addTo(
  index: CorpusIndex,
  { sentences, places }: Scan,
  ids: readonly (number | undefined)[],
  maxWords: number,
): Promise<void> {
  const termIds = new Int32Array(places.length);
  let [length, sentenceCount] = [0, 0];
  for (const place of places) {
    // In the spool, a document's end is an empty sentence.
    const id = place < 0 ? SENTENCE_END : ids[place];
    if (id === undefined) continue;
    termIds[length++] = id;
    if (id === SENTENCE_END) {
      sentenceCount++;
      if (index.words >= maxWords) break;
    } else {
      index.vocabulary.counts[id]!++;
      index.words++;
    }
  }
  return index.spool.add(sentences.slice(0, sentenceCount), termIds.subarray(0, length));
}
