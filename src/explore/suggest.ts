import { detached, getOrCreate } from '../base/collections.js';
import { forEachPaced, pace, turnIsSpent } from '../base/pacing.js';
import { Random } from '../base/random.js';
import { validate } from '../base/validate.js';
import { z } from '../base/zod.js';
import { readDocuments } from '../corpus/read.js';
import { DOCUMENT_END } from '../corpus/scan.js';
import { scanCorpus } from '../corpus/scan-corpus.js';
import { WordMap } from '../corpus/vocabulary.js';
import { lemmaTest, titleOf } from '../inventory/inventory.js';
import { learningOptions, requiredCorpus } from '../learn/options.js';
import { type LightRun, withLightRun } from '../learn/run.js';
import { unlessDownloadFails } from '../learn/sense-encoder.js';
import { emptyCorpus } from '../learn/survey.js';
import { isLongEnough } from '../text/tokens.js';
import { type Lot, mixednessOf, offer } from './mixedness.js';

const suggestOptions = z.strictObject({
  ...learningOptions.shape,
  corpus: requiredCorpus,
  minOccurrences: z.int().min(1).default(500),
  minDocuments: z.int().min(1).default(200),
  /** Ranking by occurrences needs no encoder. */
  rank: z.enum(['mixedness', 'occurrences']).default('mixedness'),
});

export interface Suggestion {
  lemma: string;
  senses: number;
  occurrences: number;
  documents: number;
  /** How unlike one another its uses are. Only where the words are ranked by it. */
  mixedness?: number;
}

interface Tally extends Suggestion {
  lastDocument: number;
  sample: Lot[];
}

type TallyOf = (key: string) => Tally | null;

/** The corpus's ambiguous words that are common enough to learn, those with the most mixed uses first. */
export async function suggest(options: z.input<typeof suggestOptions>): Promise<Suggestion[]> {
  const settings = validate(suggestOptions, options, 'suggest');
  const { minOccurrences, minDocuments, rank, threads } = settings;
  return withLightRun(settings, async (run) => {
    const byLemma = new Map<string, Tally>();
    const tallyOf = tallyFinder(byLemma, run);
    const documentCount = await tallyCorpus(tallyOf, threads, run);
    const common = [...byLemma.values()]
      .filter((tally) => tally.occurrences >= minOccurrences && tally.documents >= minDocuments)
      .sort((a, b) => b.occurrences - a.occurrences);
    const found = common.map(({ lastDocument, sample, ...suggestion }): Suggestion => suggestion);
    if (found.length === 0) {
      run.watch.onWarning?.(
        `No ambiguous word of ${titleOf(run.inventory)} has ${minOccurrences} occurrences in ${minDocuments} documents; the corpus has ${documentCount} document(s). Lower --min-occurrences and --min-documents.`,
      );
    }
    if (found.length === 0 || rank === 'occurrences') return found;

    const fallback = 'The words are ranked by their occurrences alone.';
    const scores = await unlessDownloadFails(
      mixednessOf(common, tallyOf, run),
      fallback,
      run.watch,
    );
    if (!scores) return found;
    return found
      .map((suggestion, i) => ({ ...suggestion, mixedness: Number(scores[i]!.toFixed(3)) }))
      .sort((a, b) => b.mixedness - a.mixedness);
  });
}

/** Gives a token the tally of its lemma, which it adds to `byLemma`, if that is an ambiguous word. */
function tallyFinder(byLemma: Map<string, Tally>, { inventory, analyser }: LightRun): TallyOf {
  const isLemma = lemmaTest(inventory);
  const byKey = new WordMap<Tally | null>();
  return (key) => {
    const known = byKey.get(key);
    if (known !== undefined) return known;
    const lemma = detached(analyser.lemma(key, isLemma));
    const isContentWord = isLongEnough(lemma) && !analyser.isFunctionWord(lemma);
    const senses = isContentWord ? inventory.senses(lemma).length : 0;
    const newTally = (): Tally => ({
      ...{ lemma, senses, occurrences: 0, documents: 0 },
      ...{ lastDocument: -1, sample: [] },
    });
    const tally = senses < 2 ? null : getOrCreate(byLemma, lemma, newTally);
    byKey.add(key, tally);
    return tally;
  };
}

/** Returns the number of documents. */
async function tallyCorpus(tallyOf: TallyOf, threads: number, run: LightRun): Promise<number> {
  const { language, corpus, watch } = run;
  const { signal } = watch;
  const random = new Random(run.seed);
  const documents = readDocuments(corpus.paths, { ...corpus, ...watch });
  let [document, hasWords] = [0, false];
  for await (const scan of scanCorpus(documents, { language }, { threads, signal })) {
    const tallies: (Tally | null)[] = [];
    await forEachPaced(scan.terms, (term) => tallies.push(tallyOf(term)), watch);
    hasWords ||= tallies.length > 0;
    const lots = scan.sentences.map((sentence) => ({ sentence, number: random.next() }));
    let sentence = 0;
    for (const place of scan.places) {
      if (place === DOCUMENT_END) document++;
      if (place < 0) {
        sentence++;
        if (turnIsSpent()) await pace(signal);
      }
      const tally = place >= 0 && tallies[place];
      if (!tally) continue;
      tally.occurrences++;
      if (tally.lastDocument < document) tally.documents++;
      tally.lastDocument = document;
      offer(tally.sample, lots[sentence]!);
    }
  }
  if (!hasWords) throw emptyCorpus(corpus);
  return document;
}
