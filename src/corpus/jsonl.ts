import { isInteger, parse as parseExactly } from 'lossless-json';
import { MAX_NESTING, parseJson } from '../base/validate.js';
import { type Document, nestsDeeperThan } from './document.js';
import { membersOf, RawJson, toJson } from './raw-json.js';

export { toJson };

const LONG_INTEGER = /[:,[]\s*-?\d{16}/;
/** Finds every number that JavaScript would write in another way, and some that it would not. */
const FRAGILE_NUMBER =
  /(?:^|[:,[]\s*)(?:-0(?![.\d])|-?\d(?:[\d.]{15}|\d*\.\d*0(?!\d)|\.0{6}|[\d.]*[eE]))/;
/** The fields that polyseme reads, and does not only pass on. */
const USED_IN_DOCUMENT = ['text', 'spans'];
const USED_IN_SPAN = ['start', 'end', 'lemma', 'pos', 'gold'];

type Fields = Record<string, unknown>;

/** The JSON of a document or a list of them, unchecked. `toJson` writes its numbers as they were. */
export function parseAsWritten(text: string, place: string): unknown {
  const json = text.trim(); // also drops the byte-order marks of files that were joined
  const value = parseJson(json, place, 'BAD_INPUT');
  if (!FRAGILE_NUMBER.test(json)) return value;
  forEachObject(value, json, (document, documentJson) => {
    if (nestsDeeperThan(document, MAX_NESTING)) return; // it is refused when it is checked
    const spansJson = keepAsWritten(document, documentJson, USED_IN_DOCUMENT).get('spans');
    forEachObject(document.spans, spansJson!, (span, spanJson) =>
      keepAsWritten(span, spanJson, USED_IN_SPAN),
    );
  });
  return value;
}

/** Visits an object, or those in a list that hold a fragile number, each with its own JSON. */
function forEachObject(
  value: unknown,
  json: string,
  visit: (object: Fields, json: string) => void,
): void {
  const isObject = (item: unknown): item is Fields =>
    typeof item === 'object' && item !== null && !Array.isArray(item);
  if (isObject(value)) visit(value, json);
  else if (Array.isArray(value) && value.every(isObject)) {
    for (const [i, itemJson] of membersOf(json))
      if (FRAGILE_NUMBER.test(itemJson)) visit(value[i as number]!, itemJson);
  }
}

function keepAsWritten(object: Fields, json: string, used: unknown[]): Map<unknown, string> {
  const members = membersOf(json);
  for (const [name, text] of members) {
    const isKept =
      typeof object[name] !== 'string' && !used.includes(name) && FRAGILE_NUMBER.test(text);
    if (isKept) object[name] = new RawJson(text);
  }
  return members;
}

/** For a caller's own use: numbers are numbers, but 64-bit ids, which those would round, are BigInts. */
export function parseToValues(text: string, place: string): unknown {
  const json = text.trim();
  const value = parseJson(json, place, 'BAD_INPUT');
  // The exact parser recurses, and what nests this deep is refused when it is checked.
  if (!LONG_INTEGER.test(json) || nestsDeeperThan(value, MAX_NESTING)) return value;
  const parseNumber = (digits: string): number | bigint =>
    isInteger(digits) && !Number.isSafeInteger(Number(digits)) ? BigInt(digits) : Number(digits);
  return parseExactly(json, null, { parseNumber, onDuplicateKey: ({ newValue }) => newValue });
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
