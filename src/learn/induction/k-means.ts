// Spherical k-means, over vectors of length 1.
import { argmax, groupBy, sum } from '../../base/collections.js';
import { pace, turnIsSpent } from '../../base/pacing.js';
import type { Random } from '../../base/random.js';
import { addScaled, dot, normaliseParts } from '../../base/vectors.js';

/** Places in a list of vectors. */
export type Members = number[];

const PASSES = 7;

/** At most `count` clusters. */
export async function kMeans(
  vectors: readonly Float32Array[],
  count: number,
  random: Random,
  signal?: AbortSignal,
): Promise<Members[]> {
  let centres = await spreadOut(vectors, count, random, signal);
  let clusters: Members[] = [];
  for (let pass = 0; pass < PASSES; pass++) {
    clusters = await assign(vectors, centres, signal);
    centres = clusters.map((members) => centreOf(members, vectors));
  }
  return clusters;
}

/** Gives each vector to the nearest centre, where `bonus` adds to the cosine. No cluster is empty. */
export async function assign(
  vectors: readonly Float32Array[],
  centres: readonly Float32Array[],
  signal?: AbortSignal,
  bonus: (vector: number, centre: number) => number = () => 0,
): Promise<Members[]> {
  const nearest: number[] = [];
  for (const [i, vector] of vectors.entries()) {
    nearest.push(argmax(centres.map((centre, c) => dot(vector, centre) + bonus(i, c))));
    if (turnIsSpent()) await pace(signal);
  }
  return [...groupBy(vectors.keys(), (i) => nearest[i]).values()];
}

export function meanOf(members: Members, vectors: readonly Float32Array[]): Float32Array {
  const total = new Float32Array(vectors[0]!.length);
  for (const i of members) addScaled(total, vectors[i]!, 1 / members.length);
  return total;
}

export function centreOf(members: Members, vectors: readonly Float32Array[]): Float32Array {
  return normaliseParts(meanOf(members, vectors), 1);
}

/** The mean cosine between two of the `count` vectors that have this mean. */
export function cohesionAround(mean: Float32Array, count: number): number {
  return count < 2 ? 1 : (count * dot(mean, mean) - 1) / (count - 1);
}

/** As in k-means++, a vector that is far from the centres so far is likely to be the next. */
async function spreadOut(
  vectors: readonly Float32Array[],
  count: number,
  random: Random,
  signal?: AbortSignal,
): Promise<Float32Array[]> {
  const centres: Float32Array[] = [];
  const weights = vectors.map(() => 4);
  while (centres.length < count) {
    let left = random.next() * sum(weights);
    const drawn = weights.findIndex((weight) => {
      left -= weight;
      return left < 0;
    });
    if (drawn < 0) break;
    centres.push(vectors[drawn]!);
    for (const [i, vector] of vectors.entries())
      weights[i] = Math.min(weights[i]!, (1 - dot(vector, vectors[drawn]!)) ** 2);
    await pace(signal);
  }
  return centres;
}
