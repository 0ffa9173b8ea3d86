// The `encode` rows: MiniLM-L6's vector for every fourth word of a stretch of Wikipedia.
import { fork } from 'node:child_process';
import { range, sum } from '../../dist/base/collections.js';
import { batchOf } from '../../dist/models/batch.js';
import { loadEncoder } from '../../dist/models/checkpoint.js';
import { dot, normaliseParts } from '../../dist/models/features.js';
import { segmenter } from '../../dist/text/english/analyser.js';
import { median, readTexts } from './common.js';
import { installPeer, prepareOnnxModel } from './peers.js';

const ENCODER = 'sentence-transformers/all-MiniLM-L6-v2';
const SENTENCES_PER_RUN = 1000;

async function readSlices(seed) {
  const encoder = await loadEncoder(ENCODER);
  const slices = [];
  for (const slice of await readTexts(seed, SENTENCES_PER_RUN)) {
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

async function race(peer, batchSize, [warmUp, ...slices], threads) {
  const ours = await start({ side: 'polyseme', encoder: ENCODER, threads });
  const rates = { ours: [], peer: [] };
  await ours.run(warmUp);
  await peer.run(warmUp, batchSize);
  for (const slice of slices) {
    const [mine, theirs] = [await ours.run(slice), await peer.run(slice, batchSize)];
    const { targetCount } = slice;
    const cosine =
      dot(normaliseParts(mine.vectors, targetCount), normaliseParts(theirs.vectors, targetCount)) /
      targetCount;
    if (!(cosine > 0.95))
      throw new Error(`The two sides computed different vectors: mean cosine ${cosine}.`);
    rates.ours.push(mine.rate);
    rates.peer.push(theirs.rate);
  }
  ours.stop();
  return { ours: median(rates.ours), peer: median(rates.peer), unit: 'tokens/s' };
}

export async function encodeVsTunedOrt({ seed, threads }) {
  installPeer('onnxruntime-node');
  prepareOnnxModel();
  const slices = await readSlices(seed);
  const layouts = {
    'one process': await start({ side: 'ort', threads }),
    'a process a thread': await start({ side: 'ort', threads: 1 }, threads),
  };
  let best = { rate: 0 };
  for (const [layout, peer] of Object.entries(layouts)) {
    await peer.run(slices[0], 8);
    for (const batchSize of [1, 2, 4, 8, 16, 32, 64]) {
      const { rate } = await peer.run(slices[0], batchSize);
      if (rate > best.rate) best = { rate, layout, batchSize };
    }
  }
  console.error(`ONNX Runtime is fastest with ${best.layout} and batches of ${best.batchSize}.`);
  const result = await race(layouts[best.layout], best.batchSize, slices, threads);
  for (const peer of Object.values(layouts)) peer.stop();
  return result;
}

export async function encodeVsTransformersJs({ seed, threads }) {
  installPeer('@huggingface/transformers');
  const peer = await start({ side: 'transformersJs', threads });
  const result = await race(peer, 32, await readSlices(seed), threads);
  peer.stop();
  return result;
}
