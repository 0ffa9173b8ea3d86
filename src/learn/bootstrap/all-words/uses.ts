import { getOrCreate } from '../../../base/collections.js';
import { addScaled } from '../../../base/vectors.js';

/** The vectors of some senses' uses, summed as they come. */
export class Uses<Key> {
  private readonly totals = new Map<Key, { sum: Float32Array; count: number }>();

  add(key: Key, vector: Float32Array, share = 1): void {
    const create = (): { sum: Float32Array; count: number } => ({
      sum: new Float32Array(vector.length),
      count: 0,
    });
    const total = getOrCreate(this.totals, key, create);
    addScaled(total.sum, vector, share);
    total.count += share;
  }

  countOf(key: Key): number {
    return this.totals.get(key)?.count ?? 0;
  }

  /** Moves a vector some way to the uses' mean. Of `weight`, n uses get n / (n + doubt). */
  pull(vector: Float32Array, keys: readonly Key[], { weight, doubt }: Trust): void {
    const found = keys.flatMap((key) => this.totals.get(key) ?? []);
    const count = found.reduce((total, { count }) => total + count, doubt);
    for (const { sum } of found) addScaled(vector, sum, weight / count);
  }
}

export interface Trust {
  weight: number;
  doubt: number;
}
