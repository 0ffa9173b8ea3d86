import { isUtf8 } from 'node:buffer';
import { PolysemeError } from './errors.js';

/** Stands for wrongly encoded bytes. UTF-16 that is read as UTF-8 has one beside each letter as it is. */
export const NOT_TEXT = '\0';
const REPLACEMENT = '\ufffd';
const REPLACEMENT_IN_UTF8 = '\xef\xbf\xbd';

export function notText(place: string, encoding?: string): PolysemeError {
  return new PolysemeError(
    'BAD_INPUT',
    `${place}: not ${new TextDecoder(encoding).encoding} text. Save it as UTF-8, or name its encoding with --encoding (windows-1252, windows-1251, shift_jis, utf-16le).`,
  );
}

/** Decodes a stream's next piece. The last call gives no bytes. */
type Decode = (bytes?: Uint8Array) => string;

const BYTE_ORDER_MARKS: Record<string, string> = {
  efbbbf: 'utf-8',
  fffe: 'utf-16le',
  feff: 'utf-16be',
};

/** Puts NOT_TEXT for each fault. A byte-order mark outranks `encoding`, as on the web. */
export function markingDecoder(place: string, encoding?: string): Decode {
  let opening = Buffer.alloc(0);
  let decode: Decode | undefined;
  return (bytes) => {
    if (decode) return decode(bytes);
    if (bytes) opening = Buffer.concat([opening, bytes]);
    if (bytes && opening.length < 3 && !(opening[0]! < 0x80)) return '';
    const start = opening.toString('hex', 0, 3);
    const mark = Object.keys(BYTE_ORDER_MARKS).find((hex) => start.startsWith(hex));
    decode = decoderOf(place, mark ? BYTE_ORDER_MARKS[mark] : encoding);
    return decode(opening) + (bytes ? '' : decode());
  };
}

function decoderOf(place: string, encoding?: string): Decode {
  const name = new TextDecoder(encoding).encoding;
  if (name === 'utf-8') return utf8Decoder();
  // These can hold replacement characters of their own, so a fault in them cannot be marked.
  const fatal = /^(?:utf-16|gb)/.test(name);
  const decoder = new TextDecoder(name, { fatal });
  return (bytes) => {
    try {
      const text = decoder.decode(bytes, { stream: bytes !== undefined });
      return fatal ? text : marked(text);
    } catch {
      throw notText(place, name);
    }
  };
}

function utf8Decoder(): Decode {
  let held: Buffer = Buffer.alloc(0);
  let isOpening = true;
  return (bytes) => {
    const all = bytes ? Buffer.concat([held, bytes]) : held;
    const end = bytes ? endOfWholeCharacters(all) : all.length;
    held = all.subarray(end);
    const text = decodeUtf8(all.subarray(0, end));
    const hasMark = isOpening && text.startsWith('\ufeff');
    isOpening &&= text === '';
    return hasMark ? text.slice(1) : text;
  };
}

function endOfWholeCharacters(bytes: Buffer): number {
  for (let back = 1; back <= 3; back++) {
    const byte = bytes.at(-back) ?? 0;
    if (byte >= 0x80 && byte < 0xc0) continue; // it is not a character's first
    const length = Math.clz32(~(byte << 24)); // which its leading ones tell
    return length > back ? bytes.length - back : bytes.length;
  }
  return bytes.length;
}

/** Crawled text often holds replacement characters of its own, which are no fault. */
function decodeUtf8(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  const parts = bytes.toString('latin1').split(REPLACEMENT_IN_UTF8);
  return parts.map((part) => marked(Buffer.from(part, 'latin1').toString())).join(REPLACEMENT);
}

function marked(text: string): string {
  return text.replaceAll(REPLACEMENT, NOT_TEXT);
}
