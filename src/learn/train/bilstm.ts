import { Random } from '../../base/random.js';
import { type BilstmConfig, untrainedLstm } from '../../encoders/bilstm.js';
import { headTensors, randomProjection, zeroHead } from '../../model/head.js';
import { WholeWords } from '../../tokenizers/whole-words.js';
import { gloss } from './gloss.js';
import type { SupervisedRun, SupervisedStudent } from './supervised-run.js';
import { type WordTable, wordTable } from './word-table.js';
import { isDescribed } from './words.js';

const RANK = 128;

/** `--arch bilstm`: two layers over frozen word vectors, as in Cao et al. */
export async function bilstmStudent(run: SupervisedRun): Promise<SupervisedStudent> {
  const { recipe, folder } = run;
  // word2vec's threads race, so a resumed run must not train the vectors again.
  const [table] = await folder.stage('vectors', async () => [await wordTable(run)]);
  const settings = { ...recipe, rank: recipe.rank ?? RANK, learnDefinitions: false };
  const usesGlosses = recipe.glosses && isDescribed(run);
  return bilstmOver(
    table!,
    run,
    usesGlosses ? await gloss({ ...run, recipe: settings }) : undefined,
  );
}

/** Given an untrained `gloss` student, it takes over its sense vectors and its rivals. */
export async function bilstmOver(
  { words, vectors }: WordTable,
  { recipe, lexicon, analyser, seed }: SupervisedRun,
  described?: SupervisedStudent,
): Promise<SupervisedStudent> {
  const [vocabularySize, width] = vectors.shape as [number, number];
  const { cells } = recipe;
  const config: BilstmConfig = { kind: 'bilstm', vocabularySize, width, cells, layers: 2 };
  const rank = described?.rank ?? recipe.rank ?? RANK;
  const untrained = {
    ...(await untrainedLstm(config, new Random(seed))),
    ...randomProjection(rank, 2 * cells, seed),
    ...zeroHead(lexicon.rowCount, rank),
  };
  const tensors = {
    vectors,
    ...untrained,
    ...headTensors(described?.encoder.tensors ?? {}, 'rows'),
  };
  return {
    encoder: { config, tensors, tokenizer: new WholeWords(words, analyser) },
    rank,
    head: { kind: 'softmax', classes: lexicon.rowCount, parts: 1 },
    trainable: Object.keys(untrained),
    schedule: {
      epochs: 6,
      // Each step updates every row of the head, so a head of all WordNet takes fewer and larger ones.
      batchSequences: recipe.words === 'all' ? 64 : 32,
      learningRate: recipe.words === 'all' ? 4e-3 : 2e-3,
      // Rows that start from nothing have further to go.
      headLearningRate: described ? 2e-3 : 1e-2,
      dropout: 0.3,
    },
    rivals: described?.rivals,
  };
}
