// What the self-learning table and sweep share: the paper's BiLSTM on JSemCor, with Wikinews as raw
// text. They run the steps of `train` one by one, so that no step is done twice.
import { join } from 'node:path';
import { argmax, getOrCreate, sum } from '../../dist/base/collections.js';
import { train } from '../../dist/index.js';
import { labelledExamples, readLabels } from '../../dist/learn/labels.js';
import { bilstmOver } from '../../dist/learn/train/bilstm.js';
import { trainingRecipeSchema } from '../../dist/learn/train/recipe.js';
import { fitRegime, labelledShards } from '../../dist/learn/train/regimes.js';
import { readRelatedModel } from '../../dist/learn/train/related-model.js';
import { selfLabel } from '../../dist/learn/train/self-labelling.js';
import { calibratedModel, fitSupervised } from '../../dist/learn/train/supervised-fit.js';
import { planTraining, trainOptions } from '../../dist/learn/train/train.js';
import { wordTable } from '../../dist/learn/train/word-table.js';
import { Tagger } from '../../dist/tag/tagger.js';
import { floatsOf } from '../../dist/weights/quantise.js';
import { dataPath, withScratchRun, withVariant } from './common.js';

const CUT_DOWN = {
  cells: 96,
  rank: 64,
  epochs: 4,
  word2vec: { dimensions: 128, minCount: 3 },
  selfLearning: { sentences: 20_000, epochs: 3 },
};
const FULL = { cells: 300, epochs: 20, selfLearning: { sentences: 100_000 } };

/** `teacher` is a model that `train` made of JSemCor; without it, one is trained. */
export function withExperiments({ full, teacher, threads }, work) {
  const inputs = {
    language: 'ja',
    data: dataPath('ja/jsemcor/train.jsonl.gz'),
    dev: dataPath('ja/jsemcor/dev.jsonl'),
    threads,
  };
  const settings = trainOptions.parse({
    ...inputs,
    unlabelled: dataPath('ja/corpus'),
    output: 'none',
  });
  const recipe = trainingRecipeSchema.parse(full ? FULL : CUT_DOWN);
  return withScratchRun({ ...settings, corpus: [] }, async (base) => {
    const teacherFolder = teacher ?? join(base.folder.scratch, 'teacher');
    const encoder = 'sentence-transformers/paraphrase-multilingual-mpnet-base-v2';
    if (!teacher) await (await train({ ...inputs, encoder, output: teacherFolder })).close();
    const [run] = await planTraining(settings, recipe, base);
    const table = await wordTable(run);
    const seeds = new Map();
    return withTeacher(await readRelatedModel(teacherFolder, run), run, (otherTeacher) =>
      work({
        sentences: recipe.selfLearning.sentences,
        otherTeacher,
        withSeed: (seed) => getOrCreate(seeds, seed, () => experimentWith({ ...run, seed }, table)),
        scorerOf: (path) => scorerOf(dataPath(path), run),
      }),
    );
  });
}

/** A teacher that remembers its answers, as each setting asks it the same questions. */
async function withTeacher(model, { lexicon, inference }, work) {
  const tagger = await Tagger.of(model, lexicon, inference);
  const answers = new Map();
  const known = ({ text }) => getOrCreate(answers, text, () => new Map());
  const classify = async (occurrences) => {
    const unseen = occurrences.filter((usage) => !known(usage).has(usage.start));
    const fresh = await tagger.classify(unseen);
    for (const [i, usage] of unseen.entries()) known(usage).set(usage.start, fresh[i]);
    return occurrences.map((usage) => known(usage).get(usage.start));
  };
  return work({ contextChars: tagger.contextChars, classify }).finally(() => tagger.close());
}

/** The model of D, and a way to self-learn from the same start. */
async function experimentWith(base, table) {
  const trained = (changes, work) => {
    const recipe = { ...base.recipe, selfLearning: { ...base.recipe.selfLearning, ...changes } };
    return withVariant(base, { recipe }, async (run) => inMemory(await work(run)));
  };

  const start = await bilstmOver(table, base);
  const own = await labelledShards(start, base);
  const first = await trained({}, (run) => fitSupervised(start, own, run, 'D'));
  const labelledOnly = await calibratedModel(first, base);
  const labels = new Map();
  return {
    labelledOnly,
    async selfLearned({ regime = 'joint', teacher, ...labelling }) {
      const student = await trained({ regime, ...labelling }, async (run) => {
        const label = (by) => selfLabel([by], start, run);
        const made = await getOrCreate(labels, JSON.stringify([Boolean(teacher), labelling]), () =>
          teacher ? label(teacher) : withTeacher(labelledOnly, run, label),
        );
        return fitRegime({ start, first, own, made }, run);
      });
      return calibratedModel(student, base);
    },
  };
}

/** A student's weights lie in its run's folder, which is about to go. */
async function inMemory(student) {
  const tensors = {};
  for (const [name, tensor] of Object.entries(student.encoder.tensors))
    tensors[name] = { shape: tensor.shape, values: await floatsOf(tensor) };
  return { ...student, encoder: { ...student.encoder, tensors } };
}

/** Accuracy on words with several senses in training. A sense that training lacks counts as wrong. */
async function scorerOf(path, run) {
  const { lexicon, inference } = run;
  const documents = (await readLabels([path], {})).map((document) => ({
    ...document,
    spans: document.spans.filter(
      ({ lemma, pos }) => lexicon.candidatesOfSpan(lemma, lemma, pos).length > 1,
    ),
  }));
  const count = sum(documents.map(({ spans }) => spans.length));
  const examples = (await labelledExamples(documents, run)).flat();
  console.error(`${path}: ${count} spans of polysemous words.`);
  return async (model) => {
    const tagger = await Tagger.of(model, lexicon, inference);
    const answers = await tagger.classify(examples).finally(() => tagger.close());
    return sum(examples.map(({ label }, i) => Number(label[argmax(answers[i])] > 0))) / count;
  };
}
