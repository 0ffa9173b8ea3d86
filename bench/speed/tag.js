// The rows of the shipped models: raw sentences to spans, a file of them to JSONL, and one at a time.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Writable } from 'node:stream';
import { shippedModelPath } from '../../dist/base/paths.js';
import { Random } from '../../dist/base/random.js';
import { withScratchFolder } from '../../dist/base/temporary.js';
import { dot, normaliseParts } from '../../dist/base/vectors.js';
import { toJsonLine } from '../../dist/corpus/jsonl.js';
import { batchOf } from '../../dist/encoders/batching.js';
import { addon } from '../../dist/engine/addon.js';
import { Network } from '../../dist/engine/network.js';
import { load, tagFiles } from '../../dist/index.js';
import { readModel } from '../../dist/model/folder.js';
import { environment } from '../../scripts/python.mjs';
import { gpuPython, median, medianRates, readTexts, startPythonPeer } from './common.js';
import { checkPeer, race } from './encode.js';
import { startContestant, startOpenvino, startOrt, startTransformersJs } from './sides.js';
import { firstOf, readSlices, wordsIn } from './slices.js';

const GLOSSBERT_PAIRS_TIMED = 64;

/** The seconds that tagging takes, with reading the file and formatting the result. */
function secondsToTag(model, texts) {
  return withScratchFolder(async (folder) => {
    const path = join(folder, 'sentences.jsonl');
    await writeFile(path, texts.map((text) => toJsonLine({ text })).join(''));
    const output = new Writable({ write: (_piece, _encoding, done) => done() });
    const start = performance.now();
    const { documents, spans } = await tagFiles(model, path, { output });
    const seconds = (performance.now() - start) / 1000;
    if (documents !== texts.length || spans < wordsIn(texts) / 3)
      throw new Error(`Only ${spans} words of ${documents} sentences were tagged.`);
    return seconds;
  });
}

/** `peerSeconds` is asked about each slice, the warm-up too. */
async function raceOnFiles(options, slices, peerSeconds) {
  const model = await load(undefined, options);
  const runs = [];
  for (const [i, texts] of slices.entries()) {
    const seconds = { ours: await secondsToTag(model, texts), peer: await peerSeconds(i, model) };
    runs.push({ ours: wordsIn(texts) / seconds.ours, peer: wordsIn(texts) / seconds.peer });
  }
  await model.close();
  return medianRates(runs, 'words/s');
}

export async function tagVsOpenvino({ seed, threads, scale }, model = 'default') {
  const slices = await readSlices(seed, 3000 * scale);
  const peer = await startOpenvino(threads, firstOf(slices[0], 600 * scale));
  return race(await startContestant({ side: 'tagger', model, threads }), peer, slices, 'words');
}

export const tagFastVsOpenvino = (settings) => tagVsOpenvino(settings, 'fast');

export async function wasmVsOrtWeb({ seed, threads, scale }) {
  const slices = await readSlices(seed, 400 * scale);
  const trial = firstOf(slices[0], 100 * scale);
  const peer = await startOrt('onnxruntime-web', threads, trial, [1, 4, 8]);
  const ours = await startContestant({ side: 'tagger', threads }, { execArgv: ['--no-addons'] });
  return race(ours, peer, slices, 'words');
}

/** A slice would take GlossBERT an hour, so it is timed on a sample of the slice's pairs. */
export async function tagVsGlossBert({ seed, threads, scale }) {
  const python = join(environment('reference', ['torch', 'transformers']), 'python');
  const peer = startPythonPeer(python, 'glossbert.py', { threads });
  const slices = await readTexts(seed, 1000 * scale);
  return raceOnFiles({ device: 'cpu', threads }, slices, async (i, model) => {
    const pairs = [];
    for await (const { text, spans } of model.tagAll(slices[i])) {
      for (const { start, end, lemma, pos } of spans) {
        // It is told the part of speech, and is spared the words with one sense.
        const [word, senses] = [text.slice(start, end), model.senses(lemma, pos)];
        const marked = `${text.slice(0, start)}" ${word} "${text.slice(end)}`;
        if (senses.length > 1)
          pairs.push(...senses.map(({ gloss }) => [marked, `${word} : ${gloss}`]));
      }
    }
    // Runs of 32 neighbours, which is how it batches them, so that padding is as it would be.
    const random = new Random(seed + i);
    const batches = Array.from({ length: GLOSSBERT_PAIRS_TIMED / 32 }, () =>
      random.below(pairs.length - 32),
    ).map((first) => pairs.slice(first, first + 32));
    const { seconds, scores } = await peer.ask(batches);
    if (scores !== GLOSSBERT_PAIRS_TIMED) throw new Error(`GlossBERT scored ${scores} pairs.`);
    return (seconds * pairs.length) / GLOSSBERT_PAIRS_TIMED;
  }).finally(peer.stop);
}

export async function latencyVsTransformersJs({ seed, threads, scale }) {
  const slices = await readSlices(seed, 600 * scale);
  const peer = await startTransformersJs(threads);
  await checkPeer(peer, slices[0]);
  const model = await load(undefined, { device: 'cpu', threads });
  const runs = [];
  for (const { sentences } of slices) {
    const seconds = { ours: [], peer: [] };
    for (const { text } of sentences) {
      const start = performance.now();
      await model.tag(text);
      seconds.ours.push((performance.now() - start) / 1000);
    }
    for (const sentence of sentences) {
      const alone = { sentences: [{ ...sentence, tokenRanges: [] }], targetCount: 0 };
      seconds.peer.push(await peer.run(alone));
    }
    runs.push({ ours: 1 / median(seconds.ours), peer: 1 / median(seconds.peer) });
  }
  peer.stop();
  await model.close();
  return medianRates(runs, 'requests/s at p50');
}

export async function gpuTagVsPytorch({ seed, threads }) {
  if (addon().capabilities().cudaDevices === 0) return { skipped: 'there is no GPU' };
  const python = gpuPython();
  const peer = startPythonPeer(python, 'gpu_tag.py', { folder: shippedModelPath });
  try {
    const slices = await readTexts(seed, 60_000);
    await checkSameEncoder(peer);
    let batchSize;
    return await raceOnFiles({ device: 'cuda', threads }, slices, async (i) => {
      batchSize ??= await peer.ask({ task: 'best_batch_size', texts: slices[i].slice(0, 20_000) });
      return peer.ask({ task: 'seconds', texts: slices[i], batch_size: batchSize });
    });
  } finally {
    await peer.stop();
  }
}

async function checkSameEncoder(peer) {
  const text = 'banks of the river';
  const { encoder } = await readModel(shippedModelPath);
  const network = await Network.open(
    { encoder: encoder.config, tensors: encoder.tensors },
    { device: 'cuda:0', precision: 'bf16', threads: 1 },
  );
  const ours = await network.run(await batchOf(encoder, [{ text, start: 0, end: 5 }]));
  await network.close();
  const theirs = Float32Array.from(await peer.ask({ task: 'first_vector', text }));
  const cosine = dot(normaliseParts(ours, 1), normaliseParts(theirs, 1));
  if (!(cosine > 0.99))
    throw new Error(`The two sides computed different vectors: cosine ${cosine}.`);
}
