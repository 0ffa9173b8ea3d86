import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';

/** A gzip file closes with its contents' length. Unpacked in one piece, they need not be copied. */
export async function unzipped(bytes: Buffer): Promise<Buffer> {
  const chunkSize = Math.min(bytes.readUInt32LE(bytes.length - 4) + 64, 2 ** 30);
  return promisify(gunzip)(bytes, { chunkSize });
}
