import { product } from '../base/collections.js';
import { pace } from '../base/pacing.js';
import type { Int8Tensor, Tensor, Tensors } from '../engine/tensors.js';
import { BinaryFile } from './binary-file.js';

// A multilingual encoder's embeddings take over a gigabyte, so a matrix is read a block at a time.
const BLOCK_VALUES = 2 ** 19;

/**
 * Rounds each fp32 matrix to int8, with a scale for each row. The native core rounds in the same way
 * before it multiplies, so in int8 a layer's results do not change.
 */
export async function quantised(tensors: Tensors): Promise<Record<string, Tensor | Int8Tensor>> {
  const result: Record<string, Tensor | Int8Tensor> = { ...tensors };
  for (const [name, tensor] of Object.entries(tensors)) {
    if (tensor.shape.length !== 2 || ('dtype' in tensor && tensor.dtype !== 'F32')) continue;
    const [rows, width] = tensor.shape as [number, number];
    const bytes = new Int8Array(rows * width);
    const scales = new Float32Array(rows);
    const blockRows = Math.ceil(BLOCK_VALUES / width);
    for (let first = 0; first < rows; first += blockRows) {
      const end = Math.min(rows, first + blockRows);
      const block = await floatsOf(tensor, first * width, end * width);
      for (let row = first, at = 0; row < end; row++, at += width)
        scales[row] = roundRow(block.subarray(at, at + width), bytes.subarray(row * width));
      await pace();
    }
    result[name] = { shape: tensor.shape, values: bytes };
    result[`${name}.scales`] = { shape: [rows], values: scales };
  }
  return result;
}

/** Returns the row's scale. */
function roundRow(values: Float32Array, bytes: Int8Array): number {
  let largest = 1e-18;
  for (let i = 0; i < values.length; i++) {
    const size = Math.abs(values[i]!);
    if (size > largest) largest = size;
  }
  const factor = 127 / largest;
  for (let i = 0; i < values.length; i++) bytes[i] = Math.floor(values[i]! * factor + 0.5);
  return largest / 127;
}

/** Values `start` to `end` of a tensor, which must be stored in fp32. */
export async function floatsOf(
  tensor: Tensor,
  start = 0,
  end = product(tensor.shape),
): Promise<Float32Array> {
  if ('values' in tensor) return tensor.values.subarray(start, end);
  const { buffer } = await BinaryFile.use(tensor.path, (file) =>
    file.read(tensor.byteOffset + 4 * start, 4 * (end - start)),
  );
  return new Float32Array(buffer);
}
