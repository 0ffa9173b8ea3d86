import { createReadStream } from 'node:fs';
import { decoded, encodingOf, NOT_TEXT, notText } from './decoding.js';
import { COMPRESSED, decompressed } from './decompress.js';
import { fileError, PolysemeError } from './errors.js';
import { withOpening } from './opening.js';
import { z } from './zod.js';

export const STANDARD_INPUT = '-';
// Control characters that no text has. A PDF may have none.
const BINARY = /^%PDF-|[^\s -\xff]/;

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

export class WrongFileType extends PolysemeError {
  constructor(
    name: string,
    readonly extension: string,
    expected = 'text',
  ) {
    super(
      'BAD_INPUT',
      `${name}: this is a .${extension} file, not ${expected}. Unpack an archive first. Save a spreadsheet as CSV, and a document as plain text.`,
    );
  }
}

export function nameOf(path: string): string {
  return path === STANDARD_INPUT ? 'standard input' : path;
}

/** In lower case, ignoring a compression suffix: `A.TXT.gz` gives `txt`. */
export function extensionOf(path: string): string {
  return /\.(\w+)$/.exec(path.replace(COMPRESSED, ''))?.[1]?.toLowerCase() ?? '';
}

/** Streams a file's text, unpacking gzip and Zstandard. Wrongly encoded bytes are an error. */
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
  const name = nameOf(path);
  try {
    yield* withOpening(unpacked(path, options.onBytes), hasOpened, async function* (bytes, first) {
      const opening = Buffer.concat(first);
      const encoding = encodingOf(opening, options.encoding);
      if (!encoding.startsWith('utf-16') && BINARY.test(opening.toString('latin1', 0, 4096))) {
        const type = await (await import('file-type')).fileTypeFromBuffer(opening);
        if (type) throw new WrongFileType(name, type.ext);
      }
      yield* decoded(bytes, encoding, name);
    });
  } catch (cause) {
    throw fileError(name, cause);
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

/** Streams a file's bytes, unpacking gzip and Zstandard. */
export function unpacked(
  path: string,
  onBytes?: (count: number) => void,
): AsyncGenerator<Uint8Array> {
  async function* stored(): AsyncGenerator<Uint8Array> {
    for await (const bytes of path === STANDARD_INPUT ? process.stdin : createReadStream(path)) {
      onBytes?.(bytes.length);
      yield bytes;
    }
  }
  return withOpening(stored(), hasOpened, (bytes, opening) =>
    decompressed(bytes, opening, nameOf(path)),
  );
}

/** Enough for a magic number or a byte-order mark, and no more than a pipe's first line. */
function hasOpened(opening: Uint8Array[]): boolean {
  return Buffer.concat(opening).length >= 4;
}
