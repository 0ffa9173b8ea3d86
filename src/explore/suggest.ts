import { z } from 'zod';
import { detached, getOrCreate } from '../base/collections.js';
import { forEachPaced } from '../base/pacing.js';
import { validate } from '../base/validate.js';
import { readDocuments } from '../corpus/read.js';
import { DOCUMENT_END } from '../corpus/scan.js';
import { scanCorpus } from '../corpus/scan-corpus.js';
import { WordMap } from '../corpus/vocabulary.js';
import { lemmaTest, titleOf } from '../inventory/inventory.js';
import { learningOptions, openResources, requiredCorpus } from '../learn/options.js';
import { emptyCorpus } from '../learn/survey.js';
import { isLongEnough } from '../text/tokens.js';

const suggestOptions = z.strictObject({
  ...learningOptions.omit({ device: true, seed: true }).shape,
  corpus: requiredCorpus,
  minOccurrences: z.int().min(1).default(500),
  minDocuments: z.int().min(1).default(200),
});

export interface Suggestion {
  lemma: string;
  senses: number;
  occurrences: number;
  documents: number;
}

/** The corpus's ambiguous words that are common enough to learn, commonest first. */
export async function suggest(options: z.input<typeof suggestOptions>): Promise<Suggestion[]> {
  const settings = validate(suggestOptions, options, 'suggest');
  const { language, inventory, analyser, corpus, watch } = await openResources(settings);
  const isLemma = lemmaTest(inventory);
  type Tally = Suggestion & { lastDocument: number };
  const byLemma = new Map<string, Tally>();
  const byKey = new WordMap<Tally | null>();
  const tallyOf = (key: string): Tally | null => {
    const known = byKey.get(key);
    if (known !== undefined) return known;
    const lemma = detached(analyser.lemma(key, isLemma));
    const isContentWord = isLongEnough(lemma) && !analyser.isFunctionWord(lemma);
    const senses = isContentWord ? inventory.senses(lemma).length : 0;
    const tally =
      senses < 2
        ? null
        : getOrCreate(byLemma, lemma, () => ({
            lemma,
            senses,
            occurrences: 0,
            documents: 0,
            lastDocument: -1,
          }));
    byKey.add(key, tally);
    return tally;
  };

  const documents = readDocuments(corpus.paths, { ...corpus, ...watch });
  let document = 0;
  for await (const { terms, places } of scanCorpus(documents, { language }, settings)) {
    const tallies: (Tally | null)[] = [];
    await forEachPaced(terms, (term) => tallies.push(tallyOf(term)), watch);
    for (const place of places) {
      if (place === DOCUMENT_END) document++;
      const tally = place >= 0 && tallies[place];
      if (!tally) continue;
      tally.occurrences++;
      if (tally.lastDocument < document) tally.documents++;
      tally.lastDocument = document;
    }
  }
  if (byKey.size === 0) throw emptyCorpus(corpus);

  const found = [...byLemma.values()]
    .filter(
      ({ occurrences, documents }) =>
        occurrences >= settings.minOccurrences && documents >= settings.minDocuments,
    )
    .sort((a, b) => b.occurrences - a.occurrences)
    .map(({ lastDocument, ...suggestion }) => suggestion);
  if (found.length === 0) {
    watch.onWarning?.(
      `No ambiguous word of ${titleOf(inventory)} has ${settings.minOccurrences} occurrences in ${settings.minDocuments} documents; the corpus has ${document} document(s). Lower --min-occurrences and --min-documents.`,
    );
  }
  return found;
}
