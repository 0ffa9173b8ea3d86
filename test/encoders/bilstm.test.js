// The native BiLSTM beside PyTorch's nn.LSTM.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import test from 'ava';
import { range } from '../../dist/base/collections.js';
import { Random } from '../../dist/base/random.js';
import { addon } from '../../dist/engine/addon.js';
import { BatchBuilder } from '../../dist/engine/batch.js';
import { Network } from '../../dist/engine/network.js';
import { environment } from '../../scripts/python.mjs';
import { largestGap, testIf } from '../support/index.js';

const { cudaDevices } = addon().capabilities();
const gpuTest = testIf(cudaDevices > 0, 'no GPU');
const CPU = { device: 'cpu', precision: 'fp32', threads: 2 };

// No size is a multiple of a vector's or a tile's, and the lengths are in no order.
const config = { kind: 'bilstm', vocabularySize: 50, width: 11, cells: 38, layers: 2 };
const random = new Random(1);
const sentences = [3, 1, 40, 7, 7, 2, 19, 5, 12].map((length) => ({
  ids: range(length).map(() => random.below(config.vocabularySize)),
  targets: [
    [0, 1],
    [length >> 1, length],
  ],
}));

const python = join(environment('reference', ['torch', 'transformers']), 'python');
const input = JSON.stringify({ config, sentences });
const expected = JSON.parse(
  execFileSync(python, ['test/support/bilstm.py'], { input, maxBuffer: 2 ** 26 }),
);
const { tensors } = expected;
for (const tensor of Object.values(tensors)) tensor.values = new Float32Array(tensor.values);

function batchOf(chosen, isLabelled = false) {
  const builder = new BatchBuilder();
  let count = 0;
  for (const { ids, targets } of chosen) {
    builder.addSequence(ids);
    for (const [start, end] of targets) {
      const answer = count++ % 3;
      const label = range(3).map((i) => Number(i === answer));
      builder.addTarget(start, end, isLabelled ? { candidates: range(3), label } : {});
    }
  }
  return builder.build();
}

async function encode(placement, batches = [sentences]) {
  const network = await Network.open({ encoder: config, tensors }, { ...CPU, ...placement });
  const values = [];
  for (const batch of batches) values.push(...(await network.run(batchOf(batch))));
  await network.close();
  return values;
}

async function checkGradients(t, placement, tolerance) {
  const trainable = Object.keys(expected.gradients);
  const gradients = await addon().gradients(
    { encoder: config, head: { classes: 3, parts: 1 }, tensors, ...CPU, ...placement },
    batchOf(sentences, true),
    {
      trainable,
      epochs: 1,
      batchSequences: 32,
      encoderLearningRate: 0,
      headLearningRate: 0,
      weightDecay: 0,
      warmupShare: 0,
      maxGradientNorm: 1,
      dropout: 0,
      seed: 1,
      threads: 2,
    },
  ).result;
  for (const [name, { values }] of Object.entries(expected.gradients)) {
    const largest = Math.max(...values.map(Math.abs));
    t.true(largestGap(gradients[name].values, values) < tolerance * largest, name);
  }
}

test('its vectors match', async (t) => {
  t.true(largestGap(await encode({}), expected.targets) < 1e-5);
});
gpuTest('its vectors match on CUDA', async (t) => {
  t.true(largestGap(await encode({ device: 'cuda:0' }), expected.targets) < 2e-3);
});

test('its gradients match', (t) => checkGradients(t, {}, 1e-4));
test('its gradients are close in bf16', (t) => checkGradients(t, { precision: 'bf16' }, 0.03));
gpuTest('its gradients are close on CUDA', (t) => checkGradients(t, { device: 'cuda:0' }, 0.01));

for (const precision of ['fp32', 'bf16', 'int8']) {
  test(`a sentence does not depend on its batch in ${precision}`, async (t) => {
    const together = await encode({ precision, threads: 1 });
    const alone = await encode(
      { precision },
      sentences.map((sentence) => [sentence]),
    );
    t.true(largestGap(alone, together) < 1e-5);
    t.true(largestGap(together, expected.targets) < 0.02);
  });
}

test('refuses sizes that do not fit the tensors', async (t) => {
  await t.throwsAsync(Network.open({ encoder: { ...config, cells: 40 }, tensors }, CPU), {
    message: /lstm\.0\.recurrent\.weight has shape/,
  });
  await t.throwsAsync(Network.open({ encoder: { ...config, layers: 0 }, tensors }, CPU), {
    message: /layers must be 1 or more/,
  });
});
