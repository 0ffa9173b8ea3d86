import { pace } from '../base/pacing.js';
import type { Usage } from '../text/analyser.js';
import { isCapitalAt } from '../text/tokens.js';
import type { AnyEncoder } from './checkpoint.js';
import type { Lexicon } from './lexicon.js';
import type { Tokenised } from './tokeniser.js';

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

const MAX_LSTM_STEPS = 1024;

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

  /** With a lexicon, candidates are its classes; without, they are the head's rows. */
  constructor(private readonly lexicon?: Lexicon) {}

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
    for (const candidate of candidates)
      columns.candidates.push(this.lexicon?.rowOf(candidate) ?? candidate);
    columns.candidateOffsets.push(columns.candidates.length);
    if (!label) return;
    for (let i = 0; i < label.length; i++) columns.labels.push(label[i]!);
    columns.weights.push(weight);
  }

  /** Adds usages in order. Neighbours with the same text share one pass through the encoder. */
  async addUsages(
    { subwords, config }: AnyEncoder,
    usages: readonly (Usage & Target)[],
  ): Promise<this> {
    const startsText = usages.map((usage, i) => usage.text !== usages[i - 1]?.text);
    const texts = await subwords.tokenise(
      usages.filter((_, i) => startsText[i]).map(({ text }) => text),
    );
    const { opening, closing } = subwords;
    const isTransformer = config.kind === 'transformer';
    const positions = isTransformer ? config.positions - config.firstPosition : MAX_LSTM_STEPS;
    const room = positions - opening.length - closing.length;

    let [textIndex, lastFrom] = [-1, 0];
    for (const [i, usage] of usages.entries()) {
      if (startsText[i]) textIndex++;
      const text = texts[textIndex]!;
      const [first, end] = tokensOf(usage, text);
      const from = windowStart(first, text.ids.length, room);
      if (startsText[i] || from !== lastFrom) {
        lastFrom = from;
        const ids = text.ids.slice(from, from + room);
        for (let j = 0; isTransformer && config.marksCapitals && j < ids.length; j++) {
          if (isCapitalAt(usage.text, text.starts[from + j]!)) ids[j]! += config.vocabularySize;
        }
        this.addSequence(opening.concat(ids, closing));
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

/**
 * A text of more than `room` tokens is read in windows. They lie on a grid, so that nearby targets
 * share one, and each target is in the middle half of its own.
 */
export function windowStart(target: number, tokenCount: number, room: number): number {
  const cellStart = target - (target % Math.ceil(room / 2));
  return Math.max(0, Math.min(cellStart - (room >> 2), tokenCount - room));
}

/** The tokens that overlap a usage's word. */
function tokensOf({ start, end }: Usage, { starts, ends }: Tokenised): [number, number] {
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

export async function batchOf(
  encoder: AnyEncoder,
  usages: readonly (Usage & Target)[],
  lexicon?: Lexicon,
): Promise<Batch> {
  const builder = new BatchBuilder(lexicon);
  for (const part of inPasses(usages, 256)) {
    await builder.addUsages(encoder, part);
    await pace();
  }
  return builder.build();
}
