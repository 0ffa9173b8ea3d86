// A sense's vector and bias, from all that the inventory says of it. The weights were fitted on the
// development sets of Spanish, Italian, Dutch and Japanese together.
import { chunks, mean, range } from '../../../base/collections.js';
import { pace, turnIsSpent } from '../../../base/pacing.js';
import { addScaled, dot, normaliseParts } from '../../../base/vectors.js';
import type { Synset } from '../../../inventory/inventory.js';
import { SHARED_ROWS } from '../../../lexicon/lexicon.js';
import { type HeadTensors, headRow, zeroHead } from '../../../model/head.js';
import { allOf, foundIn } from '../../../tag/questions.js';
import type { Usage } from '../../../text/analyser.js';
import { SENSE_VECTOR_LENGTH } from '../../definition.js';
import type { SenseSpace } from '../../sense-space.js';
import { definitionOf } from './describe.js';
import type { AllWordsRun } from './run.js';
import { type Trust, Uses } from './uses.js';
import type { Word } from './words.js';

const WORDS_AT_ONCE = 2000;
const MOST_EXAMPLES = 4;
const EXAMPLES: Trust = { weight: 0.3, doubt: 1 };
// Of a linked sense's vector, this much is the English model's.
const LINK_SHARE = 0.53;
// What makes a sense common. A linked one has SemCor's count. For any other, its definition is like
// the word on its own, and like definitions in general.
const COMMONNESS = { logCount: 0.23, likeWord: 0.15, likeAll: 0.42 };
// The mean of fewer definitions than this says little about definitions in general.
const FEW_DEFINITIONS = 200;

export interface SenseVectors {
  head: HeadTensors;
  /** By class: how much its definition is like its word, as a score. */
  likeWord: Float32Array;
}

export async function senseVectors(space: SenseSpace, run: AllWordsRun): Promise<SenseVectors> {
  const { words, lexicon, watch } = run;
  const head = zeroHead(lexicon.classCount, space.encoder.config.hidden);
  const vectors = { head, likeWord: new Float32Array(lexicon.classCount) };
  for (const [row, { vector, bias }] of (await space.ofRows(range(SHARED_ROWS))).entries()) {
    headRow(head, row).set(vector);
    head['head.bias'].values[row] = bias;
  }

  const total = lexicon.classCount - SHARED_ROWS;
  const centre = new Float32Array(space.encoder.config.hidden);
  const unlinked: number[] = [];
  let done = 0;
  for (const some of chunks(words, WORDS_AT_ONCE)) {
    watch.onProgress?.({ stage: 'Encoding senses', done, total, unit: 'senses' });
    for await (const sense of encode(some, SHARED_ROWS + done, space, run)) {
      const { senseClass, definition, vector, likeWord, logCount } = sense;
      headRow(head, senseClass).set(vector);
      vectors.likeWord[senseClass] = likeWord;
      addScaled(centre, definition, SENSE_VECTOR_LENGTH / (total + FEW_DEFINITIONS));
      if (logCount === undefined) unlinked.push(senseClass);
      else head['head.bias'].values[senseClass] = COMMONNESS.logCount * logCount;
      done++;
    }
  }
  watch.onProgress?.({ stage: 'Encoding senses', done, total, unit: 'senses' });
  await addCommonness(unlinked, centre, vectors, run);
  return vectors;
}

interface EncodedSense {
  senseClass: number;
  definition: Float32Array;
  vector: Float32Array;
  likeWord: number;
  /** Where it is linked to WordNet. */
  logCount?: number;
}

async function* encode(
  words: readonly Word[],
  firstClass: number,
  space: SenseSpace,
  run: AllWordsRun,
): AsyncGenerator<EncodedSense> {
  const { inventory } = run;
  const watch = { signal: run.watch.signal };
  const senses = words.flatMap(({ lemma, senses }, word) =>
    senses.map(({ synset }) => ({ lemma, word, synset: inventory.synset(synset)! })),
  );
  await pace(watch.signal);
  const [definitions, alone, links, examples] = await Promise.all([
    space.ofDefinitions(
      senses.map(({ lemma, synset }) => definitionOf(lemma, synset, inventory, space.wordNet)),
      watch,
    ),
    space.ofUsages(
      words.map(({ lemma }) => ({ text: lemma, start: 0, end: lemma.length })),
      watch,
    ),
    space.ofSynsets(senses.flatMap(({ synset }) => synset.wordnetId ?? [])),
    exampleUses(senses, space, run),
  ]);

  let linked = 0;
  for (const [i, { word, synset }] of senses.entries()) {
    const definition = definitions[i]!;
    const direction = definition.slice();
    examples.pull(direction, [synset.id], EXAMPLES);
    const link = synset.wordnetId ? links[linked++]!.vector : undefined;
    const vector = link?.map((value) => LINK_SHARE * value) ?? new Float32Array(direction.length);
    const share = link ? 1 - LINK_SHARE : 1;
    addScaled(vector, normaliseParts(direction, 1), share * SENSE_VECTOR_LENGTH);
    yield {
      senseClass: firstClass + i,
      definition,
      vector,
      likeWord: SENSE_VECTOR_LENGTH * dot(definition, alone[word]!),
      logCount: link && Math.log1p(space.countOf(synset.wordnetId!)),
    };
    if (turnIsSpent()) await pace(watch.signal);
  }
}

/** By synset. An example counts where the lexicon finds one of the synset's words in it. */
async function exampleUses(
  senses: readonly { synset: Synset }[],
  space: SenseSpace,
  run: AllWordsRun,
): Promise<Uses<string>> {
  const { synsetOfClass, watch } = run;
  const usages: (Usage & { id: string })[] = [];
  for (const { id, examples } of new Map(
    senses.map(({ synset }) => [synset.id, synset]),
  ).values()) {
    for (const example of examples.slice(0, MOST_EXAMPLES)) {
      const found = await allOf(foundIn(example, run), watch.signal);
      const use = found.find(({ candidates }) => candidates.some((i) => synsetOfClass[i] === id));
      if (use) usages.push({ text: use.text, start: use.start, end: use.end, id });
    }
  }
  const uses = new Uses<string>();
  const vectors = await space.ofUsages(usages, { signal: watch.signal });
  for (const [i, { id }] of usages.entries()) uses.add(id, vectors[i]!);
  return uses;
}

/** A word's biases have a mean of 0, so that they leave its chance of being no word as it was. */
async function addCommonness(
  unlinked: readonly number[],
  centre: Float32Array,
  { head, likeWord }: SenseVectors,
  { lexicon, watch }: AllWordsRun,
): Promise<void> {
  const biases = head['head.bias'].values;
  const scores = new Map<number, number>();
  for (const senseClass of unlinked) {
    const likeAll = dot(headRow(head, senseClass), centre) / SENSE_VECTOR_LENGTH;
    scores.set(
      senseClass,
      COMMONNESS.likeWord * likeWord[senseClass]! + COMMONNESS.likeAll * likeAll,
    );
    if (turnIsSpent()) await pace(watch.signal);
  }
  for (let word = 0; word < lexicon.wordCount; word++) {
    const classes = lexicon.classesOf(word);
    for (const isLinked of [true, false]) {
      const same = classes.filter((senseClass) => scores.has(senseClass) !== isLinked);
      const own = same.map((senseClass) => scores.get(senseClass) ?? biases[senseClass]!);
      const usual = mean(own);
      for (const [i, senseClass] of same.entries()) biases[senseClass] = own[i]! - usual;
    }
    if (turnIsSpent()) await pace(watch.signal);
  }
}
