import { pace } from '../base/pacing.js';
import type { AnyEncoder } from '../encoders/checkpoint.js';
import type { Lexicon } from '../lexicon/lexicon.js';
import type { Usage } from '../text/analyser.js';
import { isCapitalAt } from '../text/tokens.js';
import type { Tokenised } from '../tokenizers/tokeniser.js';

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

type TokenRanges = Pick<Tokenised, 'starts' | 'ends'>;

/** Some tokens as an encoder reads them, with its marks. */
export interface Sequence {
  ids: number[];
  /** Where a token starts in `ids`; for the one after the last, where that one ends. */
  placeOf(token: number): number;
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

  /**
   * Adds usages in order, given each of `passTexts(usages)` in tokens. Neighbours with the same text
   * share one pass through the encoder, or one for each window of `room` tokens.
   */
  addUsages<T extends TokenRanges>(
    usages: readonly (Usage & Target)[],
    texts: readonly T[],
    room: number,
    sequenceOf: (text: string, tokens: T, from: number, to: number) => Sequence,
  ): void {
    let [textIndex, lastFrom] = [-1, 0];
    let sequence!: Sequence;
    for (const [i, usage] of usages.entries()) {
      const startsText = usage.text !== usages[i - 1]?.text;
      const tokens = texts[startsText ? ++textIndex : textIndex]!;
      const [first, end] = tokensOf(usage, tokens);
      const from = windowStart(first, tokens.ends.length, room);
      if (startsText || from !== lastFrom) {
        lastFrom = from;
        sequence = sequenceOf(usage.text, tokens, from, from + room);
        this.addSequence(sequence.ids);
      }
      const { placeOf } = sequence;
      // A span of white space has no token of its own; the opening mark stands in for it.
      if (first === end) this.addTarget(0, 1, usage);
      else this.addTarget(placeOf(first - from), placeOf(Math.min(end - from, room)), usage);
    }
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
function tokensOf({ start, end }: Usage, { starts, ends }: TokenRanges): [number, number] {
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

/** The text of each run of neighbours that have the same one. */
export function passTexts(usages: readonly Usage[]): string[] {
  return usages.filter(({ text }, i) => text !== usages[i - 1]?.text).map(({ text }) => text);
}

export async function batchOf(
  { subwords, config }: AnyEncoder,
  usages: readonly (Usage & Target)[],
  lexicon?: Lexicon,
): Promise<Batch> {
  const { opening, closing } = subwords;
  const isTransformer = config.kind === 'transformer';
  const positions = isTransformer ? config.positions - config.firstPosition : MAX_LSTM_STEPS;
  const room = positions - opening.length - closing.length;
  const placeOf = (token: number): number => opening.length + token;
  const sequenceOf = (text: string, tokens: Tokenised, from: number, to: number): Sequence => {
    const ids = tokens.ids.slice(from, to);
    for (let i = 0; isTransformer && config.marksCapitals && i < ids.length; i++) {
      if (isCapitalAt(text, tokens.starts[from + i]!)) ids[i]! += config.vocabularySize;
    }
    return { ids: opening.concat(ids, closing), placeOf };
  };

  const builder = new BatchBuilder(lexicon);
  for (const part of inPasses(usages, 256)) {
    builder.addUsages(part, await subwords.tokenise(passTexts(part)), room, sequenceOf);
    await pace();
  }
  return builder.build();
}
