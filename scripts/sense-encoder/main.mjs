// Rebuilds models/multilingual.safetensors. Each stage leaves its result in the work folder and is skipped once
// done, and the training resumes from its checkpoint.
//   node --max-old-space-size=8000 scripts/sense-encoder/main.mjs --data DIR --work DIR [STAGE…]
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { sum } from '../../dist/base/collections.js';
import { OutputFolder } from '../../dist/base/output-folder.js';
import { senseEncoderPath, shippedModelPath } from '../../dist/base/paths.js';
import { trainableTensors } from '../../dist/encoders/transformer.js';
import { filledTensor } from '../../dist/engine/tensors.js';
import { readCheckedFile, writeCheckedFile } from '../../dist/learn/checked-file.js';
import { SENSE_VECTOR_LENGTH } from '../../dist/learn/definition.js';
import { fit } from '../../dist/learn/fit.js';
import { learningOptions } from '../../dist/learn/options.js';
import { begin, withRun } from '../../dist/learn/run.js';
import { loadBaseEncoder } from '../../dist/learn/sense-encoder.js';
import { readModel } from '../../dist/model/folder.js';
import { floatsOf, quantised } from '../../dist/weights/quantise.js';
import { readSafetensors, writeSafetensors } from '../../dist/weights/safetensors.js';
import { labelEnglish, labelLanguage, toBatches, WORDNETS } from './prepare.mjs';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    data: { type: 'string', default: process.env.POLYSEME_DATA ?? '' },
    work: { type: 'string', default: 'build/sense-encoder' },
  },
});
const at = (name) => join(values.work, name);
const log = (...parts) => console.log(`${Math.round(performance.now() / 1000)} s:`, ...parts);

// The lowest layers stay as they are, which saves time and keeps the languages aligned.
const LAYERS = 10;
const SCHEDULE = {
  epochs: 1,
  batchSequences: 64,
  learningRate: 1.3e-4,
  headLearningRate: 2e-3,
  dropout: 0,
  warmupShare: 0.04,
  keepsOrder: true,
};

const WEIGHTS = at('trained.safetensors');

async function saved(name, compute) {
  if (existsSync(at(name))) return (await readCheckedFile(at(name)))[0];
  const value = await compute();
  await writeCheckedFile(at(name), [value]);
  return value;
}

async function labelled(name, compute) {
  const result = await saved(`${name}.labels`, compute);
  log(name, sum(result.groups.map(({ length }) => length)), 'uses');
  return result;
}

async function label() {
  const english = await labelled('eng', () => labelEnglish(values.data));
  const languages = [english];
  for (const code of WORDNETS)
    languages.push(await labelled(code, () => labelLanguage(values.data, code, english.evidence)));
  return languages;
}

async function train() {
  if (existsSync(WEIGHTS)) return;
  const base = await loadBaseEncoder({});
  const { definitions, shards } = await saved('batches', async () =>
    toBatches(await label(), base),
  );
  const { tensors: teacher } = (await readModel(shippedModelPath)).encoder;
  const [borrowedRows, borrowedWidth] = teacher['head.weight'].shape;
  const tensors = {
    ...base.tensors,
    'head.weight': teacher['head.weight'],
    'head.weight.scales': teacher['head.weight.scales'],
    'head.bias': teacher['head.bias'],
    'head.toEncoder': filledTensor([borrowedWidth, base.config.hidden]),
  };
  const scale = SENSE_VECTOR_LENGTH;
  const student = {
    encoder: { ...base, tensors },
    rank: 0,
    head: { kind: 'definitions', definitions, scale, borrowedRows, borrowedWidth },
    trainable: [...trainableTensors(base, LAYERS), 'head.toEncoder'],
    schedule: SCHEDULE,
  };
  let shown = '';
  const onProgress = ({ stage, done, message = `${stage} ${Math.floor(done)}%` }) => {
    if (message !== shown) log(message);
    shown = message;
  };
  const claim = { force: true, inputs: { paths: [] }, ownFiles: async () => [] };
  const output = await OutputFolder.claim(at('training'), claim);
  await withRun(learningOptions.parse({ onProgress }), output, async (run) => {
    await begin(run, [SCHEDULE, LAYERS], [at('batches')]);
    const options = { stage: 'Training', checkpointSeconds: 240 };
    const { encoder } = await fit(student, shards, options, run);
    const learned = student.trainable.map((name) => [name, encoder.tensors[name]]);
    await writeSafetensors(WEIGHTS, Object.fromEntries(learned));
  });
}

/** The layers go in int8. The matrix is transposed, as a projection's is stored. */
async function install() {
  const { 'head.toEncoder': matrix, ...layers } = await readSafetensors(WEIGHTS);
  const [rank, width] = matrix.shape;
  const learned = await floatsOf(matrix);
  const values = learned.map((_, i) => learned[(i % rank) * width + Math.floor(i / rank)]);
  await writeSafetensors(senseEncoderPath, {
    ...(await quantised(layers)),
    'head.fromEnglish': { shape: [width, rank], values },
  });
}

const STAGES = { label, train, install };

mkdirSync(values.work, { recursive: true });
for (const name of positionals.length > 0 ? positionals : Object.keys(STAGES)) {
  if (!STAGES[name]) throw new Error(`The stages are ${Object.keys(STAGES).join(', ')}.`);
  await STAGES[name]();
}
