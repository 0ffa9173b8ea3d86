// Japanese, or any text that is dense with marks, can have more tokens than an encoder has positions.
import test from 'ava';
import { range } from '../../dist/base/collections.js';
import { batchOf } from '../../dist/encoders/batching.js';
import { loadEncoder } from '../../dist/encoders/checkpoint.js';
import { ENCODER } from '../support/index.js';

test('the targets of a dense text share a few windows, and have context on both sides', async (t) => {
  const encoder = await loadEncoder(ENCODER);
  const text = range(600)
    .map((i) => `${'abcdefghijk'[i % 11]},`)
    .join('');
  const [{ ids }] = await encoder.tokenizer.tokenize([text]);
  const usages = range(600).map((i) => ({ text, start: 2 * i, end: 2 * i + 1 }));
  const { tokens, tokenOffsets, targetOffsets, targetStarts } = await batchOf(encoder, usages);
  t.is(tokenOffsets.length - 1, 5);

  for (const [target, place] of targetStarts.entries()) {
    const window = targetOffsets.findLastIndex((first) => first <= target);
    const [before, after] = [Math.min(120, 2 * target), Math.min(120, 1200 - 2 * target)];
    const at = tokenOffsets[window] + place;
    t.deepEqual(
      [...tokens.subarray(at - before, at + after)],
      ids.slice(2 * target - before, 2 * target + after),
    );
  }
});
