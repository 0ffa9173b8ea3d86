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

/** A growing list of whole numbers, which is quicker to fill and to copy than an array. */
class Column {
  values = new Int32Array(16); // small enough for V8 to keep within its heap
  length = 0;

  push(value: number): void {
    if (this.length === this.values.length) {
      const grown = new Int32Array(Math.max(1024, 2 * this.length));
      grown.set(this.values);
      this.values = grown;
    }
    this.values[this.length++] = value;
  }

  copy(): Int32Array {
    return this.values.slice(0, this.length);
  }

  /** As a list of offsets, which closes with the count of what they point into. */
  closedBy({ length }: Column): Int32Array {
    this.push(length);
    return this.values.slice(0, this.length--);
  }
}

export class BatchBuilder {
  private readonly tokens = new Column();
  private readonly tokenOffsets = new Column();
  private readonly targetOffsets = new Column();
  private readonly targetStarts = new Column();
  private readonly targetEnds = new Column();
  private readonly candidateOffsets = new Column();
  private readonly candidates = new Column();
  private readonly labels: number[] = [];
  private readonly weights: number[] = [];

  constructor(private readonly rows?: HeadRows) {}

  addSequence(ids: readonly number[]): void {
    const { tokens } = this;
    this.tokenOffsets.push(tokens.length);
    this.targetOffsets.push(this.targetStarts.length);
    for (let i = 0; i < ids.length; i++) tokens.push(ids[i]!);
  }

  /** Adds a target, on tokens `start` to `end` of the last sequence. */
  addTarget(start: number, end: number, { candidates = [], label, weight = 1 }: Target): void {
    const { rows, candidates: column } = this;
    this.targetStarts.push(start);
    this.targetEnds.push(end);
    this.candidateOffsets.push(column.length);
    for (let i = 0; i < candidates.length; i++)
      column.push(rows ? rows.rowOf(candidates[i]!) : candidates[i]!);
    if (!label) return;
    for (let i = 0; i < label.length; i++) this.labels.push(label[i]!);
    this.weights.push(weight);
  }

  build(): Batch {
    const { tokens, targetStarts, candidates, labels, weights } = this;
    const batch = {
      tokens: tokens.copy(),
      tokenOffsets: this.tokenOffsets.closedBy(tokens),
      targetOffsets: this.targetOffsets.closedBy(targetStarts),
      targetStarts: targetStarts.copy(),
      targetEnds: this.targetEnds.copy(),
      candidateOffsets: this.candidateOffsets.closedBy(candidates),
      candidates: candidates.copy(),
    };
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
