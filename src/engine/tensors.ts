import { product } from '../base/collections.js';
import { pace } from '../base/pacing.js';
import type { Random } from '../base/random.js';

export interface MemoryTensor {
  shape: number[];
  values: Float32Array;
}

/** A tensor that stays on disk until the native core reads it. */
export interface FileTensor {
  shape: number[];
  dtype: string;
  path: string;
  byteOffset: number;
  byteLength: number;
}

/** Whole numbers. A tensor `<name>.scales` holds what each row is multiplied by. */
export interface Int8Tensor {
  shape: number[];
  values: Int8Array;
}

export type Tensor = MemoryTensor | FileTensor;
export type Tensors = Record<string, Tensor>;

export function filledTensor(shape: number[], value = 0): MemoryTensor {
  return { shape, values: new Float32Array(product(shape)).fill(value) };
}

/** Untrained weights that keep the variance from layer to layer, where each output sums `inputs` values. */
export async function randomTensor(
  shape: number[],
  inputs: number,
  random: Random,
  signal?: AbortSignal,
): Promise<MemoryTensor> {
  const values = new Float32Array(product(shape));
  const limit = Math.sqrt(3 / inputs);
  for (let i = 0; i < values.length; i++) {
    values[i] = limit * (2 * random.next() - 1);
    if (i % 2 ** 16 === 0) await pace(signal);
  }
  return { shape, values };
}
