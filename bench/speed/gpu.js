// The `gpu` rows: bert-base's shape against Hugging Face. Speed does not depend on the weights, so
// they are random and nothing is downloaded. Both sides are handed token ids.
import { join } from 'node:path';
import { chunks, getOrCreate, range, sum } from '../../dist/base/collections.js';
import { withScratchFolder } from '../../dist/base/output.js';
import { addon } from '../../dist/models/addon.js';
import { BatchBuilder } from '../../dist/models/batch.js';
import { loadEncoder } from '../../dist/models/checkpoint.js';
import { readSafetensors } from '../../dist/models/formats/safetensors.js';
import { Network } from '../../dist/models/network.js';
import { placeInference, placeTraining } from '../../dist/models/placement.js';
import { Trainer } from '../../dist/models/trainer.js';
import { segmenter } from '../../dist/text/english/analyser.js';
import { environment } from '../../scripts/python.mjs';
import { median, readTexts, startPythonPeer } from './common.js';

const SENTENCES_PER_RUN = { encode: 12_000, latency: 100, train: 960 };
const SENTENCES_PER_REQUEST = 256;
const [VOCABULARY_SIZE, WIDTH] = [30_522, 768];
const [OPENING, CLOSING, FIRST_WORD] = [2, 3, 5];
// With long words in two tokens, sentences are about as long as WordPiece makes them.
const MAX_TOKEN_LETTERS = 8;
const [CLASSES, SENSES_PER_WORD] = [1000, 4];
const TRAINING = {
  batchSequences: 32,
  encoderLearningRate: 5e-5,
  headLearningRate: 5e-5,
  weightDecay: 0,
  warmupShare: 0,
  maxGradientNorm: 1,
  dropout: 0.1,
};

/** Each sentence as token ids, and every fourth word as a range of them with made-up senses. */
async function readSlices(seed, sentencesPerSlice) {
  const numbers = new Map();
  const idOf = (key) =>
    FIRST_WORD + (getOrCreate(numbers, key, () => numbers.size) % (VOCABULARY_SIZE - FIRST_WORD));
  const tokenise = (text) => {
    const sentence = { ids: [OPENING], targets: [] };
    let words = 0;
    for (const { key, isWord } of segmenter.tokens(text)) {
      const [start, id] = [sentence.ids.length, idOf(key)];
      const end = sentence.ids.push(...(key.length > MAX_TOKEN_LETTERS ? [id, id] : [id]));
      if (isWord && words++ % 4 === 0) sentence.targets.push([start, end, id % CLASSES]);
    }
    sentence.ids.push(CLOSING);
    return sentence;
  };
  return (await readTexts(seed, sentencesPerSlice)).map((texts) =>
    texts.map(tokenise).filter(({ ids, targets }) => targets.length > 0 && ids.length <= 512),
  );
}

/** A word's senses are neighbouring classes, and the first is its label. */
function batchOf(sentences, isLabelled = false) {
  const builder = new BatchBuilder();
  const label = range(SENSES_PER_WORD).map((i) => Number(i === 0));
  for (const { ids, targets } of sentences) {
    builder.addSequence(ids);
    for (const [start, end, sense] of targets) {
      builder.addTarget(
        start,
        end,
        isLabelled ? { candidates: range(SENSES_PER_WORD, sense), label } : {},
      );
    }
  }
  return builder.build();
}

function checkClose(what, ours, theirs) {
  const lengthOf = (values) => Math.sqrt(sum(values.map((value) => value ** 2)));
  const error = lengthOf(theirs.map((value, i) => value - ours[i])) / lengthOf(theirs);
  if (!(error < 0.1)) throw new Error(`The two sides' ${what} differ by ${error} of their length.`);
}

