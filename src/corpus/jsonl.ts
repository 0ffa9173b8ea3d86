import { isInteger, parse as parseExactly, stringify as stringifyExactly } from 'lossless-json';
import { MAX_NESTING, parseJson } from '../base/validate.js';
import { checkDocument, type Document, nestsDeeperThan } from './document.js';
import { withText } from './fields.js';

const LONG_INTEGER = /[:,[]\s*-?\d{16}/;

export function parseLine(line: string, place: string, textColumn?: string): Document {
  return checkDocument(withText(parseKeepingIds(line, place), place, textColumn), place);
}

/** The JSON of a document or a list of them, unchecked. 64-bit ids, which JSON.parse rounds, become BigInts. */
export function parseKeepingIds(text: string, place: string): unknown {
  const json = text.trim(); // also drops the byte-order marks of files that were joined
  const value = parseJson(json, place, 'BAD_INPUT');
  // The exact parser recurses, and what nests this deep is refused when it is checked.
  if (!LONG_INTEGER.test(json) || nestsDeeperThan(value, MAX_NESTING + 1)) return value;
  const parseNumber = (digits: string): number | bigint =>
    isInteger(digits) && !Number.isSafeInteger(Number(digits)) ? BigInt(digits) : Number(digits);
  return parseExactly(json, null, { parseNumber, onDuplicateKey: ({ newValue }) => newValue });
}

export function toJsonLine(value: object): string {
  return `${toJson(value)}\n`;
}

export function toJson(value: object): string {
  try {
    return JSON.stringify(value);
  } catch {
    return stringifyExactly(value)!; // it holds a BigInt
  }
}

// A long document's JSON is written in pieces: this, then its spans, then DOCUMENT_CLOSING.
export function documentOpening({ spans, ...fields }: Document): string {
  return `{${contentsOf(fields)},"spans":[`;
}
export const DOCUMENT_CLOSING = ']}';

/** An object's or an array's JSON, without its brackets. */
export function contentsOf(value: object): string {
  return toJson(value).slice(1, -1);
}
