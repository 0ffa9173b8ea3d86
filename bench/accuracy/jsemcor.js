// What the self-learning table and sweep share: the paper's BiLSTM on JSemCor, with Wikinews as raw
// text. They run the steps of `train` one by one, so that no step is done twice.
import { join } from 'node:path';
import { argmax, getOrCreate, sum } from '../../dist/base/collections.js';
import { withScratchFolder } from '../../dist/base/output.js';
import { train } from '../../dist/index.js';
import { readLabelledDocuments } from '../../dist/learn/labelled.js';
import { RunFolder } from '../../dist/learn/run-folder.js';
import { bilstmOver } from '../../dist/learn/train/bilstm.js';
import { givenExamples } from '../../dist/learn/train/examples.js';
import { fit } from '../../dist/learn/train/fit.js';
import { graduate } from '../../dist/learn/train/judge.js';
import { labelledShards, selfLearn } from '../../dist/learn/train/regimes.js';
import { readRelatedModel } from '../../dist/learn/train/related-model.js';
import { selfLabel } from '../../dist/learn/train/self-labelling.js';
import { trainOptions, withCourse } from '../../dist/learn/train/train.js';
import { wordTable } from '../../dist/learn/train/word-table.js';
import { Workshop } from '../../dist/learn/workshop.js';
import { Tagger } from '../../dist/tag/tagger.js';
import { floatsOf } from '../../dist/weights/quantise.js';
import { dataPath } from './common.js';

const CUT_DOWN = {
  cells: 96,
  rank: 64,
  epochs: 4,
  word2vec: { dimensions: 128, minCount: 3 },
  selfLearning: { sentences: 20_000, epochs: 3 },
};
const FULL = { cells: 300, epochs: 20, selfLearning: { sentences: 100_000 } };

/** `teacher` is a default model of JSemCor; without it, one is trained. */
export function withExperiments({ full, teacher, threads }, work) {
  const inputs = {
    language: 'ja',
    data: dataPath('ja/jsemcor/train.jsonl.gz'),
    dev: dataPath('ja/jsemcor/dev.jsonl'),
    threads,
  };
  return withScratchFolder(async (scratch) => {
    const teacherFolder = teacher ?? join(scratch, 'teacher');
    if (!teacher) await (await train({ ...inputs, output: teacherFolder })).close();
    const settings = trainOptions.parse({
      ...inputs,
      unlabelled: dataPath('ja/corpus'),
      recipe: full ? FULL : CUT_DOWN,
      output: join(scratch, 'student'),
    });
    return withCourse(settings, async (course, data) => {
      const other = await readRelatedModel(teacherFolder, course);
      const lab = { course, data, scratch, table: await wordTable(course), runs: 0 };
      const seeds = new Map();
      return withTeacher(other, course, (otherTeacher) =>
        work({
          sentences: course.recipe.selfLearning.sentences,
          otherTeacher,
          withSeed: (seed) => getOrCreate(seeds, seed, () => experimentWith(seed, lab)),
          scorerOf: (path) => scorerOf(dataPath(path), course),
        }),
      );
    });
  });
}

/** A teacher that remembers its answers, as each setting asks it the same questions. */
async function withTeacher(model, { lexicon, workshop }, work) {
  const tagger = await Tagger.of(model, lexicon, workshop.inference);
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
async function experimentWith(seed, lab) {
  const { labelled, dev } = lab.data;
  const base = { ...lab.course, workshop: new Workshop(lab.course.workshop.training, seed, {}) };
  const trained = (selfLearning, work) =>
    RunFolder.use(join(lab.scratch, `run-${lab.runs++}`), {}, {}, async (run) => {
      const recipe = {
        ...base.recipe,
        selfLearning: { ...base.recipe.selfLearning, ...selfLearning },
      };
      return inMemory(await work({ ...base, recipe, run }));
    });

  const start = await bilstmOver(lab.table, base);
  const own = await labelledShards(labelled, start, base);
  const first = await trained({}, (course) => fit(start, { name: 'D', shards: own }, dev, course));
  const labelledOnly = await graduate(first, dev, base);
  const labels = new Map();
  return {
    labelledOnly,
    async selfLearned({ regime = 'joint', teacher, ...labelling }) {
      const student = await trained({ regime, ...labelling }, async (course) => {
        const label = (by) => selfLabel(course.texts.unlabelled(), [by], start, course);
        const made = await getOrCreate(labels, JSON.stringify([Boolean(teacher), labelling]), () =>
          teacher ? label(teacher) : withTeacher(labelledOnly, course, label),
        );
        return selfLearn({ start, first, own, made }, dev, course);
      });
      return graduate(student, dev, base);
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
async function scorerOf(path, course) {
  const { lexicon, workshop } = course;
  let count = 0;
  const examples = [];
  for (const document of await readLabelledDocuments([path], {})) {
    const spans = document.spans.filter(
      ({ lemma, pos }) => lexicon.candidatesOfSpan(lemma, lemma, pos).length > 1,
    );
    count += spans.length;
    examples.push(...(await givenExamples({ ...document, spans }, course)));
  }
  console.error(`${path}: ${count} spans of polysemous words.`);
  return async (model) => {
    const tagger = await Tagger.of(model, lexicon, workshop.inference);
    const answers = await tagger.classify(examples).finally(() => tagger.close());
    return sum(examples.map(({ label }, i) => Number(label[argmax(answers[i])] > 0))) / count;
  };
}
