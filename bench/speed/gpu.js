// The `gpu` rows: bert-base's shape against Hugging Face. Speed does not depend on the weights, so
// they are random and nothing is downloaded. Both sides are handed token ids.
import { join } from 'node:path';
import { chunks, getOrCreate, range, sum } from '../../dist/base/collections.js';
import { withScratchFolder } from '../../dist/base/temporary.js';
import { loadEncoder } from '../../dist/encoders/checkpoint.js';
import { addon } from '../../dist/engine/addon.js';
import { Network } from '../../dist/engine/network.js';
import { placeInference, placeTraining } from '../../dist/engine/placement.js';
import { segmenter } from '../../dist/text/english/analyser.js';
import { readSafetensors } from '../../dist/weights/safetensors.js';
import { gpuPython, median, medianRates, readTexts, startPythonPeer, TRAINING } from './common.js';
import { batchOf, checkClose, HEAD, prepareTraining, senseOf, timed } from './fine-tuning.js';

const SENTENCES_PER_REQUEST = 256;
const [VOCABULARY_SIZE, WIDTH] = [30_522, 768];
const [OPENING, CLOSING, FIRST_WORD] = [2, 3, 5];
// With long words in two tokens, sentences are about as long as WordPiece makes them.
const MAX_TOKEN_LETTERS = 8;
const TOLERANCE = 0.1;

/** Each sentence as token ids, and every fourth word as a range of them with made-up senses. */
async function* readSlices(seed, sentencesPerSlice) {
  const numbers = new Map();
  const idOf = (key) =>
    FIRST_WORD + (getOrCreate(numbers, key, () => numbers.size) % (VOCABULARY_SIZE - FIRST_WORD));
  const tokenize = (text) => {
    const sentence = { ids: [OPENING], targets: [] };
    let words = 0;
    for (const { key, isWord } of segmenter.tokens(text)) {
      const [start, id] = [sentence.ids.length, idOf(key)];
      const end = sentence.ids.push(...(key.length > MAX_TOKEN_LETTERS ? [id, id] : [id]));
      if (isWord && words++ % 4 === 0) sentence.targets.push([start, end, senseOf(id)]);
    }
    sentence.ids.push(CLOSING);
    return sentence;
  };
  for (const texts of await readTexts(seed, sentencesPerSlice)) {
    yield texts.map(tokenize).filter(({ ids, targets }) => targets.length > 0 && ids.length <= 512);
  }
}

/**
 * `prepare` gets the peer and the network that the peer made up. It returns `race`, which gives
 * each side's rate on some sentences, and `close`.
 */
function gpuRow(prepare, sentencesPerRun, unit) {
  return async ({ seed, threads }) => {
    if (addon().capabilities().cudaDevices === 0) return { skipped: 'there is no GPU' };
    const python = gpuPython();
    return withScratchFolder(async (folder) => {
      const settings = { folder, ...HEAD, ...TRAINING };
      const peer = startPythonPeer(python, 'gpu.py', settings);
      try {
        await peer.ask({ task: 'save' });
        const { config: encoder, tensors } = await loadEncoder(folder);
        const head = await readSafetensors(join(folder, 'head.safetensors'));
        const { race, close } = await prepare(
          peer,
          { encoder, tensors },
          { device: 'cuda', threads },
          head,
        );
        const runs = [];
        for await (const sentences of readSlices(seed, sentencesPerRun))
          runs.push(await race(sentences));
        await close();
        return medianRates(runs, unit);
      } finally {
        await peer.stop();
      }
    });
  };
}

async function prepareEncode(peer, spec, wishes) {
  const network = await Network.open(spec, placeInference(wishes));
  let batchSize;
  const race = async (sentences) => {
    const requests = [...chunks(sentences, SENTENCES_PER_REQUEST)].map((part) => batchOf(part));
    const ours = await timed(() => Promise.all(requests.map((request) => network.run(request))));
    batchSize ??= await peer.ask({ task: 'best_batch_size', sentences });
    const theirs = await peer.ask({ task: 'encode', sentences, batch_size: batchSize });
    checkClose('vectors', ours.result.at(-1).slice(-WIDTH), theirs.last, TOLERANCE);
    const tokens = sum(sentences.map(({ ids }) => ids.length));
    return { ours: tokens / ours.seconds, peer: tokens / theirs.seconds };
  };
  return { race, close: () => network.close() };
}

async function prepareLatency(peer, spec, wishes) {
  const network = await Network.open(spec, placeInference(wishes));
  const race = async (sentences) => {
    const ours = [];
    for (const sentence of sentences)
      ours.push(await timed(() => network.run(batchOf([sentence]))));
    const theirs = await peer.ask({ task: 'latency', sentences });
    checkClose('vectors', ours.at(-1).result.slice(-WIDTH), theirs.last, TOLERANCE);
    return { ours: 1 / median(ours.map(({ seconds }) => seconds)), peer: 1 / median(theirs.times) };
  };
  return { race, close: () => network.close() };
}

function prepareTrain(peer, { encoder, tensors }, wishes, head) {
  const spec = { encoder, tensors: { ...tensors, ...head } };
  const sample = range(8, 1).map((i) => ({ ids: range(5 * i, 100 * i), targets: [[1, 3, i]] }));
  return prepareTraining(peer, spec, placeTraining(wishes), sample, TOLERANCE);
}

export const gpuEncodeVsPytorch = gpuRow(prepareEncode, 12_000, 'tokens/s');
export const gpuLatencyVsPytorch = gpuRow(prepareLatency, 100, 'requests/s at p50');
export const gpuTrainVsPytorch = gpuRow(prepareTrain, 800, 'examples/s');
