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

test("a candidate's score is the scale times the cosine with its definition", async (t) => {
  const batch = randomBatch(LENGTHS, { isLabelled: true });
  const reversed = { ...batch, candidates: batch.candidates.map((sense) => 3 - sense) };
  t.true(largestGap(await run(SPEC, reversed), await byCosine(ENCODER, [3, 2, 1, 0])) < 1e-4);
});

test('the gradient comes through both the contexts and the definitions', async (t) => {
  const name = 'head.projection.bias';
  const batch = randomBatch(LENGTHS, { isLabelled: true });
  const gradients = await addon().gradients({ ...SPEC, ...FP32 }, batch, {
    trainable: [name],
    batchSequences: 3,
    encoderLearningRate: 0,
    headLearningRate: 0,
    weightDecay: 0,
    warmupShare: 0,
    maxGradientNorm: 1,
    dropout: 0,
    threads: 2,
  }).result;

  const STEP = 0.01;
  const lossAt = async (shift) => {
    const { shape, values } = ENCODER.tensors[name];
    const shifted = { shape, values: values.with(0, values[0] + shift) };
    const spec = { ...ENCODER, tensors: { ...ENCODER.tensors, [name]: shifted } };
    return -dot(await byCosine(spec, [0, 1, 2, 3]), batch.labels) / batch.weights.length;
  };
  const slope = ((await lossAt(STEP)) - (await lossAt(-STEP))) / (2 * STEP);
  t.true(Math.abs(gradients[name].values[0] / slope - 1) < 0.01);
});

test('a candidate with no definition is refused', async (t) => {
  const batch = randomBatch(LENGTHS, { isLabelled: true });
  await t.throwsAsync(run(SPEC, { ...batch, candidates: batch.candidates.with(0, 4) }), {
    code: 'INVALID_ARGUMENT',
  });
});
