import { getOrCreate, sum } from '../../../base/collections.js';
import { addScaled, dot } from '../../../base/vectors.js';

/** Of `weight`, n uses get n / (n + doubt). The row that they move counts for 1. */
export interface Trust {
  weight: number;
  doubt: number;
}

interface Total {
  vector: Float32Array;
  count: number;
}

/** The unit vectors of some senses' uses, summed as they come. */
export class Uses<Key> {
  private readonly totals = new Map<Key, Total>();

  add(key: Key, vector: Float32Array, share = 1): void {
    const create = (): Total => ({ vector: new Float32Array(vector.length), count: 0 });
    const total = getOrCreate(this.totals, key, create);
    addScaled(total.vector, vector, share);
    total.count += share;
  }

  countOf(key: Key): number {
    return this.totals.get(key)?.count ?? 0;
  }

  /** What a row scores on the mean of a key's uses. */
  scoreOf(row: Float32Array, key: Key, { weight, doubt }: Trust): number {
    const total = this.totals.get(key);
    return total ? (weight * dot(row, total.vector)) / (total.count + doubt) : 0;
  }

  /** Turns a row towards the mean of some keys' uses. It keeps its length. */
  pull(row: Float32Array, keys: readonly Key[], { weight, doubt }: Trust): void {
    const totals = keys.flatMap((key) => this.totals.get(key) ?? []);
    if (totals.length === 0) return;
    const length = Math.sqrt(dot(row, row));
    const factor = (weight * length) / (doubt + sum(totals.map(({ count }) => count)));
    for (const { vector } of totals) addScaled(row, vector, factor);
    addScaled(row, row, length / Math.sqrt(dot(row, row)) - 1);
  }
}
