import { pace } from '../base/pacing.js';
import { type Batch, BatchBuilder, type HeadRows, type Target } from '../engine/batch.js';
import type { Usage } from '../text/analyser.js';
import type { Tokenized } from '../tokenizers/tokenizer.js';
import { type Encoder, familyOf } from './families.js';

/** A Lexicon says which row of the head each candidate has. With none, candidates are rows. */
export async function batchOf(
  { tokenizer, config }: Encoder,
  usages: readonly (Usage & Target)[],
  rows?: HeadRows,
): Promise<Batch> {
  const family = familyOf(config);
  const { opening, closing } = tokenizer;
  const room = family.maxTokens(config) - opening.length - closing.length;
  const builder = new BatchBuilder(rows);

  // Neighbours with the same text share one pass through the encoder, or one for each window.
  for (const part of inPasses(usages, 256)) {
    const opensText = (usage: Usage, i: number): boolean => usage.text !== part[i - 1]?.text;
    const texts = await tokenizer.tokenize(part.filter(opensText).map(({ text }) => text));
    let [textIndex, lastFrom] = [-1, 0];
    for (let i = 0; i < part.length; i++) {
      const usage = part[i]!;
      const isNew = opensText(usage, i);
      const tokens = texts[isNew ? ++textIndex : textIndex]!;
      const [first, end] = tokensOf(usage, tokens);
      const from = windowStart(first, tokens.ids.length, room);
      if (isNew || from !== lastFrom) {
        lastFrom = from;
        const ids = family.idsOf?.(config, usage.text, tokens) ?? tokens.ids;
        builder.addSequence(opening.concat(ids.slice(from, from + room), closing));
      }
      const shift = opening.length - from;
      // A span of white space has no token of its own; the opening mark stands in for it.
      if (first === end) builder.addTarget(0, 1, usage);
      else builder.addTarget(shift + first, shift + Math.min(end, from + room), usage);
    }
    await pace();
  }
  return builder.build();
}

/**
 * A text of more than `room` tokens is read in windows. They lie on a grid, so that nearby targets
 * share one, and each target is in the middle half of its own.
 */
export function windowStart(target: number, tokenCount: number, room: number): number {
  const cellStart = target - (target % Math.ceil(room / 2));
  return Math.max(0, Math.min(cellStart - (room >> 2), tokenCount - room));
}

/** The tokens that overlap a usage's word. */
function tokensOf({ start, end }: Usage, { starts, ends }: Tokenized): [number, number] {
  let first = 0;
  for (let high = ends.length; first < high; ) {
    const middle = (first + high) >> 1;
    if (ends[middle]! <= start) first = middle + 1;
    else high = middle;
  }
  let last = first;
  while (last < starts.length && starts[last]! < end) last++;
  return [first, last];
}

/** Cuts a list into parts of about `size`, never between neighbours that share a pass. */
export function* inPasses<T extends Usage>(usages: readonly T[], size: number): Generator<T[]> {
  for (let first = 0, end = 0; first < usages.length; first = end) {
    end = first + size;
    // A text that is given over and over must not make a part without bounds.
    while (end < first + size + 1024 && usages[end] && usages[end]!.text === usages[end - 1]!.text)
      end++;
    yield usages.slice(first, end);
  }
}
