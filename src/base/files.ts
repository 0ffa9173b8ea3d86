import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { z } from 'zod';
import { fileError, messageOf, PolysemeError } from './errors.js';

export const STANDARD_INPUT = '-';
const COMPRESSED = /\.(gz|zst)$/i;

export const encodingSchema = z.string().refine((label) => {
  try {
    return Boolean(new TextDecoder(label));
  } catch {
    return false;
  }
}, 'expected an encoding such as utf-8, utf-16le or windows-1251');

export interface TextOptions {
  encoding?: string;
  /** Called with each count of bytes read, before decompression. */
  onBytes?: (count: number) => void;
}

export function nameOf(path: string): string {
  return path === STANDARD_INPUT ? 'standard input' : path;
}

/** In lower case, ignoring a compression suffix: `A.TXT.gz` gives `txt`. */
export function extensionOf(path: string): string {
  return /\.(\w+)$/.exec(path.replace(COMPRESSED, ''))?.[1]?.toLowerCase() ?? '';
}

/** Streams a file's text, unpacking .gz and .zst. Wrongly encoded bytes are an error. */
export async function* streamText(path: string, options: TextOptions = {}): AsyncGenerator<string> {
  const decoder = new TextDecoder(options.encoding, { fatal: true });
  try {
    for await (const bytes of unpacked(path, options.onBytes)) {
      const text = decoder.decode(bytes, { stream: true });
      // UTF-16 without a byte-order mark is valid UTF-8, with a NUL beside each letter.
      if (text.includes('\0')) throw notText(path, decoder.encoding);
      yield text;
    }
    yield decoder.decode();
  } catch (cause) {
    const isEncoding =
      (cause as NodeJS.ErrnoException).code === 'ERR_ENCODING_INVALID_ENCODED_DATA';
    throw isEncoding ? notText(path, decoder.encoding) : fileError(nameOf(path), cause);
  }
}

/** The whole text of a file of settings. */
export async function readText(path: string, options?: TextOptions): Promise<string> {
  let text = '';
  for await (const piece of streamText(path, options)) {
    text += piece;
    if (text.length > 2 ** 26) throw new PolysemeError('TOO_LARGE', `${path}: larger than 64 MiB.`);
  }
  return text;
}

function notText(path: string, encoding: string): PolysemeError {
  return new PolysemeError(
    'BAD_INPUT',
    `${nameOf(path)}: not ${encoding} text. Save it as UTF-8, or name its encoding with --encoding (windows-1252, windows-1251, shift_jis, utf-16le).`,
  );
}

/** Streams a file's bytes, unpacking .gz and .zst. */
export async function* unpacked(
  path: string,
  onBytes?: (count: number) => void,
): AsyncGenerator<Uint8Array> {
  async function* stored(): AsyncGenerator<Uint8Array> {
    const file = path === STANDARD_INPUT ? process.stdin : createReadStream(path);
    for await (const bytes of file) {
      onBytes?.(bytes.length);
      yield bytes;
    }
  }
  const compression = COMPRESSED.exec(path)?.[1]?.toLowerCase();
  try {
    if (compression === 'gz')
      yield* pipeline(stored(), createGunzip({ chunkSize: 2 ** 16 }), () => {});
    else yield* compression === 'zst' ? unzstd(stored()) : stored();
  } catch (cause) {
    if (!compression || (cause as NodeJS.ErrnoException).syscall) throw cause;
    const message = `${path}: damaged or not a .${compression} file (${messageOf(cause)}).`;
    throw new PolysemeError('BAD_INPUT', message, { cause });
  }
}

async function* unzstd(source: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  // The decoder unpacks all that it is given at once, so small bites keep each pause short.
  const BITE_BYTES = 4096;
  const { Decompress } = await import('fzstd');
  const blocks: Uint8Array[] = [];
  const decoder = new Decompress((block) => blocks.push(block));
  for await (const bytes of source) {
    for (let start = 0; start < bytes.length; start += BITE_BYTES) {
      decoder.push(bytes.subarray(start, start + BITE_BYTES));
      yield* blocks.splice(0);
    }
  }
  decoder.push(new Uint8Array(), true);
  yield* blocks;
}
