import { open } from 'node:fs/promises';
import { onFile } from '../base/errors.js';
import { pace, turnIsSpent } from '../base/pacing.js';
import type { Int8Tensor, Tensor, Tensors } from './formats/safetensors.js';

/**
 * Rounds each matrix to int8, with a scale for each row. The native core rounds in the same way
 * before it multiplies, so in int8 a layer's results do not change.
 */
export async function quantised(tensors: Tensors): Promise<Record<string, Tensor | Int8Tensor>> {
  const result: Record<string, Tensor | Int8Tensor> = { ...tensors };
  for (const [name, tensor] of Object.entries(tensors)) {
    const values = tensor.shape.length === 2 ? await floatsOf(tensor) : undefined;
    if (!values) continue;
    const [rows, width] = tensor.shape as [number, number];
    const bytes = new Int8Array(values.length);
    const scales = new Float32Array(rows);
    for (let row = 0; row < rows; row++) {
      const first = row * width;
      const end = (row + 1) * width;
      let largest = 1e-18;
      for (let i = first; i < end; i++) largest = Math.max(largest, Math.abs(values[i]!));
      scales[row] = largest / 127;
      for (let i = first; i < end; i++) bytes[i] = Math.round((127 * values[i]!) / largest);
      if (turnIsSpent()) await pace();
    }
    result[name] = { shape: tensor.shape, values: bytes };
    result[`${name}.scales`] = { shape: [rows], values: scales };
  }
  return result;
}

/** Undefined for a tensor that is stored in a narrower type already. */
export async function floatsOf(tensor: Tensor): Promise<Float32Array | undefined> {
  if ('values' in tensor) return tensor.values;
  if (tensor.dtype !== 'F32') return undefined;
  const values = new Float32Array(tensor.byteLength / 4);
  const file = await onFile(tensor.path, open(tensor.path));
  await onFile(
    tensor.path,
    file.read(values, 0, tensor.byteLength, tensor.byteOffset).finally(() => file.close()),
  );
  return values;
}
