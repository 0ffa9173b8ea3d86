import { MAX_NESTING, parseJson } from '../base/validate.js';
import { type Document, nestsDeeperThan } from './document.js';
import { RawJson, toJson } from './raw-json.js';

export { toJson };

const LONG_INTEGER = /[:,[]\s*-?\d{16}/;
/** Finds every number that JavaScript would write in another way, and some that it would not. */
const FRAGILE_NUMBER =
  /[:,[]\s*(?:-0(?![.\d])|-?\d(?:[\d.]{15}|\d*\.\d*0(?!\d)|\.0{6}|[\d.]*[eE]))/;
// A string, a list of numbers or a number. The string's pattern is lazy, as a greedy one would take
// stack for each escape. The list is one token, as an embedding would be slow to take number by number.
const TOKEN = /".*?(?<!\\)(?:\\\\)*"|\[[-+.\deE,\s]+\]|-?\d[-+.\deE]*/gs;
/** The paths of the fields that polyseme reads, and does not only pass on. */
const USED_FIELD = /^(?:\[\])?\.(?:text|spans(?:\[\](?:\.(?:start|end|lemma|pos|gold))?)?)$/;

/** The JSON of a document or a list of them, unchecked. `toJson` writes its numbers as they were. */
export function parseAsWritten(text: string, place: string): unknown {
  return parseExactly(text, place, FRAGILE_NUMBER, (value, token, path) =>
    USED_FIELD.test(path) ? value : new RawJson(token),
  );
}

/** For a caller's own use: numbers are numbers, but 64-bit ids, which those would round, are BigInts. */
export function parseToValues(text: string, place: string): unknown {
  const exact = (digits: string): number | bigint =>
    /^\s*-?\d+\s*$/.test(digits) && !Number.isSafeInteger(+digits) ? BigInt(digits) : +digits;
  return parseExactly(text, place, LONG_INTEGER, (value, token) =>
    Array.isArray(value) ? token.slice(1, -1).split(',').map(exact) : exact(token),
  );
}

/**
 * Node 20's JSON.parse does not show a number's text. So JSON that has `wanted` numbers is parsed
 * again with those in quotes, and `revive` is given each one in both forms.
 */
function parseExactly(
  text: string,
  place: string,
  wanted: RegExp,
  revive: (value: unknown, token: string, path: string) => unknown,
): unknown {
  const json = text.trim(); // also drops the byte-order marks of files that were joined
  const parsed = parseJson(json, place, 'BAD_INPUT');
  // What nests deeper is refused when it is checked. A list of documents takes one more level.
  if (!wanted.test(json) || nestsDeeperThan(parsed, MAX_NESTING + 1)) return parsed;
  const quoted = json.replace(TOKEN, (token) =>
    token[0] !== '"' && wanted.test(`:${token}`) ? JSON.stringify(token) : token,
  );
  const merge = (value: unknown, twin: unknown, path: string): unknown => {
    if (typeof twin === 'string' && typeof value !== 'string') return revive(value, twin, path);
    if (typeof value !== 'object' || value === null) return value;
    const [fields, twins] = [value, twin] as Record<string, unknown>[];
    for (const key in fields)
      fields[key] = merge(
        fields[key],
        twins![key],
        path + (Array.isArray(value) ? '[]' : `.${key}`),
      );
    return value;
  };
  return merge(parsed, JSON.parse(quoted), '');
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
