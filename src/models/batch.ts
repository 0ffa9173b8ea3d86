import { chunks } from '../base/collections.js';
import { pace } from '../base/pacing.js';
import type { Usage } from '../text/analyser.js';
import type { Encoder } from './checkpoint.js';
import type { Tokenised } from './subwords.js';

/** Many sequences end to end, with no padding. native/runtime/batch.h explains the fields. */
export interface Batch {
  tokens: Int32Array;
  tokenOffsets: Int32Array;
  targetOffsets: Int32Array;
  targetStarts: Int32Array;
  targetEnds: Int32Array;
  candidateOffsets: Int32Array;
  candidates: Int32Array;
  labels?: Float32Array;
  weights?: Float32Array;
}

export interface Target {
  /** The classes to choose among; none when only a vector is wanted. */
  candidates?: readonly number[];
  /** For training: the probability of each candidate, and how much the example counts. */
  label?: ArrayLike<number>;
  weight?: number;
}

type Columns = Record<keyof Batch, number[]>;

export class BatchBuilder {
  private readonly columns: Columns = {
    tokens: [],
    tokenOffsets: [0],
    targetOffsets: [0],
    targetStarts: [],
    targetEnds: [],
    candidateOffsets: [0],
    candidates: [],
    labels: [],
    weights: [],
  };

  addSequence(ids: readonly number[]): void {
    const { tokens, tokenOffsets, targetOffsets, targetStarts } = this.columns;
    for (const id of ids) tokens.push(id);
    tokenOffsets.push(tokens.length);
    targetOffsets.push(targetStarts.length);
  }

  /** Adds a target, on tokens `start` to `end` of the last sequence. */
  addTarget(start: number, end: number, { candidates = [], label, weight = 1 }: Target): void {
    const { columns } = this;
    columns.targetStarts.push(start);
    columns.targetEnds.push(end);
    columns.targetOffsets[columns.targetOffsets.length - 1]!++;
    for (const candidate of candidates) columns.candidates.push(candidate);
    columns.candidateOffsets.push(columns.candidates.length);
    if (!label) return;
    for (let i = 0; i < label.length; i++) columns.labels.push(label[i]!);
    columns.weights.push(weight);
  }

  /** Adds usages in order. Neighbours with the same text share one pass through the encoder. */
  async addUsages(
    { subwords, config }: Encoder,
    usages: readonly (Usage & Target)[],
  ): Promise<this> {
    const startsText = usages.map((usage, i) => usage.text !== usages[i - 1]?.text);
    const texts = await subwords.tokenise(
      usages.filter((_, i) => startsText[i]).map(({ text }) => text),
    );
    const { opening, closing } = subwords;
    const room = config.positions - config.firstPosition - opening.length - closing.length;

    let textIndex = -1;
    for (const [i, usage] of usages.entries()) {
      if (startsText[i]) textIndex++;
      const text = texts[textIndex]!;
      const [first, end] = tokensOf(usage, text);
      // Where a text has more tokens than the encoder has positions, each target gets a window.
      const from = Math.max(0, Math.min(first - (room >> 1), text.ids.length - room));
      if (startsText[i] || text.ids.length > room) {
        this.addSequence([...opening, ...text.ids.slice(from, from + room), ...closing]);
      }
      const shift = opening.length - from;
      // A span of white space has no token of its own; the opening mark stands in for it.
      if (first === end) this.addTarget(0, 1, usage);
      else this.addTarget(first + shift, Math.min(end, from + room) + shift, usage);
    }
    return this;
  }

  build(): Batch {
    const { labels, weights, ...indices } = this.columns;
    const typed = Object.entries(indices).map(([name, values]) => [name, new Int32Array(values)]);
    const batch: Batch = Object.fromEntries(typed);
    if (weights.length === 0) return batch;
    return { ...batch, labels: new Float32Array(labels), weights: new Float32Array(weights) };
  }
}

/** The tokens that overlap a usage's word. */
function tokensOf({ start, end }: Usage, { starts, ends }: Tokenised): [number, number] {
  let first = 0;
  while (first < ends.length && ends[first]! <= start) first++;
  let last = first;
  while (last < starts.length && starts[last]! < end) last++;
  return [first, last];
}

export async function batchOf(
  encoder: Encoder,
  usages: readonly (Usage & Target)[],
): Promise<Batch> {
  const builder = new BatchBuilder();
  for (const chunk of chunks(usages, 256)) {
    await builder.addUsages(encoder, chunk);
    await pace();
  }
  return builder.build();
}
