// A list of values in V8's own format. Each is followed by a checksum of all that came before.

import { createHash } from 'node:crypto';
import { open } from 'node:fs/promises';
import { deserialize, serialize } from 'node:v8';
import { onFile } from '../base/errors.js';
import { writeWhole } from '../base/output-file.js';

const LENGTH_BYTES = 4;
const CHECKSUM_BYTES = 32;

export function writeCheckedFile(path: string, values: readonly unknown[]): Promise<void> {
  function* pieces(): Generator<Buffer> {
    const hash = createHash('sha256');
    for (const value of [values.length, ...values]) {
      const bytes = serialize(value);
      const length = Buffer.alloc(LENGTH_BYTES);
      length.writeUInt32LE(bytes.length);
      yield Buffer.concat([length, bytes, hash.update(bytes).copy().digest()]);
    }
  }
  return writeWhole(path, pieces());
}

/** Undefined if the file is damaged. */
export async function readCheckedFile<T>(path: string): Promise<T[] | undefined> {
  const file = await onFile(path, open(path));
  try {
    const { size } = await file.stat();
    const next = async (length: number): Promise<Buffer> =>
      (await file.read(Buffer.alloc(Math.min(length, size)))).buffer;
    const hash = createHash('sha256');
    const values: unknown[] = [];
    do {
      const length = await next(LENGTH_BYTES);
      const bytes = await next(length.length === LENGTH_BYTES ? length.readUInt32LE() : 0);
      if (
        !hash
          .update(bytes)
          .copy()
          .digest()
          .equals(await next(CHECKSUM_BYTES))
      )
        return undefined;
      values.push(deserialize(bytes));
    } while (values.length <= (values[0] as number));
    return values.slice(1) as T[];
  } finally {
    await file.close();
  }
}
