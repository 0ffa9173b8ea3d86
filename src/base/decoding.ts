import { isUtf8 } from 'node:buffer';
import { PolysemeError } from './errors.js';

/** Stands for wrongly encoded bytes. UTF-16 that is read as UTF-8 has one beside each letter as it is. */
export const NOT_TEXT = '\0';
const REPLACEMENT = '\ufffd';
const BYTE_ORDER_MARKS = { efbbbf: 'utf-8', fffe: 'utf-16le', feff: 'utf-16be' };

export function notText(place: string, encoding?: string): PolysemeError {
  return new PolysemeError(
    'BAD_INPUT',
    `${place}: not ${new TextDecoder(encoding).encoding} text. Save it as UTF-8, or name its encoding with --encoding (windows-1252, windows-1251, shift_jis, utf-16le).`,
  );
}

/** A byte-order mark outranks the encoding that was asked for, as on the web. */
export function encodingOf(opening: Buffer, asked?: string): string {
  const start = opening.toString('hex', 0, 3);
  const mark = Object.entries(BYTE_ORDER_MARKS).find(([hex]) => start.startsWith(hex));
  return mark?.[1] ?? new TextDecoder(asked).encoding;
}

/** Puts NOT_TEXT for each fault. */
export async function* decoded(
  stream: AsyncIterable<Uint8Array>,
  encoding: string,
  name: string,
): AsyncGenerator<string> {
  if (encoding === 'utf-8') return yield* decodedUtf8(stream);
  // These can hold replacement characters of their own, so a fault in them cannot be marked.
  const fatal = /^(?:utf-16|gb)/.test(encoding);
  const decoder = new TextDecoder(encoding, { fatal });
  const decode = (bytes?: Uint8Array): string => {
    try {
      const text = decoder.decode(bytes, { stream: bytes !== undefined });
      return fatal ? text : text.replaceAll(REPLACEMENT, NOT_TEXT);
    } catch {
      throw notText(name, encoding);
    }
  };
  for await (const bytes of stream) yield decode(bytes);
  yield decode();
}

async function* decodedUtf8(stream: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  let held: Buffer | undefined;
  for await (const next of stream) {
    let bytes = Buffer.concat(held ? [held, next] : [next]);
    if (!held && bytes.toString('utf8', 0, 3) === '\ufeff') bytes = bytes.subarray(3);
    // A last character of several bytes may not be whole, so it waits for the next piece.
    const last = /[\xc0-\xff][\x80-\xbf]*$/.exec(bytes.subarray(-3).toString('latin1'));
    const end = bytes.length - (last?.[0].length ?? 0);
    yield markedUtf8(bytes.subarray(0, end));
    held = bytes.subarray(end);
  }
  if (held) yield markedUtf8(held);
}

/** Crawled text often holds replacement characters of its own, which are no fault. */
function markedUtf8(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return bytes
    .toString('latin1')
    .split('\xef\xbf\xbd')
    .map((part) => Buffer.from(part, 'latin1').toString().replaceAll(REPLACEMENT, NOT_TEXT))
    .join(REPLACEMENT);
}
