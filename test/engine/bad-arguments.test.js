// Nothing that JavaScript passes to the native core may crash the process.
import { readFileSync } from 'node:fs';
import test from 'ava';
import { range } from '../../dist/base/collections.js';
import { Random } from '../../dist/base/random.js';
import { addon } from '../../dist/engine/addon.js';
import { BatchBuilder } from '../../dist/engine/batch.js';
import { coreAddon, int8Engines, isWasm, wasmCode } from '../../dist/engine/core.js';
import { placeNetwork } from '../../dist/engine/placement.js';
import { Instance } from '../../dist/engine/wasm/instance.js';
import { elmoSettings, untrainedLanguageModel } from '../../dist/learn/pretrain/elmo.js';
import { fileWith, freshPath, SEED } from '../support/index.js';
import { JSON_JUNK, RUNS, spoiled } from '../support/mutations.js';
import {
  randomBatch,
  randomBilstm,
  randomStaticVectors,
  randomTransformer,
  withDefinitions,
  withHead,
  withProjection,
} from '../support/random-networks.js';
import { TINY_ELMO } from '../support/tiny.js';

const JUNK = [
  ...JSON_JUNK,
  ...['int8', 'bf16', 'cuda:9', 'language-model', 'definitions', 1n, Symbol('junk'), () => {}],
  ...[new Int32Array(), Int32Array.of(0, -1, 2 ** 31 - 1), Float32Array.of(1, Number.NaN)],
];
const WORD_END = 259;
const FP32 = { device: 'cpu', precision: 'fp32' };
const INT8 = { device: 'cpu', precision: 'int8' };
const QUEUE = { threads: 1, maxBatchTokens: 8 };
const TRAINING = {
  trainable: ['head.bias'],
  batchSequences: 1,
  encoderLearningRate: 0.01,
  headLearningRate: 0.1,
  weightDecay: 0,
  warmupShare: 0,
  maxGradientNorm: 1,
  dropout: 0.1,
  seed: 1,
  threads: 1,
};

const SIZES = { hidden: 32, layers: 1, intermediate: 48, positions: 16 };
const SPEC = { ...withHead(randomTransformer(SIZES), 32), ...FP32 };
const BATCH = randomBatch([5, 3], { isLabelled: true });
const elmo = await untrainedLanguageModel(elmoSettings.parse(TINY_ELMO), new Random(1));
const spelled = new BatchBuilder();
spelled.addSequence([1, 2, 3, 4].flatMap((letter) => [letter, letter, WORD_END]));
spelled.addTarget(3, 6, { candidates: [1], label: [1] });
spelled.addTarget(6, 9, { candidates: [2], label: [1] });
const SPELLED = spelled.build();
const NETWORKS = {
  'a transformer': [SPEC, BATCH],
  'a projected transformer with relative positions': [
    withHead(
      withProjection(
        randomTransformer({ ...SIZES, distanceBuckets: 32, marksCapitals: true }),
        32,
        5,
      ),
      5,
    ),
    BATCH,
  ],
  'a transformer of odd sizes, with no head': [
    randomTransformer({
      ...SIZES,
      hidden: 63,
      heads: 3,
      layers: 2,
      outputLayers: 2,
      appendSentence: true,
    }),
    randomBatch([5, 3]),
  ],
  'a bi-encoder': [withDefinitions(randomTransformer(SIZES)), BATCH],
  'a BiLSTM': [withHead(await randomBilstm({ cells: 6 }), 12), BATCH],
  'static vectors': [withHead(randomStaticVectors(7), 7), BATCH],
  'an ELMo': [withHead({ ...elmo, encoder: { ...elmo.encoder, hidesTargets: false } }, 8), SPELLED],
  'a language model': [elmo, SPELLED],
};

/** Runs calls on spoiled arguments. Each must succeed or fail with a code, and some must fail. */
async function survives(t, valid, call) {
  await call(valid);
  const random = new Random(SEED);
  let refused = 0;
  for (let run = 0; run < 3 * RUNS; run++) {
    const name = random.pick(Object.keys(valid));
    try {
      await call({ ...valid, [name]: spoiled(valid[name], random, JUNK) });
    } catch (error) {
      if (!/^(?:INVALID_ARGUMENT|BAD_MODEL|COMPUTE_FAILED|IO_FAILED)$/.test(error.code))
        throw error;
      refused++;
    }
  }
  t.true(refused > RUNS);
}

