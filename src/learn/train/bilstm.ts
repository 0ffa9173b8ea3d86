import { Random } from '../../base/random.js';
import { untrainedLstm } from '../../encoders/bilstm.js';
import type { BilstmConfig } from '../../engine/addon.js';
import { WholeWords } from '../../tokenizers/whole-words.js';
import { zeroHead } from '../bootstrap/members/heads.js';
import { type Course, isDescribed, type Student } from './course.js';
import { gloss } from './gloss.js';
import { randomProjection } from './transformer.js';
import { type WordTable, wordTable } from './word-table.js';

const RANK = 128;

/** `--arch bilstm`: two layers over frozen word vectors, as in Cao et al. */
export async function bilstm(course: Course): Promise<Student> {
  const { recipe, glossary, run } = course;
  // word2vec's threads race, so a resumed run must not train the vectors again.
  const [table] = await run.list('vectors', async () => [await wordTable(course)]);
  const settings = { ...recipe, rank: recipe.rank ?? RANK, learnDefinitions: false };
  const usesGlosses = recipe.glosses && isDescribed(glossary);
  return bilstmOver(
    table!,
    course,
    usesGlosses ? await gloss({ ...course, recipe: settings }) : undefined,
  );
}

/** Given an untrained `gloss` student, it takes over its sense vectors and its rivals. */
export async function bilstmOver(
  { words, vectors }: WordTable,
  { recipe, lexicon, analyser, workshop }: Course,
  described?: Student,
): Promise<Student> {
  const [vocabularySize, width] = vectors.shape as [number, number];
  const { cells } = recipe;
  const config: BilstmConfig = { kind: 'bilstm', vocabularySize, width, cells, layers: 2 };
  const rank = described?.rank ?? recipe.rank ?? RANK;
  const untrained = {
    ...(await untrainedLstm(config, new Random(workshop.seed))),
    ...randomProjection(rank, 2 * cells, workshop.seed),
    ...zeroHead(lexicon.rowCount, rank),
  };
  const senseVectors = Object.entries(described?.encoder.tensors ?? {}).filter(([name]) =>
    name.startsWith('head.weight'),
  );
  const tensors = { vectors, ...untrained, ...Object.fromEntries(senseVectors) };
  return {
    encoder: { config, tensors, subwords: new WholeWords(words, analyser) },
    rank,
    trainable: Object.keys(untrained),
    schedule: {
      epochs: 6,
      // Each step updates every row of the head, so a head of all WordNet takes fewer and larger ones.
      batchSequences: lexicon.proposes ? 64 : 32,
      learningRate: lexicon.proposes ? 4e-3 : 2e-3,
      // Rows that start from nothing have further to go.
      headLearningRate: described ? 2e-3 : 1e-2,
      dropout: 0.3,
    },
    rivals: described?.rivals,
  };
}
