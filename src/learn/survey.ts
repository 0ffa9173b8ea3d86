import { PolysemeError } from '../base/errors.js';
import { nameOf } from '../base/files.js';
import { pace, turnIsSpent } from '../base/pacing.js';
import { type CorpusIndex, type IndexSettings, indexCorpus } from '../corpus/index-corpus.js';
import { readDocuments } from '../corpus/read.js';
import { lemmaTest } from '../inventory/inventory.js';
import { keyOf, type Pos } from '../text/analyser.js';
import { Matcher } from '../text/matcher.js';
import type { Corpus, Resources } from './options.js';

type Survey = Pick<IndexSettings, 'folder' | 'maxWords' | 'threads' | 'sought' | 'onFind'> & {
  /** These count as one term, under their lemma's key, in any of their forms. */
  phrases?: Iterable<{ lemma: string; pos: Pos }>;
};

/** Reads a corpus into `folder`. One with no words in it is an error. */
export async function surveyCorpus(
  { language, analyser, inventory, corpus: { paths, ...format }, watch }: Resources,
  { phrases = [], ...settings }: Survey,
): Promise<CorpusIndex> {
  const matcher = new Matcher<string>(analyser);
  for (const { lemma, pos } of phrases) {
    const term = keyOf(analyser, lemma);
    for (const form of analyser.forms(lemma, pos)) matcher.add(form.text, term);
    if (turnIsSpent()) await pace(watch.signal);
  }
  const isLemma = lemmaTest(inventory);
  const index = await indexCorpus(readDocuments(paths, { ...format, ...watch }), {
    ...settings,
    language,
    phrases: matcher.isEmpty ? undefined : matcher.trie,
    lemmaOf: (key) => analyser.lemma(key, isLemma),
    signal: watch.signal,
  });
  if (index.words === 0) throw emptyCorpus({ paths });
  return index;
}

export function emptyCorpus({ paths }: Corpus): PolysemeError {
  return new PolysemeError(
    'EMPTY_CORPUS',
    `${paths.map(nameOf).join(', ')}: the corpus holds no words.`,
  );
}
