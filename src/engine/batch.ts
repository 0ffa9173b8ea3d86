/** Many sequences end to end, with no padding. native/common/batch.h explains the fields. */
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
  vectors?: Float32Array;
}

export interface Target {
  /** The classes to choose among; none when only a vector is wanted. */
  candidates?: readonly number[];
  /** For training: the probability of each candidate, and how much the example counts. */
  label?: ArrayLike<number>;
  weight?: number;
}

export interface HeadRows {
  rowOf(candidate: number): number;
}

type Columns = Record<Exclude<keyof Batch, 'vectors'>, number[]>;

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

  constructor(private readonly rows?: HeadRows) {}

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
      columns.candidates.push(this.rows?.rowOf(candidate) ?? candidate);
    columns.candidateOffsets.push(columns.candidates.length);
    if (!label) return;
    for (let i = 0; i < label.length; i++) columns.labels.push(label[i]!);
    columns.weights.push(weight);
  }

  build(): Batch {
    const { labels, weights, ...indices } = this.columns;
    const typed = Object.entries(indices).map(([name, values]) => [name, new Int32Array(values)]);
    const batch: Batch = Object.fromEntries(typed);
    if (weights.length === 0) return batch;
    return { ...batch, labels: new Float32Array(labels), weights: new Float32Array(weights) };
  }
}

export function sequencesIn({ tokenOffsets }: Batch): number {
  return tokenOffsets.length - 1;
}

/** Sequences `first` to `end` of a batch, without what only training needs. */
export function sliceBatch(batch: Batch, first: number, end: number): Batch {
  const { tokenOffsets, targetOffsets, candidateOffsets } = batch;
  const [firstTarget, endTarget] = [targetOffsets[first]!, targetOffsets[end]!];
  const fromZero = (offsets: Int32Array, from: number, to: number): Int32Array =>
    offsets.subarray(from, to + 1).map((offset) => offset - offsets[from]!);
  return {
    tokens: batch.tokens.slice(tokenOffsets[first], tokenOffsets[end]),
    tokenOffsets: fromZero(tokenOffsets, first, end),
    targetOffsets: fromZero(targetOffsets, first, end),
    targetStarts: batch.targetStarts.slice(firstTarget, endTarget),
    targetEnds: batch.targetEnds.slice(firstTarget, endTarget),
    candidateOffsets: fromZero(candidateOffsets, firstTarget, endTarget),
    candidates: batch.candidates.slice(candidateOffsets[firstTarget], candidateOffsets[endTarget]),
  };
}
