// The `encode` rows: MiniLM-L6's vector for every fourth word of a stretch of Wikipedia.
import { fork } from 'node:child_process';
import { range, sum } from '../../dist/base/collections.js';
import { dot, normaliseParts } from '../../dist/base/vectors.js';
import { batchOf } from '../../dist/encoders/batching.js';
import { loadEncoder } from '../../dist/encoders/checkpoint.js';
import { segmenter } from '../../dist/text/english/analyser.js';
import { median, readTexts } from './common.js';
import { installPeer, prepareOnnxModel } from './peers.js';

export const ENCODER = 'sentence-transformers/all-MiniLM-L6-v2';

export async function readSlices(seed, sentencesPerRun = 1000) {
  const encoder = await loadEncoder(ENCODER);
  const slices = [];
  for (const slice of await readTexts(seed, sentencesPerRun)) {
    const sentences = [];
    let targetCount = 0;
    for (const text of slice) {
      const words = segmenter.tokens(text).filter((token) => token.isWord);
      const targets = words.filter((_, i) => i % 4 === 0).map(({ start, end }) => ({ start, end }));
      const { tokens, targetStarts, targetEnds } = await batchOf(
        encoder,
        targets.map((target) => ({ text, ...target })),
      );
      const tokenRanges = targets.map((_, i) => [targetStarts[i], targetEnds[i]]);
      sentences.push({ text, targets, ids: [...tokens], tokenRanges, firstTarget: targetCount });
      targetCount += targets.length;
    }
    slices.push({ sentences, targetCount, tokens: sum(sentences.map(({ ids }) => ids.length)) });
  }
  return slices;
}

function reply(child) {
  return new Promise((resolve, reject) => {
    const onExit = () => reject(new Error('A contestant died.'));
    child.once('exit', onExit).once('message', (message) => {
      child.off('exit', onExit);
      resolve(message);
    });
  });
}

/** Starts one side, as `processes` copies that share the sentences. */
async function start(settings, processes = 1) {
  const children = range(processes).map(() =>
    fork(new URL('contestant.js', import.meta.url), [JSON.stringify(settings)], {
      serialization: 'advanced',
      stdio: ['ignore', 2, 2, 'ipc'],
    }),
  );
  await Promise.all(children.map(reply));
  return {
    async run({ sentences, targetCount, tokens }, batchSize) {
      const answers = await Promise.all(
        children.map((child, share) => {
          child.send({
            sentences: sentences.filter((_, i) => i % processes === share),
            targetCount,
            batchSize,
          });
          return reply(child);
        }),
      );
      const vectors = answers[0].vectors.map((_, i) =>
        sum(answers.map((answer) => answer.vectors[i])),
      );
      return { rate: tokens / Math.max(...answers.map(({ seconds }) => seconds)), vectors };
    },
    stop() {
      for (const child of children) child.kill();
    },
  };
}

function checkSameVectors(mine, theirs, { targetCount }) {
  const cosine =
    dot(normaliseParts(mine.vectors, targetCount), normaliseParts(theirs.vectors, targetCount)) /
    targetCount;
  if (!(cosine > 0.95))
    throw new Error(`The two sides computed different vectors: mean cosine ${cosine}.`);
}

/** Checks that a peer gives the vectors that polyseme gives with the same encoder. */
export async function checkPeer(peer, slice, layers) {
  const ours = await start({ side: 'polyseme', encoder: ENCODER, layers, threads: 1 });
  checkSameVectors(await ours.run(slice), await peer.run(slice), slice);
  ours.stop();
}

async function race(peer, [warmUp, ...slices], threads) {
  const ours = await start({ side: 'polyseme', encoder: ENCODER, layers: 6, threads });
  const rates = { ours: [], peer: [] };
  await ours.run(warmUp);
  await peer.run(warmUp);
  for (const slice of slices) {
    const [mine, theirs] = [await ours.run(slice), await peer.run(slice)];
    checkSameVectors(mine, theirs, slice);
    rates.ours.push(mine.rate);
    rates.peer.push(theirs.rate);
  }
  ours.stop();
  peer.stop();
  return { ours: median(rates.ours), peer: median(rates.peer), unit: 'tokens/s' };
}

/** ONNX Runtime, with the process layout and batch size at which it is fastest on this slice. */
export async function startTunedOrt(layers, threads, slice) {
  installPeer('onnxruntime-node');
  const model = prepareOnnxModel(layers);
  const layouts = {
    'one process': await start({ side: 'ort', model, threads }),
    'a process a thread': await start({ side: 'ort', model, threads: 1 }, threads),
  };
  let best = { rate: 0 };
  for (const [layout, peer] of Object.entries(layouts)) {
    await peer.run(slice, 8);
    for (const batchSize of [1, 2, 4, 8, 16, 32, 64]) {
      const { rate } = await peer.run(slice, batchSize);
      if (rate > best.rate) best = { rate, layout, peer, batchSize };
    }
  }
  console.error(`ONNX Runtime is fastest with ${best.layout} and batches of ${best.batchSize}.`);
  for (const peer of Object.values(layouts)) if (peer !== best.peer) peer.stop();
  return { run: (sentences) => best.peer.run(sentences, best.batchSize), stop: best.peer.stop };
}

export function startTransformersJs(threads) {
  installPeer('@huggingface/transformers');
  return start({ side: 'transformersJs', threads });
}

export async function encodeVsTunedOrt({ seed, threads }) {
  const slices = await readSlices(seed);
  return race(await startTunedOrt(6, threads, slices[0]), slices, threads);
}

export async function encodeVsTransformersJs({ seed, threads }) {
  return race(await startTransformersJs(threads), await readSlices(seed), threads);
}
