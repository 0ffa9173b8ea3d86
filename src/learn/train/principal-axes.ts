import { pace } from '../../base/pacing.js';
import type { Random } from '../../base/random.js';
import { addScaled, dot, normaliseParts } from '../../base/vectors.js';

const ITERATIONS = 4;

/**
 * The mean of some vectors, and `count` orthonormal directions that hold most of their variance,
 * by subspace iteration. With fewer vectors than that, the spare directions are random.
 */
export async function principalAxes(
  vectors: readonly Float32Array[],
  count: number,
  random: Random,
  signal?: AbortSignal,
): Promise<{ mean: Float32Array; axes: Float32Array[] }> {
  const width = vectors[0]!.length;
  const mean = new Float32Array(width);
  for (const vector of vectors) addScaled(mean, vector, 1 / vectors.length);
  const centred = vectors.map((vector) => vector.map((value, i) => value - mean[i]!));
  const ridge = (1e-4 * dot(vectors[0]!, vectors[0]!) * vectors.length) / width;

  const axes: Float32Array[] = Array.from({ length: count }, () =>
    Float32Array.from(mean, () => random.next() - 0.5),
  );
  for (let iteration = 0; iteration < ITERATIONS; iteration++) {
    for (const [i, axis] of axes.entries()) {
      const next = axis.map((value) => ridge * value);
      for (const vector of centred) addScaled(next, vector, dot(vector, axis));
      for (const earlier of axes.slice(0, i)) addScaled(next, earlier, -dot(next, earlier));
      axes[i] = normaliseParts(next, 1);
      await pace(signal);
    }
  }
  return { mean, axes };
}
