// The CPU's fp32, which transformer-parity.test.js holds to PyTorch, is the standard for all of these.
import { execFileSync } from 'node:child_process';
import test from 'ava';
import { argmax, chunks, range } from '../../dist/base/collections.js';
import { Random } from '../../dist/base/random.js';
import { addon } from '../../dist/engine/addon.js';
import { Network } from '../../dist/engine/network.js';
import { load } from '../../dist/index.js';
import { loadWordNet } from '../../dist/inventory/wordnet.js';
import { elmoSettings, untrainedLanguageModel } from '../../dist/learn/pretrain/elmo.js';
import { node, testIf } from '../support/index.js';
import {
  CLASSES,
  randomBatch,
  randomBilstm,
  randomStaticVectors,
  randomTransformer,
  trainOnce,
  VOCABULARY_SIZE,
  withDefinitions,
  withHead,
  withProjection,
} from '../support/random-networks.js';

const gpuTest = testIf(addon().capabilities().cudaDevices > 0, 'no GPU', test.serial);
const CPU = { device: 'cpu', precision: 'fp32', threads: 2 };
const GPU = { device: 'cuda:0', precision: 'bf16', threads: 2 };
const TOLERANCES = { fp32: 2e-3, bf16: 0.04 };
const TRAINING = {
  epochs: 4,
  batchSequences: 16,
  encoderLearningRate: 0.002,
  headLearningRate: 0.1,
  weightDecay: 0.01,
  warmupShare: 0.1,
  maxGradientNorm: 1,
  dropout: 0,
  seed: 1,
};

// Around the kernel's tiles of 16, and one that is far longer than the others.
const LENGTHS = [1, 2, 15, 16, 17, 31, 32, 33, 300, ...range(40, 5)];
const WORD_END = 259;

const elmo = await untrainedLanguageModel(elmoSettings.parse({}), new Random(1));
const MPNET = randomTransformer({ hidden: 384, heads: 6, distanceBuckets: 32, firstPosition: 2 });
const NETWORKS = {
  BERT: {
    spec: randomTransformer({ marksCapitals: true }),
    width: 128,
    spell: (id) => [id % 3 ? id : id + VOCABULARY_SIZE],
  },
  'MiniLM with two layers and the sentence': {
    spec: randomTransformer({
      heads: 4,
      layers: 3,
      outputLayers: 2,
      outputStep: 2,
      appendSentence: true,
    }),
    width: 384,
  },
  MPNet: { spec: MPNET, width: 384 },
  'MPNet with its attention bias frozen': { spec: MPNET, width: 384, frozen: /relative/ },
  'a transformer with some tensors frozen': {
    spec: randomTransformer(),
    width: 128,
    frozen: /^embeddings|query|value.weight|intermediate/,
  },
  'a transformer of odd widths': { spec: randomTransformer({ hidden: 60, heads: 5 }), width: 60 },
  ELMo: {
    spec: { encoder: { ...elmo.encoder, hidesTargets: false }, tensors: elmo.tensors },
    width: 128,
    spell: (id) => [id, id % 7, WORD_END],
  },
  BiLSTM: { spec: await randomBilstm(), width: 128 },
  'static vectors': { spec: randomStaticVectors(50), width: 50 },
};

function relativeError(values, expected) {
  let [error, size] = [0, 0];
  for (const [i, value] of expected.entries()) {
    error += (values[i] - value) ** 2;
    size += value ** 2;
  }
  return Math.sqrt(error / size);
}

async function runEach(spec, placement, batches) {
  const network = await Network.open(spec, placement);
  const results = [];
  for (const batch of batches) results.push(await network.run(batch));
  await network.close();
  return results;
}

async function checkGradients(t, precision, spec, examples, options) {
  const [expected, found] = await Promise.all(
    [CPU, { ...GPU, precision }].map(
      (placement) =>
        addon().gradients({ ...spec, ...placement }, examples, {
          ...TRAINING,
          threads: 2,
          ...options,
        }).result,
    ),
  );
  // A key's bias has no effect, so its gradient is nothing but rounding noise.
  for (const name of options.trainable.filter((name) => !name.endsWith('key.bias'))) {
    const error = relativeError(found[name].values, expected[name].values);
    t.true(error < 2 * TOLERANCES[precision], `${name} is off by ${error}`);
  }
}

const labelsOf = (scores) => [...chunks(scores, CLASSES)].map(argmax);
const agreement = (a, b) => a.filter((label, i) => label === b[i]).length / a.length;

