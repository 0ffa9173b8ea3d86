import { mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { groupBy } from '../../base/collections.js';
import { onFile } from '../../base/errors.js';
import { pace } from '../../base/pacing.js';
import { oneHot } from '../../base/probabilities.js';
import { Random } from '../../base/random.js';
import { inStage } from '../../base/watch.js';
import type { TargetSense } from '../../inventory/targets.js';
import { dictionaryExamples } from '../../relatives/definitions.js';
import type { SenseExample } from '../../relatives/example.js';
import { type HarvestRequest, harvest } from '../../relatives/harvest.js';
import { MonosemousRelatives } from '../../relatives/monosemous.js';
import type { Relative } from '../../relatives/ranking.js';
import { topicalRelatives } from '../../relatives/topical.js';
import type { Example } from '../example.js';
import { surveyCorpus } from '../survey.js';
import { pretrainMissingElmo } from './members/elmo.js';
import type { BootstrapRun } from './plan.js';
import { UseSampler } from './real-uses.js';
import type { RealUse, WordData } from './word-data.js';

const RELATIVES_PER_SENSE = 30;
// A background sense only has to be told from the listed ones, so it gets fewer examples.
const BACKGROUND_SHARE = 0.1;
const VALIDATION_SHARE = 0.15;
const MIN_SCALE = 0.1;

/** Collects each word's examples and real uses: from the inventory alone when there is no corpus. */
export async function gather(run: BootstrapRun): Promise<WordData[]> {
  const { words, lexicon, recipe, corpus, watch } = run;
  const random = new Random(run.seed);
  const scale = budgetScale(run);
  const sampler = new UseSampler(lexicon, Math.ceil(scale * recipe.occurrencesPerWord), random);
  const harvests = corpus.paths.length > 0 ? await readCorpus(sampler, scale, random, run) : [];
  const bySense = groupBy(harvests, ({ sense }) => sense);

  const data: WordData[] = [];
  for (const [number, word] of words.entries()) {
    const candidates = lexicon.classesOf(number);
    const uses = sampler.sample(number);
    const ofWord: WordData = {
      relatives: [],
      examples: [],
      validation: [],
      uses,
      useCount: sampler.counts[number]!,
    };
    for (const [answer, sense] of word.senses.entries()) {
      const label = oneHot(candidates.length, answer);
      const labelled = (example: SenseExample): Example => ({ ...example, candidates, label });
      const ofSense = bySense.get(sense) ?? [];
      const harvested = random.shuffled(ofSense.flatMap(({ examples }) => examples)).map(labelled);
      const heldOut = sense.id === null ? 0 : Math.floor(VALIDATION_SHARE * harvested.length);
      const named = uses.filter((use) => sense.names?.some((name) => isPartOf(name, use)));
      ofWord.relatives.push(ofSense.flatMap(({ relatives }) => relatives));
      ofWord.validation.push(...harvested.splice(0, heldOut));
      ofWord.examples.push(
        ...dictionaryExamples(word, sense, run.inventory, run.analyser).map(labelled),
        ...named.map((use) => labelled({ ...use, source: 'name' })),
        ...harvested,
      );
    }
    data.push(ofWord);
    await pace(watch.signal);
  }
  return data;
}

/** With many words each gets fewer examples, which bounds the run's time and memory. */
function budgetScale({ words, recipe }: BootstrapRun): number {
  const harvests = recipe.sources.filter((source) => source !== 'definitions').length;
  const listed = words.flatMap((word) => word.senses.filter((sense) => sense.id !== null)).length;
  const planned =
    listed * harvests * recipe.examplesPerSense + words.length * recipe.occurrencesPerWord;
  return Math.max(MIN_SCALE, Math.min(1, recipe.maxExamples / planned));
}

/** Shows the sampler the real uses, finds each sense's relatives, and harvests their sentences. */
async function readCorpus(
  sampler: UseSampler,
  scale: number,
  random: Random,
  run: BootstrapRun,
): Promise<HarvestRequest[]> {
  const { words, entries, recipe, inventory, analyser, encoders, seed, watch } = run;
  const { threads } = run.training;
  const wanted = recipe.sources.includes('relatives') ? words : [];
  const candidates = await MonosemousRelatives.of(wanted, inventory, analyser, recipe.maxDistance);
  const folder = await onFile(run.folder.scratch, mkdtemp(join(run.folder.scratch, 'corpus-')));
  const index = await surveyCorpus(run, {
    folder,
    maxWords: recipe.maxCorpusWords,
    phrases: candidates.phrases(),
    threads,
    ...sampler.seeking(entries),
  });
  await pretrainMissingElmo(index, run);

  const bySource = new Map<'relative' | 'topical', Map<TargetSense, Relative[]>>();
  if (candidates.anyIn(index))
    bySource.set(
      'relative',
      await candidates.rank(index, recipe.word2vec, { threads, seed, watch }),
    );
  if (recipe.sources.includes('topical')) {
    const features = await encoders.features(recipe.sentenceEncoder);
    const search = { ...index, inventory, analyser, embed: features.ofTexts.bind(features) };
    const searching = inStage(watch, 'Finding topical words');
    bySource.set('topical', await topicalRelatives(words, search, searching));
    await features.close();
  }

  const requests = words.flatMap(({ lemma, senses }) =>
    senses.flatMap((sense) =>
      [...bySource].map(([source, ranked]): HarvestRequest => {
        const share = sense.id === null ? BACKGROUND_SHARE : 1;
        const relatives =
          ranked.get(sense)?.slice(0, Math.ceil(Math.sqrt(share) * RELATIVES_PER_SENSE)) ?? [];
        const count = share * scale * recipe.examplesPerSense;
        return { lemma, sense, relatives, count, source, examples: [] };
      }),
    ),
  );
  await harvest(requests, index, analyser, random, watch.signal);
  await rm(folder, { recursive: true });
  return requests;
}

function isPartOf(name: string, { text, start, end }: RealUse): boolean {
  return text.slice(Math.max(0, end - name.length), start + name.length).includes(name);
}
