// Rebuilds models/english and models/english-fast. Each stage leaves its result in the work folder and is skipped once done.
//   node scripts/shipped-model/main.mjs --data DIR --work DIR [--threads N] [--changes FILE.json] [STAGE…]
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { fastModelPath, shippedModelPath } from '../../dist/base/paths.js';
import { train } from '../../dist/index.js';
import { openLexicon, readModel } from '../../dist/model/folder.js';
import { install } from './install.mjs';
import { prepare } from './prepare.mjs';
import { calibrate, scoreOf, trialsOf, withoutOwnCounts } from './settle.mjs';
import { todaysEnglish } from './todays-english.mjs';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    data: { type: 'string', default: process.env.POLYSEME_DATA ?? '' },
    work: { type: 'string', default: 'build/shipped-model' },
    threads: { type: 'string' },
    // By model, options to put over those below: another encoder's folder, fewer epochs.
    changes: { type: 'string' },
  },
});
const changes = values.changes ? JSON.parse(readFileSync(values.changes, 'utf8')) : {};
const at = (name) => join(values.work, name);
const log = (...parts) => console.log(`${Math.round(performance.now() / 1000)} s:`, ...parts);

const COMMON = { words: 'all', patience: 0, checkpointSeconds: 600 };
const MODELS = {
  // Learns what definitions mean, by encoding them afresh at every step.
  'definition-teacher': {
    encoder: 'sentence-transformers/all-mpnet-base-v2',
    data: [at('semcor.jsonl.gz')],
    recipe: {
      contextChars: 600,
      learnDefinitions: true,
      epochs: 5,
      batchSequences: 80,
      learningRate: 5e-5,
      headLearningRate: 2e-4,
    },
  },
  // A larger reader of contexts, which starts from the first teacher's sense vectors.
  'context-teacher': {
    encoder: 'FacebookAI/roberta-large',
    data: [at('semcor.jsonl.gz'), at('relatives.jsonl.gz')],
    recipe: {
      contextChars: 600,
      senseVectors: at('definition-teacher'),
      epochs: 6,
      batchSequences: 192,
      learningRate: 3e-5,
    },
  },
  student: {
    encoder: 'sentence-transformers/all-MiniLM-L6-v2',
    data: [at('semcor.jsonl.gz')],
    unlabelled: [at('raw.jsonl.gz')],
    recipe: {
      contextChars: 350,
      senseVectors: at('definition-teacher'),
      embeddings: true,
      batchSequences: 1024,
      learningRate: 6e-4,
      headLearningRate: 2e-3,
      dropout: 0.05,
      selfLearning: {
        teachers: [at('definition-teacher'), at('context-teacher')],
        sentences: 2_000_000,
        threshold: 0,
        soft: true,
        vary: true,
        labelledRepeats: 2,
        epochs: 10,
      },
    },
  },
};

const lexicon = await openLexicon({ words: 'wordnet' });

/** The held-out part of SemCor and SemEval-2007, with counts that do not give them away. */
async function developmentTrials(folder) {
  const lexicon = await openLexicon((await readModel(folder)).manifest);
  const heldOut = await trialsOf(folder, at('held-out.jsonl.gz'), lexicon);
  const semEval = await trialsOf(folder, at('semeval2007.data.xml'), lexicon);
  return {
    heldOut,
    semEval,
    trials: [...heldOut.trials, ...semEval.trials],
    recounted: withoutOwnCounts(heldOut.trials, lexicon),
  };
}

async function trainModel(name) {
  const { recipe, ...options } = MODELS[name];
  const { recipe: { selfLearning, ...other } = {}, ...changed } = changes[name] ?? {};
  let shown = '';
  const onProgress = ({ stage, done, total = Infinity, message }) => {
    const line = message ?? `${stage} ${Math.floor((10 * done) / total)}0%`;
    if (line !== shown) log(name, line);
    shown = line;
  };
  const model = await train({
    ...options,
    ...changed,
    recipe: {
      ...COMMON,
      ...recipe,
      ...other,
      selfLearning: { ...recipe.selfLearning, ...selfLearning },
    },
    arch: 'gloss',
    dev: at('semeval2007.data.xml'),
    output: at(name),
    onProgress,
    onWarning: log,
  });
  await model.close();
  const { trials, recounted, semEval } = await developmentTrials(at(name));
  const calibration = await calibrate(at(name), trials, recounted);
  log(
    name,
    calibration,
    'development',
    scoreOf([{ trials, calibration }], recounted),
    'SemEval-2007',
    scoreOf([{ ...semEval, calibration }], lexicon),
  );
}

// Leaning away from common senses costs little overall, and gains much on the others.
const COUNT_WEIGHT = -0.2;

async function calibrateShipped(folder) {
  const { heldOut, semEval, trials, recounted } = await developmentTrials(folder);
  // Users' texts are not SemCor's, so the small SemEval set counts as much as the held-out one.
  const repeats = Math.round(heldOut.trials.length / semEval.trials.length);
  const balanced = [...heldOut.trials, ...Array(repeats).fill(semEval.trials).flat()];
  const weights = { rankWeight: 0, countWeight: COUNT_WEIGHT };
  const calibration = await calibrate(folder, balanced, recounted, weights);
  log(folder, calibration, 'development', scoreOf([{ trials, calibration }], recounted));
}

const today = await todaysEnglish({
  ...values,
  threads: values.threads && Number(values.threads),
  log,
});

const unlessThere = (name, work) => () => existsSync(at(name)) || work(name);

const STAGES = {
  prepare: unlessThere('raw.jsonl.gz', () => prepare(values.data, values.work)),
  ...Object.fromEntries(Object.keys(MODELS).map((name) => [name, unlessThere(name, trainModel)])),
  async 'score-teachers'() {
    for (const file of ['semeval2007.data.xml', 'ALL.data.xml']) {
      const teachers = [];
      for (const name of ['definition-teacher', 'context-teacher'])
        teachers.push(await trialsOf(at(name), at(file), lexicon));
      const alone = teachers.map((teacher) => scoreOf([teacher], lexicon));
      log(file, 'each teacher', alone, 'their mean', scoreOf(teachers, lexicon));
    }
  },
  ...Object.fromEntries(
    Object.entries(today.stages).map(([name, run]) => [name, unlessThere(name, run)]),
  ),
  async install() {
    await install(await readModel(at('english')), await readModel(at('fast')), values.work);
    for (const folder of [shippedModelPath, fastModelPath]) await calibrateShipped(folder);
  },
};

// Gives the shipped models the lines that were added to the supplement. It needs no data.
async function addSenses() {
  const english = await today.addRows(shippedModelPath, ['dictionary']);
  await install(english, await readModel(fastModelPath), values.work);
}

mkdirSync(values.work, { recursive: true });
for (const name of positionals.length > 0 ? positionals : Object.keys(STAGES)) {
  const run = { ...STAGES, 'add-senses': addSenses }[name];
  if (!run) throw new Error(`The stages are ${Object.keys(STAGES).join(', ')}, and add-senses.`);
  await run();
}