async function secondsOf(work) {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

/** A row, given the peer, the network that the peer made up, and the sentences. */
function gpuRow(task, race) {
  return async (options) => {
    if (addon().capabilities().cudaDevices === 0) return { skipped: 'there is no GPU' };
    const python =
      process.env.POLYSEME_GPU_PYTHON ??
      join(environment('gpu', ['torch>=2.11', 'transformers', 'accelerate']), 'python');
    return withScratchFolder(async (folder) => {
      const classes = CLASSES + SENSES_PER_WORD;
      const settings = { folder, classes, sensesPerWord: SENSES_PER_WORD, ...TRAINING };
      const peer = startPythonPeer(python, 'gpu.py', settings);
      try {
        const slices = await readSlices(options.seed, SENTENCES_PER_RUN[task]);
        await peer.ask({ task: 'save' });
        const { config: encoder, tensors } = await loadEncoder(folder);
        const head = await readSafetensors(join(folder, 'head.safetensors'));
        const wishes = { device: 'cuda', threads: options.threads };
        return await race({ peer, encoder, tensors, head, slices, wishes });
      } finally {
        await peer.stop();
      }
    });
  };
}

export const gpuEncodeVsPytorch = gpuRow(
  'encode',
  async ({ peer, encoder, tensors, slices, wishes }) => {
    const [warmUp, ...timed] = slices;
    const network = await Network.open({ encoder, tensors }, placeInference(wishes));
    const encode = async (sentences) => {
      const requests = [...chunks(sentences, SENTENCES_PER_REQUEST)].map((part) => batchOf(part));
      const start = performance.now();
      const answers = await Promise.all(requests.map((request) => network.run(request)));
      return { seconds: (performance.now() - start) / 1000, last: answers.at(-1).slice(-WIDTH) };
    };
    await encode(warmUp);
    const batchSize = await peer.ask({ task: 'tune', sentences: warmUp });
    console.error(`Hugging Face is fastest with batches of ${batchSize}.`);

    const rates = { ours: [], peer: [] };
    for (const sentences of timed) {
      const ours = await encode(sentences);
      const theirs = await peer.ask({ task: 'encode', sentences, batch_size: batchSize });
      checkClose('vectors', ours.last, theirs.last);
      const tokens = sum(sentences.map(({ ids }) => ids.length));
      rates.ours.push(tokens / ours.seconds);
      rates.peer.push(tokens / theirs.seconds);
    }
    await network.close();
    return { ours: median(rates.ours), peer: median(rates.peer), unit: 'tokens/s' };
  },
);

export const gpuLatencyVsPytorch = gpuRow(
  'latency',
  async ({ peer, encoder, tensors, slices, wishes }) => {
    const network = await Network.open({ encoder, tensors }, placeInference(wishes));
    const runs = [];
    for (const sentences of slices) {
      const times = [];
      let vectors;
      for (const sentence of sentences) {
        const start = performance.now();
        vectors = await network.run(batchOf([sentence]));
        times.push((performance.now() - start) / 1000);
      }
      const theirs = await peer.ask({ task: 'latency', sentences });
      checkClose('vectors', vectors.slice(-WIDTH), theirs.last);
      runs.push({ ours: median(times), peer: median(theirs.times) });
    }
    await network.close();
    const rateOf = (side) => 1 / median(runs.slice(1).map((run) => run[side]));
    return { ours: rateOf('ours'), peer: rateOf('peer'), unit: 'sentences/s, one at a time' };
  },
);

export const gpuTrainVsPytorch = gpuRow(
  'train',
  async ({ peer, encoder, tensors, head, slices, wishes }) => {
    const spec = {
      encoder,
      head: { classes: head['head.bias'].shape[0], parts: 1 },
      tensors: { ...tensors, ...head },
    };
    const placement = placeTraining(wishes);
    const sample = slices[0].slice(0, TRAINING.batchSequences);
    // The lowest layer's gradient has passed through all the others.
    const name = 'embeddings.LayerNorm.weight';
    const check = { ...TRAINING, trainable: [name], dropout: 0, epochs: 1, seed: 1, threads: 1 };
    const gradients = await addon().gradients(
      { ...spec, ...placement },
      batchOf(sample, true),
      check,
    ).result;
    checkClose(
      'gradients',
      gradients[name].values,
      await peer.ask({ task: 'gradient', sentences: sample, name }),
    );

    const trainer = await Trainer.open(
      spec,
      { ...TRAINING, trainable: Object.keys(spec.tensors) },
      placement,
    );
    const runs = [];
    for (const sentences of slices) {
      const ours = await secondsOf(() =>
        trainer.train(batchOf(sentences, true), { epochs: 1, seed: 1 }),
      );
      const theirs = await peer.ask({ task: 'train', sentences });
      runs.push({ ours: sentences.length / ours, peer: sentences.length / theirs });
    }
    trainer.close();
    const rateOf = (side) => median(runs.slice(1).map((run) => run[side]));
    return { ours: rateOf('ours'), peer: rateOf('peer'), unit: 'examples/s' };
  },
);
