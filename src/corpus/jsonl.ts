import { isInteger, parse as parseExactly, stringify as stringifyExactly } from 'lossless-json';
import { parseJson } from '../base/validate.js';
import { checkDocument, type Document } from './document.js';

const LONG_INTEGER = /[:,[]\s*-?\d{16}/;

export function parseLine(line: string, place: string): Document {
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
