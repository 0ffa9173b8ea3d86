import { pace } from '../../base/pacing.js';
import { inStage } from '../../base/watch.js';
import type { CorpusIndex } from '../../corpus/index-corpus.js';
import type { TargetSense, TargetWord } from '../../inventory/targets.js';
import { dictionaryExamples } from '../../relatives/definitions.js';
import type { SenseExample } from '../../relatives/example.js';
import { harvest, type Order } from '../../relatives/harvest.js';
import { MonosemousRelatives } from '../../relatives/monosemous.js';
import type { Relative } from '../../relatives/ranking.js';
import { topicalRelatives } from '../../relatives/topical.js';
import { type Corpus, rankRelatives, surveyCorpus } from '../survey.js';
import type { Example, Lesson, Material, RealUse } from './lesson.js';
import { UseSampler } from './real-uses.js';

const RELATIVES_PER_SENSE = 30;
// A background sense only has to be told from the listed ones, so it gets fewer examples.
const BACKGROUND_SHARE = 0.1;
const VALIDATION_SHARE = 0.15;
const MIN_SCALE = 0.1;

interface Harvest {
  relatives: Map<TargetSense, Relative[]>;
  examples: Map<TargetSense, SenseExample[]>;
  sampler: UseSampler;
}

/**
 * Collects each word's examples and real uses: from the inventory alone when there is no corpus.
 * `afterReading` may use the corpus's index, which lies in `folder`.
 */
export async function gather(
  lesson: Lesson,
  corpus: Corpus,
  folder: string,
  afterReading?: (index: CorpusIndex) => Promise<void>,
): Promise<Material[]> {
  const { words, table, recipe, random } = lesson;
  const scale = budgetScale(lesson);
  const sampler = new UseSampler(table, Math.ceil(scale * recipe.occurrencesPerWord), random);
  const found: Harvest = { relatives: new Map(), examples: new Map(), sampler };

  if (corpus.paths.length > 0) {
    const wanted = recipe.sources.includes('relatives') ? words : [];
    const candidates = await MonosemousRelatives.of(
      wanted,
      lesson.inventory,
      lesson.analyser,
      recipe.maxDistance,
    );
    const index = await surveyCorpus(corpus, lesson, {
      folder,
      maxWords: recipe.maxCorpusWords,
      phrases: candidates.phrases(),
      threads: lesson.workshop.training.threads,
      sought: table.matcher.trie,
      onFind: (find) => sampler.add(find),
    });
    await afterReading?.(index);
    await harvestInto(found, lesson, candidates, index, folder, scale * recipe.examplesPerSense);
  }

  const materials: Material[] = [];
  for (const word of words.keys()) {
    materials.push(materialOf(word, found, lesson));
    await pace(lesson.watch.signal);
  }
  return materials;
}

/** With many words each gets fewer examples, which bounds the run's time and memory. */
function budgetScale({ words, recipe }: Lesson): number {
  const harvests = recipe.sources.filter((source) => source !== 'definitions').length;
  const listed = words.flatMap((word) => word.senses.filter((sense) => sense.id !== null)).length;
  const planned =
    listed * harvests * recipe.examplesPerSense + words.length * recipe.occurrencesPerWord;
  return Math.max(MIN_SCALE, Math.min(1, recipe.maxExamples / planned));
}

async function harvestInto(
  found: Harvest,
  lesson: Lesson,
  candidates: MonosemousRelatives,
  index: CorpusIndex,
  folder: string,
  perSense: number,
): Promise<void> {
  const { words, recipe, workshop, analyser, inventory, watch } = lesson;
  const bySource = new Map<'relative' | 'topical', Map<TargetSense, Relative[]>>();
  if (candidates.anyIn(index)) {
    const run = { folder, threads: workshop.training.threads, seed: workshop.seed, watch };
    bySource.set('relative', await rankRelatives(candidates, index, recipe, run));
  }
  if (recipe.sources.includes('topical')) {
    const search = {
      vocabulary: index.vocabulary,
      inventory,
      analyser,
      features: await workshop.features(recipe.sentenceEncoder),
    };
    bySource.set(
      'topical',
      await topicalRelatives(words, search, inStage(watch, 'Finding topical words')),
    );
    await search.features.close();
  }

  const orders: Order[] = [];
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
        orders.push({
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
  await harvest(orders, index, analyser, lesson.random, watch.signal);
}

function materialOf(
  wordIndex: number,
  found: Harvest,
  { words, table, inventory, analyser, random }: Lesson,
): Material {
  const word: TargetWord = words[wordIndex]!;
  const candidates = table.classesOf(wordIndex);
  const material: Material = {
    relatives: word.senses.map((sense) => found.relatives.get(sense) ?? []),
    examples: [],
    validation: [],
    uses: found.sampler.sample(wordIndex),
    useCount: found.sampler.counts[wordIndex]!,
  };
  for (const [answer, sense] of word.senses.entries()) {
    const labelled = (example: SenseExample): Example => ({ ...example, candidates, answer });
    const harvested = random.shuffled(found.examples.get(sense) ?? []).map(labelled);
    if (sense.id !== null)
      material.validation.push(
        ...harvested.splice(0, Math.floor(VALIDATION_SHARE * harvested.length)),
      );
    const named = material.uses.filter((use) => sense.names?.some((name) => isWithin(name, use)));
    material.examples.push(
      ...dictionaryExamples(word, sense, inventory, analyser).map(labelled),
      ...named.map((use) => labelled({ ...use, source: 'name' })),
      ...harvested,
    );
  }
  return material;
}

function isWithin(name: string, { text, start, end }: RealUse): boolean {
  return text.slice(Math.max(0, end - name.length), start + name.length).includes(name);
}
