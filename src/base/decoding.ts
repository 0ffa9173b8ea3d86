import { isUtf8 } from 'node:buffer';
import type { PolysemeError } from './errors.js';
import { badInput } from './validate.js';

/** Stands for wrongly encoded bytes. UTF-16 that is read as UTF-8 has one beside each letter as it is. */
export const NOT_TEXT = '\0';
const REPLACEMENT = '\ufffd';
const BYTE_ORDER_MARKS = { efbbbf: 'utf-8', fffe: 'utf-16le', feff: 'utf-16be' };

export const LINE_BREAK = /\r\n?|\n/g;

export function lineBreaksIn(text: string): number {
  return text.match(LINE_BREAK)?.length ?? 0;
}

export function notText(place: string, encoding?: string): PolysemeError {
  return badInput(
    place,
    `not ${new TextDecoder(encoding).encoding} text. Save it as UTF-8, or name its encoding with --encoding (windows-1252, windows-1251, shift_jis, utf-16le). Remove any NUL bytes.`,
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
  if (encoding === 'utf-8') {
    let isOpening = true;
    for await (const text of decodedUtf8(stream)) {
      yield isOpening ? text.replace(/^\ufeff/, '') : text;
      isOpening &&= text === '';
    }
    return;
  }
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
  let held = Buffer.alloc(0);
  for await (const next of stream) {
    const bytes = Buffer.concat([held, next]);
    // A last character of several bytes may not be whole, so it waits for the next piece.
    const last = /[\xc0-\xff][\x80-\xbf]*$/.exec(bytes.subarray(-3).toString('latin1'));
    const end = bytes.length - (last?.[0].length ?? 0);
    yield markedUtf8(bytes.subarray(0, end));
    held = bytes.subarray(end);
  }
  yield markedUtf8(held);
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