async function using(opening, work) {
  const handle = await opening.result;
  try {
    return await work(handle);
  } finally {
    handle.close();
  }
}

const modules = {};

function infer(engine, spec, { queue, batch }) {
  if (isWasm(engine)) {
    modules[engine] ??= new WebAssembly.Module(wasmCode(engine));
    return new Instance({ module: modules[engine], spec, files: new Map() }).run(batch);
  }
  const inference = engine === 'libtorch' ? addon() : coreAddon().addon;
  return using(inference.openNetwork(spec, queue), (session) => session.submit(batch));
}

/** Named on their own, the encoder and the head get a larger share of the changes. */
function specOf({ spec, encoder, head }, valid) {
  if (encoder !== valid.encoder) return { ...spec, encoder };
  return head === valid.head ? spec : { ...spec, head };
}

for (const [name, [network, batch]] of Object.entries(NETWORKS)) {
  const { encoder, head } = network;

  const engines = placeNetwork(network, INT8).precision === 'int8' ? [...int8Engines()] : [];
  for (const engine of ['libtorch', ...engines]) {
    test.serial(`${engine} refuses bad networks and batches for ${name}`, (t) => {
      const spec = { ...network, ...(engine === 'libtorch' ? FP32 : INT8), engine };
      return survives(t, { spec, encoder, head, batch, queue: QUEUE }, (given) =>
        infer(engine, specOf(given, network), given),
      );
    });
  }

  if (!head) continue;

  test.serial(`the addon refuses bad training of ${name}`, (t) => {
    const path = freshPath('weights.bin');
    const options = { ...TRAINING, trainable: Object.keys(network.tensors) };
    const valid = {
      spec: { ...network, ...FP32 },
      encoder,
      head,
      batch,
      options,
      run: { from: 0, to: 1, seed: 1 },
    };
    return survives(t, valid, (given) =>
      using(addon().openTrainer(specOf(given, network), given.options), async (trainer) => {
        await trainer.train(given.batch, { ...given.run, epochs: 1 }).result; // two billion are valid
        await trainer.save({ path, withOptimiser: true }).result;
        await trainer.tensors().result;
      }),
    );
  });
}

test.serial('the addon refuses bad word2vec calls', (t) => {
  const outputPath = freshPath('vectors.bin');
  const ids = Int32Array.from({ length: 60 }, (_, i) => (i % 20 === 19 ? -1 : i % 3));
  // The last word is so common that the others count as rare, and none of them is skipped.
  const counts = Int32Array.of(20, 20, 20, 1e6);
  const training = { counts, dimensions: 5, window: 2, negatives: 2, threads: 2, seed: 1 };
  const search = {
    vectors: SPEC.tensors['head.weight'],
    queries: Int32Array.of(0, 3),
    count: 2,
    threads: 1,
  };
  return survives(t, { ids, training, search }, async (given) => {
    const corpusPath = fileWith('ids.bin', ArrayBuffer.isView(given.ids) ? given.ids : 'abc');
    await addon().word2vec({ ...given.training, epochs: 1, corpusPath, outputPath }).result;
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

test('a closed network or trainer refuses calls, and finishes what it has begun', async (t) => {
  const session = await addon().openNetwork(SPEC, QUEUE).result;
  session.close();
  t.throws(() => session.submit(BATCH), { message: /closed/ });

  const trainer = await addon().openTrainer(SPEC, TRAINING).result;
  const running = trainer.train(BATCH, { epochs: 3, seed: 1 });
  trainer.close();
  t.throws(() => trainer.train(BATCH, { epochs: 1, seed: 1 }), { message: /closed/ });
  await t.notThrowsAsync(running.result);
});

test('a cancelled job stops', async (t) => {
  const trainer = await addon().openTrainer(SPEC, TRAINING).result;
  const job = trainer.train(BATCH, { epochs: 1e9, seed: 1 });
  trainer.close();
  job.cancel();
  await t.throwsAsync(job.result, { message: /cancelled/ });
});
