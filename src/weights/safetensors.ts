import { createReadStream, createWriteStream } from 'node:fs';
import { open } from 'node:fs/promises';
import { resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { z } from 'zod';
import { product } from '../base/collections.js';
import { onFile, PolysemeError } from '../base/errors.js';
import { validateJson } from '../base/validate.js';
import type { FileTensor, Int8Tensor, Tensor } from '../engine/tensors.js';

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

export function damaged(path: string, reason: string): PolysemeError {
  return new PolysemeError('BAD_MODEL', `${path}: ${reason}. Copy or download the file again.`);
}

/** The file is a header's length, that header in JSON, and then the tensors' bytes. */
export async function readSafetensors(path: string): Promise<Record<string, FileTensor>> {
  const { header, dataStart, dataBytes } = await onFile(path, readHeader(path));
  const { __metadata__, ...entries } = validateJson(headerSchema, header, path, 'BAD_MODEL');
  const tensors = Object.entries(entries).map(([name, { dtype, shape, data_offsets }]) => {
    const [start, end] = data_offsets;
    if (end > dataBytes) throw damaged(path, `the file is cut short inside tensor ${name}`);
    const tensor = {
      shape,
      dtype,
      path: resolve(path),
      byteOffset: dataStart + start,
      byteLength: end - start,
    };
    checkLength(name, tensor);
    return [name, tensor];
  });
  return Object.fromEntries(tensors);
}

/** Types that no network reads, such as a checkpoint's position ids, are not checked. */
function checkLength(name: string, { path, dtype, shape, byteLength }: FileTensor): void {
  const itemBytes = BYTES_OF_DTYPE[dtype];
  if (itemBytes && product(shape) * itemBytes !== byteLength) {
    throw damaged(path, `the bytes of tensor ${name} do not fit its shape`);
  }
}

async function readHeader(
  path: string,
): Promise<{ header: string; dataStart: number; dataBytes: number }> {
  const file = await open(path);
  try {
    const { size: fileBytes } = await file.stat();
    const { buffer: opening } = await file.read(Buffer.alloc(32), 0, 32, 0);
    refuseLfsPointer(path, opening);
    const length = Number(opening.readBigUInt64LE());
    if (length > Math.min(MAX_HEADER_BYTES, fileBytes - 8))
      throw damaged(path, 'not a whole safetensors file');
    const { buffer } = await file.read(Buffer.alloc(length), 0, length, 8);
    return { header: buffer.toString(), dataStart: 8 + length, dataBytes: fileBytes - 8 - length };
  } finally {
    await file.close();
  }
}

export function refuseLfsPointer(path: string, opening: Buffer): void {
  if (!opening.toString('latin1', 0, 32).startsWith('version https://git-lfs')) return;
  throw new PolysemeError(
    'BAD_MODEL',
    `${path}: this is a Git LFS pointer, not the weights. Run "git lfs pull".`,
  );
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
