import { MAX_NESTING, parseJson } from '../base/validate.js';
import { type Document, nestsDeeperThan } from './document.js';
import { holdsInexactNumber, parseExactly, toJson, WrittenNumber } from './json-numbers.js';

export { toJson };

const LONG_INTEGER = /[:,[]\s*-?\d{16}/;

/** The JSON of a document or a list of them, unchecked. `toJson` writes its numbers as they were. */
export function parseKeepingIds(text: string, place: string): unknown {
  return parse(text, place, holdsInexactNumber, (digits) => new WrittenNumber(digits));
}

/** For a caller's own use: numbers are numbers, but 64-bit ids, which those would round, are BigInts. */
export function parseToValues(text: string, place: string): unknown {
  const revive = (digits: string): number | bigint =>
    /^-?\d+$/.test(digits) && !Number.isSafeInteger(Number(digits))
      ? BigInt(digits)
      : Number(digits);
  return parse(text, place, (json) => LONG_INTEGER.test(json), revive);
}

function parse(
  text: string,
  place: string,
  needsReviving: (json: string) => boolean,
  revive: (digits: string) => unknown,
): unknown {
  const json = text.trim(); // also drops the byte-order marks of files that were joined
  const value = parseJson(json, place, 'BAD_INPUT');
  // Reviving recurses, and what nests this deep is refused when it is checked.
  if (!needsReviving(json) || nestsDeeperThan(value, MAX_NESTING + 1)) return value;
  return parseExactly(json, revive);
}

export function toJsonLine(value: object): string {
  return `${toJson(value)}\n`;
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
