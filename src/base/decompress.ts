import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { messageOf, PolysemeError } from './errors.js';
import { badInput } from './validate.js';
import { WindowTooLarge, ZstdDecoder } from './zstd.js';

export const COMPRESSED = /\.(gz|zst)$/i;

// Zstandard may open with a skippable frame, as pzstd's files do.
const MAGIC_NUMBERS = { gz: /^1f8b/, zst: /^(?:28b52ffd|5.2a4d18)/ };

/** Unpacks gzip and Zstandard, which a file's `opening` tells, or else its name. */
export async function* decompressed(
  bytes: AsyncIterable<Uint8Array>,
  opening: Uint8Array[],
  name: string,
): AsyncGenerator<Uint8Array> {
  const magic = Buffer.concat(opening, 4).toString('hex');
  const compression =
    Object.entries(MAGIC_NUMBERS).find(([, pattern]) => pattern.test(magic))?.[0] ??
    COMPRESSED.exec(name)?.[1]?.toLowerCase();
  if (!compression) return yield* bytes;
  try {
    if (compression === 'gz')
      return yield* pipeline(bytes, createGunzip({ chunkSize: 2 ** 16 }), () => {});
    const decoder = new ZstdDecoder();
    for await (const packed of bytes) yield* decoder.push(packed);
    decoder.end();
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).syscall) throw cause;
    if (cause instanceof WindowTooLarge) {
      const message = `${name}: packed with ${cause.message}. Unpack it, or pipe it in, with "zstd -dc --long=31".`;
      throw new PolysemeError('TOO_LARGE', message);
    }
    throw badInput(name, `damaged or not a .${compression} file (${messageOf(cause)}).`, cause);
  }
}
