// The `bilstm` row: training the paper's tagger, which gives every word one of about 900 categories.
// The labels are made up, which changes neither side's work.
import { join } from 'node:path';
import { getOrCreate, range, sum } from '../../dist/base/collections.js';
import { Random } from '../../dist/base/random.js';
import { withScratchFolder } from '../../dist/base/temporary.js';
import { untrainedLstm } from '../../dist/encoders/bilstm.js';
import { BatchBuilder } from '../../dist/engine/batch.js';
import { Network } from '../../dist/engine/network.js';
import { placeTraining } from '../../dist/engine/placement.js';
import { Trainer } from '../../dist/engine/trainer.js';
import { segmenter } from '../../dist/text/english/analyser.js';
import { writeSafetensors } from '../../dist/weights/safetensors.js';
import { environment } from '../../scripts/python.mjs';
import { median, readTexts, startPythonPeer } from './common.js';

const SENTENCES_PER_RUN = 640;
const CLASSES = 895;
const SENSES_PER_WORD = 4;
const [WIDTH, CELLS] = [300, 300];
const TRAINING = {
  batchSequences: 32,
  encoderLearningRate: 1e-3,
  headLearningRate: 1e-3,
  weightDecay: 0,
  warmupShare: 0,
  maxGradientNorm: 1,
  dropout: 0.2,
};

/** Each sentence as its words' ids and their classes. */
async function readSlices(seed) {
  const ids = new Map();
  const random = new Random(seed);
  const slices = (await readTexts(seed, SENTENCES_PER_RUN)).map((texts) =>
    texts.map((text) => {
      const words = segmenter.tokens(text).map(({ key }) => getOrCreate(ids, key, () => ids.size));
      return { words, labels: words.map((word) => random.pick(sensesOf(word))) };
    }),
  );
  return { slices, vocabularySize: ids.size };
}

const sensesOf = (word) => range(SENSES_PER_WORD).map((i) => (word + 101 * i) % CLASSES);

function batchOf(sentences) {
  const builder = new BatchBuilder();
  for (const { words, labels } of sentences) {
    builder.addSequence(words);
    for (const [i, word] of words.entries()) {
      const candidates = labels && sensesOf(word);
      const label = candidates?.map((sense) => Number(sense === labels[i]));
      builder.addTarget(i, i + 1, { candidates, label });
    }
  }
  return builder.build();
}

async function untrained(vocabularySize, random) {
  const noise = (...shape) => ({
    shape,
    values: new Float32Array(shape.reduce((a, b) => a * b)).map(() => random.next() - 0.5),
  });
  const encoder = { kind: 'bilstm', vocabularySize, width: WIDTH, cells: CELLS, layers: 2 };
  const tensors = {
    ...(await untrainedLstm(encoder, random)),
    vectors: noise(vocabularySize, WIDTH),
    'head.weight': noise(CLASSES, 2 * CELLS),
    'head.bias': noise(CLASSES),
  };
  return { encoder, tensors };
}

async function checkSameNetwork(spec, peer, { words }) {
  const network = await Network.open(spec, { device: 'cpu', precision: 'fp32', threads: 1 });
  const ours = await network.run(batchOf([{ words }]));
  await network.close();
  const theirs = await peer.ask({ encode: words });
  if (!theirs.every((value, i) => Math.abs(value - ours[i]) < 1e-4))
    throw new Error('The two sides computed different states.');
}

export function bilstmVsPytorch({ seed, threads }) {
  return withScratchFolder(async (folder) => {
    const { slices, vocabularySize } = await readSlices(seed);
    const [warmUp, ...timed] = slices;
    const spec = await untrained(vocabularySize, new Random(seed));
    const weights = join(folder, 'weights.safetensors');
    await writeSafetensors(weights, spec.tensors);
    const python = join(environment('reference', ['torch', 'transformers']), 'python');
    const peer = startPythonPeer(python, 'bilstm.py', { weights, threads, ...TRAINING });
    await checkSameNetwork(spec, peer, warmUp[0]);

    const trainer = await Trainer.open(
      { ...spec, head: { classes: CLASSES, parts: 1 } },
      { ...TRAINING, trainable: Object.keys(spec.tensors).filter((name) => name !== 'vectors') },
      placeTraining({ device: 'cpu', threads }),
    );
    const trainOurs = async (sentences) => {
      const start = performance.now();
      await trainer.train(batchOf(sentences), { epochs: 1, seed });
      return (performance.now() - start) / 1000;
    };
    await trainOurs(warmUp);
    const trials = [];
    for (const bf16 of [false, true]) {
      await peer.ask({ train: warmUp.slice(0, 64), bf16 });
      trials.push(await peer.ask({ train: warmUp.slice(64, 256), bf16 }));
    }
    const bf16 = trials[1] < trials[0];
    console.error(`PyTorch is fastest in ${bf16 ? 'bf16' : 'fp32'}.`);

    const rates = { ours: [], peer: [] };
    for (const sentences of timed) {
      const tokens = sum(sentences.map(({ words }) => words.length));
      rates.ours.push(tokens / (await trainOurs(sentences)));
      rates.peer.push(tokens / (await peer.ask({ train: sentences, bf16 })));
    }
    trainer.close();
    peer.stop();
    return { ours: median(rates.ours), peer: median(rates.peer), unit: 'tokens/s' };
  });
}
