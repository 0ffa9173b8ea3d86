import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { onFile } from '../../base/errors.js';
import { pace } from '../../base/pacing.js';
import { oneHot } from '../../base/probabilities.js';
import { Random } from '../../base/random.js';
import { inStage } from '../../base/watch.js';
import type { CorpusIndex } from '../../corpus/index-corpus.js';
import type { TargetSense, TargetWord } from '../../inventory/targets.js';
import { dictionaryExamples } from '../../relatives/definitions.js';
import type { SenseExample } from '../../relatives/example.js';
import { type HarvestRequest, harvest } from '../../relatives/harvest.js';
import { MonosemousRelatives } from '../../relatives/monosemous.js';
import type { Relative } from '../../relatives/ranking.js';
import { topicalRelatives } from '../../relatives/topical.js';
import type { Example } from '../example.js';
import { rankRelatives, surveyCorpus } from '../survey.js';
import { pretrainMissingElmo } from './members/elmo.js';
import type { BootstrapRun } from './plan.js';
import { UseSampler } from './real-uses.js';
import type { RealUse, WordData } from './word-data.js';

const RELATIVES_PER_SENSE = 30;
// A background sense only has to be told from the listed ones, so it gets fewer examples.
const BACKGROUND_SHARE = 0.1;
const VALIDATION_SHARE = 0.15;
const MIN_SCALE = 0.1;

interface Harvest {
  relatives: Map<TargetSense, Relative[]>;
  examples: Map<TargetSense, SenseExample[]>;
  sampler: UseSampler;
  random: Random;
}

/** Collects each word's examples and real uses: from the inventory alone when there is no corpus. */
export async function gather(run: BootstrapRun): Promise<WordData[]> {
  const { words, entries, lexicon, recipe, inventory, analyser, watch } = run;
  const random = new Random(run.seed);
  const scale = budgetScale(run);
  const sampleSize = Math.ceil(scale * recipe.occurrencesPerWord);
  const sampler = new UseSampler(entries, lexicon, sampleSize, random);
  const found: Harvest = { relatives: new Map(), examples: new Map(), sampler, random };

  if (run.corpus.paths.length > 0) {
    const wanted = recipe.sources.includes('relatives') ? words : [];
    const candidates = await MonosemousRelatives.of(
      wanted,
      inventory,
      analyser,
      recipe.maxDistance,
    );
    const folder = join(run.folder.scratch, 'corpus');
    await onFile(folder, mkdir(folder));
    const index = await surveyCorpus(run, {
      folder,
      maxWords: recipe.maxCorpusWords,
      phrases: candidates.phrases(),
      threads: run.training.threads,
      sought: sampler.sought.trie,
      onFind: (find) => sampler.add(find),
    });
    await pretrainMissingElmo(index, run);
    await harvestInto(found, run, candidates, index, folder, scale * recipe.examplesPerSense);
    await rm(folder, { recursive: true });
  }

  const data: WordData[] = [];
  for (const word of words.keys()) {
    data.push(dataOf(word, found, run));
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

async function harvestInto(
  found: Harvest,
  run: BootstrapRun,
  candidates: MonosemousRelatives,
  index: CorpusIndex,
  folder: string,
  perSense: number,
): Promise<void> {
  const { words, recipe, encoders, analyser, inventory, watch } = run;
  const bySource = new Map<'relative' | 'topical', Map<TargetSense, Relative[]>>();
  if (candidates.anyIn(index)) {
    const options = { folder, threads: run.training.threads, seed: run.seed, watch };
    bySource.set('relative', await rankRelatives(candidates, index, recipe.word2vec, options));
  }
  if (recipe.sources.includes('topical')) {
    const features = await encoders.features(recipe.sentenceEncoder);
    const search = {
      vocabulary: index.vocabulary,
      inventory,
      analyser,
      embed: features.ofTexts.bind(features),
    };
    bySource.set(
      'topical',
      await topicalRelatives(words, search, inStage(watch, 'Finding topical words')),
    );
    await features.close();
  }

  const requests: HarvestRequest[] = [];
  for (const { lemma, senses } of words) {
    for (const sense of senses) {
      const share = sense.id === null ? BACKGROUND_SHARE : 1;
      const examples: SenseExample[] = [];
      const all: Relative[] = [];
      for (const [source, ranked] of bySource) {
        const relatives = (ranked.get(sense) ?? []).slice(
          0,
          Math.ceil(Math.sqrt(share) * RELATIVES_PER_SENSE),
        );
        requests.push({
          lemma,
          pos: sense.pos,
          relatives,
          count: share * perSense,
          source,
          examples,
        });
        all.push(...relatives);
      }
      found.examples.set(sense, examples);
      found.relatives.set(sense, all);
    }
  }
  await harvest(requests, index, analyser, found.random, watch.signal);
}

function dataOf(
  wordIndex: number,
  found: Harvest,
  { words, lexicon, inventory, analyser }: BootstrapRun,
): WordData {
  const word: TargetWord = words[wordIndex]!;
  const candidates = lexicon.classesOf(wordIndex);
  const data: WordData = {
    relatives: word.senses.map((sense) => found.relatives.get(sense) ?? []),
    examples: [],
    validation: [],
    uses: found.sampler.sample(wordIndex),
    useCount: found.sampler.counts[wordIndex]!,
  };
  for (const [answer, sense] of word.senses.entries()) {
    const label = oneHot(candidates.length, answer);
    const labelled = (example: SenseExample): Example => ({ ...example, candidates, label });
    const harvested = found.random.shuffled(found.examples.get(sense) ?? []).map(labelled);
    if (sense.id !== null)
      data.validation.push(...harvested.splice(0, Math.floor(VALIDATION_SHARE * harvested.length)));
    const named = data.uses.filter((use) => sense.names?.some((name) => isPartOf(name, use)));
    data.examples.push(
      ...dictionaryExamples(word, sense, inventory, analyser).map(labelled),
      ...named.map((use) => labelled({ ...use, source: 'name' })),
      ...harvested,
    );
  }
  return data;
}

function isPartOf(name: string, { text, start, end }: RealUse): boolean {
  return text.slice(Math.max(0, end - name.length), start + name.length).includes(name);
}
