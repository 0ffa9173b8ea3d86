import test from 'ava';
import { chunks } from '../../dist/base/collections.js';
import { dot } from '../../dist/base/vectors.js';
import { addon } from '../../dist/engine/addon.js';
import { Network } from '../../dist/engine/network.js';
import { largestGap } from '../support/index.js';
import {
  randomBatch,
  randomTransformer,
  withDefinitions,
  withProjection,
} from '../support/random-networks.js';

const FP32 = { device: 'cpu', precision: 'fp32', threads: 1 };
const RANK = 8;
const SCALE = 7;
const ENCODER = withProjection(randomTransformer({ hidden: 32, intermediate: 48 }), 32, RANK);
const SPEC = withDefinitions(ENCODER, SCALE);
const LEARNED = 'head.projection.bias';
const LENGTHS = [9, 4, 12];

async function run(spec, batch) {
  const network = await Network.open(spec, FP32);
  return network.run(batch).finally(() => network.close());
}

/** The log-probabilities of the candidates, from an encoder with no head. */
async function byCosine(spec, candidates) {
  const vectorsOf = async (batch) => [...chunks([...(await run(spec, batch))], RANK)];
  const definitions = await vectorsOf(SPEC.head.definitions);
  const cosine = (a, b) => dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b));
  return (await vectorsOf(randomBatch(LENGTHS))).flatMap((context) => {
    const scores = candidates.map((sense) => SCALE * cosine(context, definitions[sense]));
    const total = scores.reduce((sum, score) => sum + Math.exp(score), 0);
    return scores.map((score) => score - Math.log(total));
  });
}

async function gradient(options) {
  const batch = randomBatch(LENGTHS, { isLabelled: true });
  const gradients = await addon().gradients({ ...SPEC, ...FP32 }, batch, {
    trainable: [LEARNED],
    batchSequences: 3,
    encoderLearningRate: 0,
    headLearningRate: 0,
    weightDecay: 0,
    warmupShare: 0,
    maxGradientNorm: 1,
    dropout: 0,
    threads: 2,
    ...options,
  }).result;
  return gradients[LEARNED].values;
}

test("a candidate's score is the scale times the cosine with its definition", async (t) => {
  const batch = randomBatch(LENGTHS, { isLabelled: true });
  const reversed = { ...batch, candidates: batch.candidates.map((sense) => 3 - sense) };
  t.true(largestGap(await run(SPEC, reversed), await byCosine(ENCODER, [3, 2, 1, 0])) < 1e-4);
});

test('the gradient comes through both the contexts and the definitions', async (t) => {
  const batch = randomBatch(LENGTHS, { isLabelled: true });

  const STEP = 0.01;
  const lossAt = async (shift) => {
    const { shape, values } = ENCODER.tensors[LEARNED];
    const shifted = { shape, values: values.with(0, values[0] + shift) };
    const spec = { ...ENCODER, tensors: { ...ENCODER.tensors, [LEARNED]: shifted } };
    return -dot(await byCosine(spec, [0, 1, 2, 3]), batch.labels) / batch.weights.length;
  };
  const slope = ((await lossAt(STEP)) - (await lossAt(-STEP))) / (2 * STEP);
  t.true(Math.abs((await gradient())[0] / slope - 1) < 0.01);
});

test('a borrowed row scores its product with the context, once it is in the same space', async (t) => {
  const { values: vector } = ENCODER.tensors['head.projection.bias'];
  const spec = {
    ...SPEC,
    head: { ...SPEC.head, borrowedRows: 2, borrowedWidth: 1 },
    tensors: {
      ...SPEC.tensors,
      'head.weight': { shape: [2, 1], values: Float32Array.of(30, -10) },
      'head.bias': { shape: [2], values: Float32Array.of(0.5, 0) },
      'head.toEncoder': { shape: [1, RANK], values: vector },
    },
  };
  const batch = randomBatch(LENGTHS, { isLabelled: true });
  const scoresOf = async (classes) => {
    const candidates = batch.candidates.map((sense) => classes[sense]);
    return [...chunks([...(await run(spec, { ...batch, candidates }))], classes.length)];
  };
  const contexts = [...chunks([...(await run(ENCODER, randomBatch(LENGTHS)))], RANK)];
  const expected = contexts.map((x) => 0.5 + (40 * dot(x, vector)) / Math.sqrt(dot(x, x)));
  const mixed = (await scoresOf([5, 2, 4, 0])).map((scores) => scores[2] - scores[0]);
  const alone = (await scoresOf([4, 5, 4, 5])).map((scores) => scores[0] - scores[1]);
  t.true(largestGap(mixed, expected) < 1e-3);
  t.true(largestGap(alone, expected) < 1e-3);
  await t.throwsAsync(scoresOf([0, 1, 2, 6]), { code: 'INVALID_ARGUMENT' });
});

test('a step that keeps its order has the same gradient when it is cut into parts', async (t) => {
  const [whole, inParts] = await Promise.all(
    [false, true].map((keepsOrder) => gradient({ keepsOrder })),
  );
  t.true(largestGap(inParts, whole) < 1e-5);
});

test('a candidate with no definition is refused', async (t) => {
  const batch = randomBatch(LENGTHS, { isLabelled: true });
  await t.throwsAsync(run(SPEC, { ...batch, candidates: batch.candidates.with(0, 4) }), {
    code: 'INVALID_ARGUMENT',
  });
});
