// A softmax head's tensors, and those of the projection that may come before it.

import { Random } from '../base/random.js';
import { z } from '../base/zod.js';
import { filledTensor, type MemoryTensor, type Tensor, type Tensors } from '../engine/tensors.js';

/** The heads that a model folder can hold. */
export const headSchema = z.object({ kind: z.literal('softmax'), parts: z.int32().nonnegative() });

export type HeadTensors = Record<'head.weight' | 'head.bias', MemoryTensor>;

export function zeroHead(rows: number, width: number): HeadTensors {
  return { 'head.weight': filledTensor([rows, width]), 'head.bias': filledTensor([rows]) };
}

export function headRow(
  { 'head.weight': { shape, values } }: HeadTensors,
  row: number,
): Float32Array {
  return values.subarray(row * shape[1]!, (row + 1) * shape[1]!);
}

export function projection(weight: Float32Array, bias: Float32Array): Tensors {
  return {
    'head.projection.weight': { shape: [bias.length, weight.length / bias.length], values: weight },
    'head.projection.bias': { shape: [bias.length], values: bias },
  };
}

export function randomProjection(rank: number, width: number, seed: number): Tensors {
  const random = new Random(seed);
  const draw = (): number => (2 * random.next() - 1) / Math.sqrt(width);
  return projection(Float32Array.from({ length: rank * width }, draw), new Float32Array(rank));
}

/** Those of the head and the projection, or only the head's rows, with their scales if they have any. */
export function headTensors(tensors: Tensors, part: 'all' | 'rows' = 'all'): Tensors {
  const prefix = part === 'all' ? 'head.' : 'head.weight';
  return Object.fromEntries(Object.entries(tensors).filter(([name]) => name.startsWith(prefix)));
}

/** A stored model's tensors, with no more than so many rows in its head. */
export function withFirstRows(tensors: Tensors, rows: number): Tensors {
  const cut = ([name, tensor]: [string, Tensor]): [string, Tensor] => {
    const [all = 0, ...rest] = tensor.shape;
    if (!/^head\.(?:weight|bias)/.test(name) || 'values' in tensor || all <= rows)
      return [name, tensor];
    return [
      name,
      { ...tensor, shape: [rows, ...rest], byteLength: (tensor.byteLength / all) * rows },
    ];
  };
  return Object.fromEntries(Object.entries(tensors).map(cut));
}
