// On a CPU, the threads share a training step's sentences between them.
import test from 'ava';
import { range } from '../../dist/base/collections.js';
import { batchOf } from '../../dist/encoders/batching.js';
import { loadEncoder } from '../../dist/encoders/checkpoint.js';
import { addon } from '../../dist/engine/addon.js';
import { ENCODER } from '../support/index.js';
import { trainOnce } from '../support/random-networks.js';

const encoder = await loadEncoder(ENCODER);
const SPEC = {
  encoder: { ...encoder.config, layers: 1 },
  head: { classes: 3, parts: 1 },
  tensors: {
    ...encoder.tensors,
    'head.weight': { shape: [3, 384], values: Float32Array.from(range(3 * 384), Math.sin) },
    'head.bias': { shape: [3], values: new Float32Array(3) },
  },
  device: 'cpu',
  precision: 'fp32',
};
const BATCH = await batchOf(
  encoder,
  range(7).map((i) => ({
    text: `The bank${' by the river'.repeat(i)} closed.`,
    start: 4,
    end: 8,
    candidates: [i % 2, 2],
    label: [1, 0],
  })),
);
const TRAINING = {
  trainable: ['embeddings.LayerNorm.weight', 'encoder.layer.0.output.dense.bias', 'head.weight'],
  epochs: 2,
  batchSequences: 5,
  encoderLearningRate: 0.01,
  headLearningRate: 0.01,
  weightDecay: 0,
  warmupShare: 0,
  maxGradientNorm: 1,
  dropout: 0,
  seed: 1,
};

test('any number of threads gives the gradient that one gives', async (t) => {
  const gradients = (threads) => addon().gradients(SPEC, BATCH, { ...TRAINING, threads }).result;
  const expected = await gradients(1);
  for (const threads of [2, 5]) {
    for (const [name, { values }] of Object.entries(await gradients(threads))) {
      const isClose = values.every((value, i) => Math.abs(value - expected[name].values[i]) < 1e-5);
      t.true(isClose, `${name} on ${threads} threads`);
    }
  }
});

test('with dropout, the seed alone decides the weights', async (t) => {
  const options = { ...TRAINING, batchSequences: 7, dropout: 0.3, threads: 3 };
  const train = (seed) => trainOnce(SPEC, BATCH, { ...options, seed });
  const [first, again, other] = await Promise.all([1, 1, 2].map(train));
  t.deepEqual(again, first);
  t.notDeepEqual(other, first);
});
