// The `encode` rows: MiniLM-L6's vector for every fourth word of a stretch of Wikipedia.
import { dot, normaliseParts } from '../../dist/base/vectors.js';
import { medianRates } from './common.js';
import { startContestant, startOpenvino, startOrt, startTransformersJs } from './sides.js';
import { firstOf, readSlices } from './slices.js';

const CHECKED_SENTENCES = 64;

/** Checks that a peer gives the vectors that polyseme gives with the same encoder. */
export async function checkPeer(peer, slice) {
  const sample = firstOf(slice, CHECKED_SENTENCES);
  const ours = await startContestant({ side: 'encoder', threads: 1 });
  const vectors = [await ours.vectorsOf(sample), await peer.vectorsOf(sample)];
  ours.stop();
  const cosine =
    dot(...vectors.map((values) => normaliseParts(values, sample.targetCount))) /
    sample.targetCount;
  if (!(cosine > 0.95))
    throw new Error(`The two sides computed different vectors: mean cosine ${cosine}.`);
}

/** Runs the sides in turn on each slice, and then stops them. `unit` is `tokens` or `words`. */
export async function race(ours, peer, slices, unit) {
  await checkPeer(peer, slices[0]);
  const runs = [];
  for (const slice of slices) {
    const count = slice[unit];
    runs.push({ ours: count / (await ours.run(slice)), peer: count / (await peer.run(slice)) });
  }
  await Promise.all([ours.stop(), peer.stop()]);
  return medianRates(runs, `${unit}/s`);
}

async function encodeAgainst(startPeer, { seed, threads, scale }) {
  const slices = await readSlices(seed, 2000 * scale);
  const peer = await startPeer(firstOf(slices[0], 600 * scale));
  return race(await startContestant({ side: 'encoder', threads }), peer, slices, 'tokens');
}

export const encodeVsOpenvino = (settings) =>
  encodeAgainst((trial) => startOpenvino(settings.threads, trial), settings);

export const encodeVsTunedOrt = (settings) =>
  encodeAgainst(
    (trial) => startOrt('onnxruntime-node', settings.threads, trial, [1, 2, 4, 8, 16, 32]),
    settings,
  );

export const encodeVsTransformersJs = (settings) =>
  encodeAgainst(() => startTransformersJs(settings.threads), {
    ...settings,
    scale: settings.scale / 2,
  });
