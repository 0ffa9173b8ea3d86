import { createReadStream, createWriteStream } from 'node:fs';
import { resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { product } from '../base/collections.js';
import { onFile } from '../base/errors.js';
import { validateJson } from '../base/validate.js';
import { z } from '../base/zod.js';
import type { FileTensor, Int8Tensor, Tensor } from '../engine/tensors.js';
import { BinaryFile } from './binary-file.js';

const MAX_HEADER_BYTES = 2 ** 24;
const BYTES_OF_DTYPE: Record<string, number> = { F32: 4, F16: 2, BF16: 2, I8: 1 };

const size = z.int().nonnegative();
const headerSchema = z.object({ __metadata__: z.unknown().optional() }).catchall(
  z.object({
    dtype: z.string(),
    shape: z.array(z.int32().nonnegative()),
    data_offsets: z.tuple([size, size]),
  }),
);

/** The file is a header's length, that header in JSON, and then the tensors' bytes. */
export function readSafetensors(path: string): Promise<Record<string, FileTensor>> {
  return BinaryFile.use(path, async (file) => {
    const headerBytes = file.size < 8 ? Infinity : await file.readUint64(0);
    if (headerBytes > Math.min(MAX_HEADER_BYTES, file.size - 8))
      throw new Error('not a whole safetensors file');
    const header = String(await file.read(8, headerBytes));
    const { __metadata__, ...entries } = validateJson(headerSchema, header, path, 'BAD_MODEL');
    const tensors = Object.entries(entries).map(([name, { dtype, shape, data_offsets }]) => {
      const [start, end] = data_offsets;
      const [byteOffset, byteLength] = [8 + headerBytes + start, end - start];
      if (byteOffset + byteLength > file.size)
        throw new Error(`the file is cut short inside tensor ${name}`);
      // Types that no network reads, such as a checkpoint's position ids, are not checked.
      const itemBytes = BYTES_OF_DTYPE[dtype];
      if (itemBytes && product(shape) * itemBytes !== byteLength)
        throw new Error(`the bytes of tensor ${name} do not fit its shape`);
      return [name, { shape, dtype, path: resolve(path), byteOffset, byteLength }];
    });
    return Object.fromEntries(tensors);
  });
}

function storageOf(tensor: Tensor | Int8Tensor): Pick<FileTensor, 'dtype' | 'byteLength'> {
  if (!('values' in tensor)) return tensor;
  const { values } = tensor;
  return { dtype: values instanceof Int8Array ? 'I8' : 'F32', byteLength: values.byteLength };
}

export async function writeSafetensors(
  path: string,
  tensors: Record<string, Tensor | Int8Tensor>,
): Promise<void> {
  let end = 0;
  const entries = Object.entries(tensors).map(([name, tensor]) => {
    const { dtype, byteLength } = storageOf(tensor);
    end += byteLength;
    return [name, { dtype, shape: tensor.shape, data_offsets: [end - byteLength, end] }];
  });
  const json = Buffer.from(JSON.stringify(Object.fromEntries(entries)));
  const header = Buffer.alloc(8 + Math.ceil(json.length / 8) * 8, ' ');
  header.writeBigUInt64LE(BigInt(header.length - 8));
  json.copy(header, 8);

  async function* bytes(): AsyncGenerator<Uint8Array> {
    yield header;
    for (const tensor of Object.values(tensors)) {
      if ('values' in tensor) {
        yield new Uint8Array(
          tensor.values.buffer,
          tensor.values.byteOffset,
          tensor.values.byteLength,
        );
      } else if (tensor.byteLength > 0) {
        const { byteOffset: start, byteLength } = tensor;
        yield* createReadStream(tensor.path, {
          start,
          end: start + byteLength - 1,
          highWaterMark: 2 ** 20,
        });
      }
    }
  }
  await onFile(path, pipeline(bytes, createWriteStream(path, { flush: true })));
}
