// Nothing that JavaScript passes to the native core may crash the process.
import { readFileSync } from 'node:fs';
import test from 'ava';
import fc from 'fast-check';
import { range } from '../dist/base/collections.js';
import { Random } from '../dist/base/random.js';
import { addon } from '../dist/models/addon.js';
import { batchOf } from '../dist/models/batch.js';
import { loadEncoder } from '../dist/models/checkpoint.js';
import { ENCODER, fileWith, freshPath } from './support/index.js';

const tensor = (...shape) => ({
  shape,
  values: new Float32Array(shape.reduce((a, b) => a * b)).fill(0.5),
});
const encoder = await loadEncoder(ENCODER);
const SPEC = {
  encoder: { ...encoder.config, layers: 1, vocabularySize: 2000, positions: 16 },
  head: { classes: 3, parts: 1 },
  tensors: {
    ...Object.fromEntries(
      Object.entries(encoder.tensors).filter(([name]) =>
        /layer\.0\.|LayerNorm|token_type/.test(name),
      ),
    ),
    'embeddings.word_embeddings.weight': tensor(2000, 384),
    'embeddings.position_embeddings.weight': tensor(16, 384),
    'head.weight': tensor(3, 384),
    'head.bias': tensor(3),
  },
  device: 'cpu',
  precision: 'fp32',
};
const BATCH = await batchOf(
  encoder,
  ['a b c', 'd e'].map((text) => ({ text, start: 2, end: 3, candidates: [0, 2], label: [1, 0] })),
);
const QUEUE = { threads: 1, maxBatchTokens: 8, maxQueuedTokens: 20 };
const TRAINING = {
  trainable: ['head.bias'],
  epochs: 1,
  batchSequences: 1,
  encoderLearningRate: 0,
  headLearningRate: 0.1,
  weightDecay: 0,
  warmupShare: 0,
  maxGradientNorm: 1,
  dropout: 0,
  seed: 1,
  threads: 1,
};

const NUMBERS = [-1, 0, 1, 2, 3, 7, 0.5, 2 ** 31 - 1, 2 ** 53, Number.NaN];
const junk = fc.oneof(
  fc.constantFrom(
    ...NUMBERS,
    undefined,
    null,
    true,
    '',
    'int8',
    'cuda:9',
    1n,
    Symbol('junk'),
    [],
    [2 ** 31 - 1, 2 ** 31 - 1],
    {},
    () => {},
  ),
  fc
    .array(fc.constantFrom(...NUMBERS), { maxLength: 9 })
    .chain((values) => fc.constantFrom(Int32Array.from(values), Float32Array.from(values))),
);

/** Copies of a valid value with one part, at any depth, replaced by junk. */
function spoiled(value) {
  if (ArrayBuffer.isView(value) && value.length < 50) {
    return fc.oneof(
      junk,
      fc
        .tuple(fc.nat(value.length - 1), fc.constantFrom(...NUMBERS))
        .map(([i, x]) => value.with(i, x)),
    );
  }
  if (value?.constructor !== Object) return junk;
  const keys = Object.keys(value).filter((key) => key !== 'epochs'); // two billion of them are valid
  return fc
    .constantFrom(...keys)
    .chain((key) =>
      fc
        .oneof(junk, spoiled(value[key]), spoiled(value[key]))
        .map((part) => ({ ...value, [key]: part })),
    );
}

/** Runs calls on spoiled arguments. Each must succeed or fail with a code, and some must fail. */
async function survives(t, valid, call) {
  await call(valid);
  let refused = 0;
  for (const value of fc.sample(spoiled(valid), {
    seed: 1,
    numRuns: process.env.POLYSEME_DEEP ? 3000 : 250,
  })) {
    try {
      await call(value);
    } catch (error) {
      if (!/^(?:INVALID_ARGUMENT|BAD_MODEL|COMPUTE_FAILED)$/.test(error.code)) throw error;
      refused++;
    }
  }
  t.true(refused > 100);
}

test('the addon refuses bad batches', async (t) => {
  const session = await addon().openNetwork(SPEC, QUEUE).result;
  await survives(t, BATCH, (batch) => session.trySubmit(batch));
  session.close();
  t.throws(() => session.trySubmit(BATCH), { message: /closed/ });
});

test('the addon refuses bad networks', (t) =>
  survives(
    t,
    { spec: SPEC, config: SPEC.encoder, queue: QUEUE },
    async ({ spec, config, queue }) => {
      const session = await addon().openNetwork(
        config === SPEC.encoder ? spec : { ...spec, encoder: config },
        queue,
      ).result;
      try {
        await session.trySubmit(BATCH);
      } finally {
        session.close();
      }
    },
  ));

test('the addon refuses bad training', (t) =>
  survives(
    t,
    { batch: BATCH, options: TRAINING },
    ({ batch, options }) => addon().train(SPEC, batch, options).result,
  ));

test('the addon refuses bad word2vec calls', (t) => {
  const corpusPath = fileWith('ids.bin', Buffer.from(Int32Array.of(0, 1, 2, -1, 2, 1, 0).buffer));
  const outputPath = freshPath('vectors.bin');
  const training = {
    counts: Int32Array.of(2, 2, 2),
    dimensions: 5,
    window: 2,
    negatives: 2,
    epochs: 1,
    threads: 2,
    seed: 1,
  };
  const search = { vectors: tensor(4, 3), queries: Int32Array.of(0, 3), count: 2, threads: 1 };
  return survives(t, { training, search }, async (given) => {
    await addon().word2vec({ ...given.training, corpusPath, outputPath }).result;
    await addon().neighbours(given.search).result;
  });
});

test('a long run of one word does not ruin word vectors', async (t) => {
  const WORDS = 20_000;
  const random = new Random(1);
  const sentences = range(4000).map((i) => {
    const topic = 10 * random.below(20);
    return i % 1000 === 500 ? Array(2000).fill(0) : range(10).map(() => topic + random.below(10));
  });
  const ids = Int32Array.from(sentences.flatMap((sentence) => [...sentence, -1]));
  const outputPath = freshPath('vectors.bin');
  await addon().word2vec({
    corpusPath: fileWith('ids.bin', Buffer.from(ids.buffer)),
    outputPath,
    counts: new Int32Array(WORDS).fill(1), // every word is rare, so none is skipped
    dimensions: 32,
    window: 3,
    negatives: 5,
    epochs: 3,
    threads: 1,
    seed: 1,
  }).result;
  const values = new Float32Array(new Uint8Array(readFileSync(outputPath)).buffer);
  t.true(values.every((value) => Math.abs(value) < 1e4));
});

test('the queue is bounded, and a cancelled job stops', async (t) => {
  const session = await addon().openNetwork(SPEC, QUEUE).result;
  const answers = Array.from({ length: 200 }, () => session.trySubmit(BATCH));
  t.true(answers.includes(undefined));
  t.true((await Promise.all(answers.filter(Boolean))).every((values) => values.length === 4));
  session.close();

  const job = addon().train(SPEC, BATCH, { ...TRAINING, epochs: 1e9 });
  job.cancel();
  await t.throwsAsync(job.result, { message: /cancelled/ });
});
