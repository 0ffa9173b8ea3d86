import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { z } from 'zod';
import { markingDecoder, NOT_TEXT, notText } from './decoding.js';
import { fileError, messageOf, PolysemeError } from './errors.js';

export const STANDARD_INPUT = '-';
const COMPRESSED = /\.(gz|zst)$/i;
// The zstd program too refuses more, unless it is told otherwise.
const MAX_ZSTD_WINDOW_BYTES = 2 ** 27;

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
  for await (const text of streamMarkedText(path, options)) {
    if (text.includes(NOT_TEXT)) throw notText(nameOf(path), options.encoding);
    yield text;
  }
}

/** As `streamText`, but wrongly encoded bytes become NOT_TEXT, so that a reader can tell their line. */
export async function* streamMarkedText(
  path: string,
  options: TextOptions = {},
): AsyncGenerator<string> {
  const decode = markingDecoder(nameOf(path), options.encoding);
  try {
    for await (const bytes of unpacked(path, options.onBytes)) yield decode(bytes);
    yield decode();
  } catch (cause) {
    throw fileError(nameOf(path), cause);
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
    else yield* compression === 'zst' ? unzstd(stored(), path) : stored();
  } catch (cause) {
    if (!compression || cause instanceof PolysemeError || (cause as NodeJS.ErrnoException).syscall)
      throw cause;
    const message = `${path}: damaged or not a .${compression} file (${messageOf(cause)}).`;
    throw new PolysemeError('BAD_INPUT', message, { cause });
  }
}

async function* unzstd(
  source: AsyncIterable<Uint8Array>,
  path: string,
): AsyncGenerator<Uint8Array> {
  // The decoder unpacks all that it is given at once, so small bites keep each pause short.
  const BITE_BYTES = 512;
  const { Decompress } = await import('fzstd');
  const blocks: Uint8Array[] = [];
  const decoder: InstanceType<typeof Decompress> = new Decompress((block) => {
    // After each block it moves its whole window, whose size the file chooses and it keeps private.
    const { s: frame } = decoder as unknown as { s?: { w?: Uint8Array } };
    if ((frame?.w?.length ?? 0) > MAX_ZSTD_WINDOW_BYTES) {
      const message = `${path}: packed with a window of over 128 MiB. Unpack it with "zstd -d --long=31".`;
      throw new PolysemeError('TOO_LARGE', message);
    }
    blocks.push(block);
  });
  for await (const bytes of source) {
    for (let start = 0; start < bytes.length; start += BITE_BYTES) {
      decoder.push(bytes.subarray(start, start + BITE_BYTES));
      if (blocks.length > 0) yield* blocks.splice(0);
    }
  }
  decoder.push(new Uint8Array(), true);
  yield* blocks;
}
