import { detached } from '../base/collections.js';
import { fold } from '../text/tokens.js';

export const MAX_WORD_BYTES = 2 ** 12;
const MAX_WIDTH = 4096;

/** Word vectors by each word's folded spelling, in their file's order. */
export type VectorsByWord = Map<string, Float32Array>;

/** Keeps a file's first words, which are its commonest, and those that are needed. */
export class VectorChoice {
  readonly vectors: VectorsByWord = new Map();

  constructor(
    private readonly commonest: number,
    readonly needed: ReadonlySet<string>,
  ) {}

  /** Of spellings that differ only in case, the first stands for all. */
  wants(word: string): boolean {
    const key = fold(word);
    return !this.vectors.has(key) && (this.vectors.size < this.commonest || this.needed.has(key));
  }

  keep(word: string, vector: Float32Array): void {
    this.vectors.set(detached(fold(word)), vector);
  }
}

export function checkWidth(width: number): number {
  if (width >= 1 && width <= MAX_WIDTH) return width;
  throw new Error(`its vectors have ${width} numbers; expected 1 to ${MAX_WIDTH}`);
}

export function checkFinite(vector: Float32Array): Float32Array {
  if (vector.every(Number.isFinite)) return vector;
  throw new Error('a vector holds something that is not a finite number');
}