for (const [name, { spec, width, spell, frozen }] of Object.entries(NETWORKS)) {
  for (const [precision, tolerance] of Object.entries(TOLERANCES)) {
    gpuTest(`${name} gives the CPU's vectors in ${precision}`, async (t) => {
      // The small batches are replayed, some by a graph that another of them recorded.
      const batches = [
        [...LENGTHS, ...LENGTHS],
        [20],
        [9],
        [30],
        [3, 4, 5],
        [1],
        [70, 2],
        [2, 90],
      ].map((lengths, seed) => randomBatch(lengths, { seed, spell }));
      const expected = await runEach(spec, CPU, batches);
      const found = await runEach(spec, { ...GPU, precision }, batches);
      const errors = found.map((values, i) => relativeError(values, expected[i]));
      t.true(Math.max(...errors) < tolerance, String(errors));
    });

    gpuTest(`${name} gives the CPU's gradients in ${precision}`, async (t) => {
      const classifier = withHead(spec, width);
      const trainable = Object.keys(classifier.tensors).filter((key) => !frozen?.test(key));
      await checkGradients(
        t,
        precision,
        classifier,
        randomBatch(LENGTHS, { isLabelled: true, spell }),
        { trainable },
      );
    });
  }

  gpuTest(
    `${name} learns with dropout, and then labels 99% of words as the CPU does`,
    async (t) => {
      const untrained = withHead(spec, width);
      const trainable = Object.keys(untrained.tensors).filter((key) => !frozen?.test(key));
      const examples = randomBatch(Array(400).fill(20), { isLabelled: true, spell });
      const options = { ...TRAINING, trainable, dropout: 0.1 };
      const learned = await trainOnce(untrained, examples, options, GPU);

      const trained = { ...untrained, tensors: { ...untrained.tensors, ...learned } };
      const unseen = randomBatch(Array(400).fill(20), { seed: 2, isLabelled: true, spell });
      const [[onCpu], [onGpu]] = [
        await runEach(trained, CPU, [unseen]),
        await runEach(trained, GPU, [unseen]),
      ];
      t.true(agreement(labelsOf(onGpu), labelsOf(unseen.labels)) > 0.5);
      t.true(agreement(labelsOf(onGpu), labelsOf(onCpu)) >= 0.99);
    },
  );
}

gpuTest("a projected bi-encoder gives the CPU's gradients", (t) => {
  const spec = withDefinitions(withProjection(randomTransformer(), 128, 32));
  return checkGradients(t, 'bf16', spec, randomBatch(LENGTHS, { isLabelled: true }), {
    trainable: Object.keys(spec.tensors),
  });
});

gpuTest("the shipped model labels 99% of words as the CPU's fp32 does", async (t) => {
  const wordNet = await loadWordNet();
  const ids = wordNet.synsetIds().filter((_, i) => i % 50 === 1);
  const glosses = ids.map((id) => wordNet.synset(id).gloss);
  const sensesOn = async (options) => {
    const model = await load(undefined, options);
    const tagged = await Promise.all(glosses.map((gloss) => model.tag(gloss)));
    await model.close();
    const entries = tagged.flatMap(({ spans }, i) =>
      spans.map(({ start, end, sense }) => [`${i} ${start} ${end}`, sense]),
    );
    return new Map(entries);
  };
  const expected = await sensesOn({ device: 'cpu', precision: 'fp32' });
  const found = await sensesOn({ device: 'cuda' });
  const share =
    [...expected].filter(([place, sense]) => found.get(place) === sense).length / expected.size;
  t.log(`${share} of ${expected.size} words`);
  t.true(share >= 0.99);
});

gpuTest('concurrent calls to two networks, beside training, get their own answers', async (t) => {
  const { spec, width } = NETWORKS.BERT;
  const batches = range(100).map((seed) => randomBatch(LENGTHS.slice(seed % 49), { seed }));
  const expected = await runEach(spec, CPU, batches);
  const classifier = withHead(spec, width);
  const training = trainOnce(
    classifier,
    randomBatch(Array(1000).fill(20), { isLabelled: true }),
    { ...TRAINING, trainable: Object.keys(classifier.tensors), dropout: 0.1 },
    GPU,
  );
  const networks = [await Network.open(spec, GPU), await Network.open(spec, GPU)];
  for (const group of chunks(range(batches.length), 5)) {
    const found = await Promise.all(group.map((i) => networks[i % 2].run(batches[i])));
    t.true(group.every((i, j) => relativeError(found[j], expected[i]) < TOLERANCES.bf16));
  }
  await Promise.all([training, ...networks.map((network) => network.close())]);
});

gpuTest('batches shrink when memory runs out, in tagging and in training', async (t) => {
  const query = ['--query-gpu=memory.total', '--format=csv,noheader,nounits'];
  const totalMiB = Number.parseInt(execFileSync('nvidia-smi', query), 10);
  const from = (path) => JSON.stringify(new URL(path, import.meta.url).href);
  // 16,000 tokens need 1,000 MiB in the middle of this network's layers.
  const script = `
    import { Network } from ${from('../../dist/engine/network.js')};
    import * as random from ${from('../support/random-networks.js')};
    const spec = random.withHead(random.randomTransformer({ intermediate: 32768 }), 128);
    const placement = ${JSON.stringify({ ...GPU, threads: 1 })};
    const batch = random.randomBatch(Array(400).fill(40), { isLabelled: true });
    const options = { ...${JSON.stringify(TRAINING)}, batchSequences: 400 };
    const trainable = ['head.weight', 'embeddings.LayerNorm.bias'];
    const learned = await random.trainOnce(spec, batch, { ...options, trainable }, placement);
    const network = await Network.open({ ...spec, tensors: { ...spec.tensors, ...learned } }, placement);
    console.log(JSON.stringify([...(await network.run(batch))]));`;
  const [ample, scarce] = await Promise.all(
    [1, 700 / totalMiB].map(async (share) => {
      const { stdout, stderr, status } = await node(['--input-type=module', '-e', script], {
        env: { PYTORCH_CUDA_ALLOC_CONF: `per_process_memory_fraction:${share}` },
      });
      t.is(status, 0, stderr);
      return JSON.parse(stdout);
    }),
  );
  t.true(relativeError(scarce, ample) < TOLERANCES.bf16);
});
