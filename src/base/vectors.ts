export function dot(a: Float32Array, b: Float32Array): number {
  let total = 0;
  for (let i = 0; i < a.length; i++) total += a[i]! * b[i]!;
  return total;
}

export function addScaled(to: Float32Array, from: Float32Array, factor: number): void {
  for (let i = 0; i < to.length; i++) to[i]! += factor * from[i]!;
}

/** Scales each of a vector's equal parts to length 1, in place. */
export function normaliseParts(vector: Float32Array, parts: number): Float32Array {
  const width = vector.length / parts;
  for (let start = 0; start < vector.length; start += width) {
    const part = vector.subarray(start, start + width);
    const length = Math.sqrt(dot(part, part)) || 1;
    for (let i = 0; i < width; i++) part[i]! /= length;
  }
  return vector;
}
