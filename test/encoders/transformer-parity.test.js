// The native transformer beside Hugging Face transformers.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import test from 'ava';
import { batchOf } from '../../dist/encoders/batching.js';
import { loadEncoder } from '../../dist/encoders/checkpoint.js';
import { addon } from '../../dist/engine/addon.js';
import { Network } from '../../dist/engine/network.js';
import { readSafetensors } from '../../dist/weights/safetensors.js';
import { environment } from '../../scripts/python.mjs';
import { deepTest, ENCODER, freshPath, largestGap, testIf } from '../support/index.js';
import { trainOnce } from '../support/random-networks.js';

const python = join(environment('reference', ['torch', 'transformers']), 'python');
const FP32 = { device: 'cpu', precision: 'fp32', threads: 1 };
const gpuTest = testIf(addon().capabilities().cudaDevices > 0, 'no GPU', test.serial);

const USAGES = [
  ['She sat on the bank.', 'bank', [0, 1], [1, 0], 1],
  ['She sat on the bank.', 'sat', [2, 0, 1], [0.2, 0.5, 0.3], 2],
  ['🙂 Café (unfathomableness), İstanbul замок!', 'unfathomableness', [1, 2], [0, 1], 0.5],
  [`${'far away, '.repeat(50)}a river bank`, 'river bank', [0, 2], [1, 0], 0],
].map(([text, word, candidates, label, weight]) => {
  const start = text.indexOf(word);
  const from = [...text.slice(0, start)].length;
  return {
    text,
    start,
    end: start + word.length,
    from,
    to: from + word.length,
    candidates,
    label,
    weight,
  };
});

const FAMILIES = {
  bert: 'google-bert/bert-base-uncased',
  distilbert: 'distilbert/distilbert-base-uncased',
  roberta: 'FacebookAI/roberta-base',
  'xlm-roberta': 'FacebookAI/xlm-roberta-base',
  mpnet: 'sentence-transformers/all-mpnet-base-v2',
};
const TRAINING = {
  epochs: 4,
  batchSequences: 8,
  encoderLearningRate: 0.01,
  headLearningRate: 0.05,
  weightDecay: 0.1,
  warmupShare: 0.5,
  maxGradientNorm: 0.1,
  dropout: 0,
  seed: 1,
  threads: 1,
};

/** Each request, with what transformers computes for it. */
function references(requests) {
  const input = JSON.stringify(requests.map((request) => ({ ...request, usages: USAGES })));
  const options = { input, stdio: 'pipe', maxBuffer: 2 ** 28 };
  const answers = JSON.parse(execFileSync(python, ['test/support/reference.py'], options));
  return requests.map((request, i) => ({ ...request, ...answers[i] }));
}

const tinyOf = (encoder) => ({ encoder, folder: freshPath('checkpoint') });
const [miniLm, training, ...tiny] = references([
  { encoder: ENCODER },
  { ...tinyOf(FAMILIES.bert), training: { ...TRAINING, rateFactors: [0.5, 1, 1, 0.5] } },
  ...Object.values(FAMILIES).map(tinyOf),
]);

async function checkVectors(t, name, { vectors }, placement = FP32, tolerance = 1e-4) {
  const encoder = await loadEncoder(name);
  const batch = await batchOf(
    encoder,
    USAGES.map(({ text, start, end }) => ({ text, start, end })),
  );
  for (const appendSentence of [false, true]) {
    const network = await Network.open(
      { encoder: { ...encoder.config, appendSentence }, tensors: encoder.tensors },
      placement,
    );
    const gap = largestGap(
      await network.run(batch),
      appendSentence ? vectors.flat(2) : vectors.flatMap(([target]) => target),
    );
    t.log(`largest difference: ${gap}`);
    t.true(gap < tolerance);
    await network.close();
  }
}

test.serial('MiniLM matches to 1e-4 in fp32', (t) => checkVectors(t, ENCODER, miniLm));
gpuTest('MiniLM matches on CUDA in fp32', (t) =>
  checkVectors(t, ENCODER, miniLm, { ...FP32, device: 'cuda:0' }),
);
gpuTest('MiniLM is close on CUDA in bf16', (t) =>
  checkVectors(t, ENCODER, miniLm, { device: 'cuda:0', precision: 'bf16', threads: 1 }, 0.1),
);

for (const [i, [family, encoder]] of Object.entries(FAMILIES).entries()) {
  test.serial(`a tiny ${family} matches to 1e-4 in fp32`, (t) => {
    t.is(tiny[i].family, family);
    return checkVectors(t, tiny[i].folder, tiny[i]);
  });
  deepTest(`${encoder} matches to 1e-4 in fp32`, (t) =>
    checkVectors(t, encoder, ...references([{ encoder }])),
  );
}

async function checkTraining(t, device) {
  const encoder = await loadEncoder(training.folder);
  const tensors = {
    ...encoder.tensors,
    ...(await readSafetensors(join(training.folder, 'head.safetensors'))),
  };
  const head = { classes: 3, parts: 1 };
  const spec = { encoder: encoder.config, head, tensors, ...FP32, device };
  const examples = await batchOf(encoder, USAGES);
  const options = { ...TRAINING, trainable: Object.keys(tensors) };

  const gradients = await addon().gradients(spec, examples, options).result;
  const trained = await trainOnce(spec, examples, options);
  t.deepEqual(Object.keys(gradients).sort(), Object.keys(training.gradients).sort());
  for (const name of Object.keys(gradients)) {
    t.true(
      largestGap(gradients[name].values, training.gradients[name]) < 1e-5,
      `gradient of ${name}`,
    );
    // A key's bias has no effect, so Adam scales up nothing but rounding noise there.
    if (!name.endsWith('key.bias'))
      t.true(largestGap(trained[name].values, training.trained[name]) < 1e-3, `trained ${name}`);
  }
}

test.serial('gradients and AdamW steps match on a small BERT', (t) => checkTraining(t, 'cpu'));
gpuTest('gradients and AdamW steps match on CUDA', (t) => checkTraining(t, 'cuda:0'));
