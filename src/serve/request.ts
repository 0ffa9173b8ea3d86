import { isUtf8 } from 'node:buffer';
import type { Readable } from 'node:stream';
import { PolysemeError } from '../base/errors.js';
import { pace, turnIsSpent } from '../base/pacing.js';
import { validate } from '../base/validate.js';
import { z } from '../base/zod.js';
import { checkDocument, type Document } from '../corpus/document.js';
import { parseAsWritten } from '../corpus/jsonl.js';
import { type TagOptions, tagOptions } from '../tag/decide.js';

// Each takes up to a few hundred bytes once parsed, from two or three of JSON.
const MOST_VALUES = 1_000_000;

export type Query = Record<string, string | string[]>;

export const queryOptions = tagOptions.omit({ signal: true });
export const sensesOptions = z.strictObject({ pos: z.string().optional() });

/** `?top=3&details&only=bank,crane`, as the options of `tag`. */
export function optionsOf(query: Query): TagOptions {
  const entries = Object.entries(query).map(([name, value]) => [
    name,
    name === 'only' || name === 'pos' ? String(value).split(',') : literal(String(value)),
  ]);
  return entries.length === 0 ? {} : validate(queryOptions, Object.fromEntries(entries), 'query');
}

function literal(text: string): boolean | number | string {
  if (text === '' || text === 'true') return true;
  if (text === 'false') return false;
  return Number.isNaN(Number(text)) ? text : Number(text);
}

/**
 * Reads a body into one buffer, as the pieces in which it arrives would leave memory in fragments.
 * `roomFor` gives the size of the buffer, or throws. The rest is then read and thrown away, because
 * a client that is still sending would see a broken connection rather than the refusal.
 */
export function readBody(stream: Readable, roomFor: (bytes: number) => number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    let body = Buffer.alloc(0);
    let bytes = 0;
    const onData = (data: Buffer | string): void => {
      const chunk = typeof data === 'string' ? Buffer.from(data) : data; // as `app.inject` gives
      try {
        if (bytes + chunk.length > body.length) {
          const larger = Buffer.allocUnsafe(roomFor(bytes + chunk.length));
          body.copy(larger, 0, 0, bytes);
          body = larger;
        }
        bytes += chunk.copy(body, bytes);
      } catch (error) {
        body = Buffer.alloc(0);
        stream.off('data', onData);
        reject(error);
      }
    };
    stream
      .on('data', onData)
      .on('end', () => resolve(body.subarray(0, bytes)))
      .on('error', reject);
  });
}

/** One document, or a list of them. */
export async function documentsOf(
  body: Buffer,
  signal?: AbortSignal,
): Promise<Document | Document[]> {
  if (!isUtf8(body))
    throw new PolysemeError('BAD_INPUT', 'body: expected JSON in UTF-8, not compressed.');
  if (body.length > MOST_VALUES && valuesIn(body) > MOST_VALUES)
    throw new PolysemeError('TOO_LARGE', 'body: a request may hold a million values. Split it.');
  const value = parseAsWritten(body.toString(), 'body');
  if (!Array.isArray(value)) return checkDocument(value, 'body');
  for (const [i, item] of value.entries()) {
    value[i] = checkDocument(item, `body[${i}]`);
    if (turnIsSpent()) await pace(signal);
  }
  return value;
}

/** About how many values some JSON holds: each follows a comma or a bracket. */
function valuesIn(json: Buffer): number {
  let count = 0;
  let isInString = false;
  for (let i = 0; i < json.length; i++) {
    const char = String.fromCharCode(json[i]!);
    if (char === '"') isInString = !isInString;
    else if (isInString) i += char === '\\' ? 1 : 0;
    else if (char === ',' || char === '[' || char === '{') count++;
  }
  return count;
}
