// The text of the `encode` and `tag` rows: sentences with MiniLM-L6's token ids, and every fourth word a target.
import { sum } from '../../dist/base/collections.js';
import { batchOf } from '../../dist/encoders/batching.js';
import { loadEncoder } from '../../dist/encoders/checkpoint.js';
import { segmenter } from '../../dist/text/english/analyser.js';
import { readTexts } from './common.js';

export const ENCODER = 'sentence-transformers/all-MiniLM-L6-v2';

export const wordsIn = (texts) => sum(texts.map((text) => text.split(' ').length));

function sliceOf(sentences) {
  return {
    sentences,
    targetCount: sum(sentences.map(({ targets }) => targets.length)),
    tokens: sum(sentences.map(({ ids }) => ids.length)),
    words: wordsIn(sentences.map(({ text }) => text)),
  };
}

export const firstOf = ({ sentences }, count) => sliceOf(sentences.slice(0, count));

/** A warm-up slice, then one for each repeat. */
export async function readSlices(seed, sentencesPerRun = 1000) {
  const encoder = await loadEncoder(ENCODER);
  const slices = [];
  for (const slice of await readTexts(seed, sentencesPerRun)) {
    const sentences = [];
    let firstTarget = 0;
    for (const text of slice) {
      const words = segmenter.tokens(text).filter((token) => token.isWord);
      const targets = words.filter((_, i) => i % 4 === 0).map(({ start, end }) => ({ start, end }));
      const { tokens, targetStarts, targetEnds } = await batchOf(
        encoder,
        targets.map((target) => ({ text, ...target })),
      );
      const tokenRanges = targets.map((_, i) => [targetStarts[i], targetEnds[i]]);
      sentences.push({ text, targets, ids: [...tokens], tokenRanges, firstTarget });
      firstTarget += targets.length;
    }
    slices.push(sliceOf(sentences));
  }
  return slices;
}
