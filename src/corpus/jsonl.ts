import { isInteger, parse as parseExactly, stringify as stringifyExactly } from 'lossless-json';
import { parseJson } from '../base/validate.js';
import { checkDocument, type Document, documentTooLarge, MAX_DOCUMENT_CHARS } from './document.js';

// An escape takes six characters to write one, and spans need room too.
const MAX_LINE_CHARS = 8 * MAX_DOCUMENT_CHARS;
const LONG_INTEGER = /[:,[]\s*-?\d{16}/;

export async function* readJsonl(
  pieces: AsyncIterable<string>,
  name: string,
): AsyncGenerator<Document> {
  let lineNumber = 1;
  let unfinished = '';
  let endsInReturn = false;
  for await (const piece of pieces) {
    // A \r at the end of a piece may be half of a \r\n, so it waits for the next piece.
    const lines = (endsInReturn ? `\r${piece}` : piece).replace(/\r$/, '').split(/\r\n?|\n/);
    endsInReturn = piece ? piece.endsWith('\r') : endsInReturn;
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop()!;
    for (const line of lines) {
      if (/\S/.test(line)) yield parseLine(line, `${name}:${lineNumber}`);
      lineNumber++;
    }
    if (unfinished.length > MAX_LINE_CHARS) throw documentTooLarge(`${name}:${lineNumber}`);
  }
  if (/\S/.test(unfinished)) yield parseLine(unfinished, `${name}:${lineNumber}`);
}

function parseLine(line: string, place: string): Document {
  const json = line.trim(); // also drops the byte-order marks of files that were joined
  const document = checkDocument(parseJson(json, place, 'BAD_INPUT'), place);
  if (!LONG_INTEGER.test(json)) return document;
  // JSON.parse rounds 64-bit ids, so such a line is read again, with those as BigInts.
  const parseNumber = (digits: string): number | bigint =>
    isInteger(digits) && !Number.isSafeInteger(Number(digits)) ? BigInt(digits) : Number(digits);
  return checkDocument(
    parseExactly(json, null, { parseNumber, onDuplicateKey: ({ newValue }) => newValue }),
    place,
  );
}

export function toJsonLine(value: object): string {
  try {
    return `${JSON.stringify(value)}\n`;
  } catch {
    return `${stringifyExactly(value)}\n`; // it holds a BigInt
  }
}
