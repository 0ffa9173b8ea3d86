import { isUtf8 } from 'node:buffer';
import type { Readable } from 'node:stream';
import { z } from 'zod';
import { PolysemeError } from '../base/errors.js';
import { pace, turnIsSpent } from '../base/pacing.js';
import { validate } from '../base/validate.js';
import { checkDocument, type Document } from '../corpus/document.js';
import { parseKeepingIds } from '../corpus/jsonl.js';
import { type TagOptions, tagOptions } from '../tag/decide.js';

export type Query = Record<string, string | string[]>;

export const queryOptions = tagOptions.omit({ signal: true });
export const sensesOptions = z.strictObject({ pos: z.string().optional() });

/** `?top=3&details&only=bank,crane`, as the options of `tag`. */
export function optionsOf(query: Query): TagOptions {
  const entries = Object.entries(query).map(([name, value]) => [
    name,
    name === 'only' ? String(value).split(',') : literal(String(value)),
  ]);
  return entries.length === 0 ? {} : validate(queryOptions, Object.fromEntries(entries), 'query');
}

function literal(text: string): boolean | number | string {
  if (text === '' || text === 'true') return true;
  if (text === 'false') return false;
  return Number.isNaN(Number(text)) ? text : Number(text);
}

/**
 * Reads a body, and stops if `onSize` throws. The rest is then read and thrown away, because a
 * client that is still sending would see a broken connection rather than the refusal.
 */
export function readBody(stream: Readable, onSize: (bytes: number) => void): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let bytes = 0;
    const onData = (data: Buffer | string): void => {
      const chunk = typeof data === 'string' ? Buffer.from(data) : data; // as `app.inject` gives
      chunks.push(chunk);
      bytes += chunk.length;
      try {
        onSize(bytes);
      } catch (error) {
        chunks.length = 0;
        stream.off('data', onData);
        reject(error);
      }
    };
    stream
      .on('data', onData)
      .on('end', () => resolve(Buffer.concat(chunks.splice(0))))
      .on('error', reject);
  });
}

/** One document, or a list of them. */
export async function documentsOf(
  body: Buffer,
  signal: AbortSignal,
): Promise<Document | Document[]> {
  if (!isUtf8(body))
    throw new PolysemeError('BAD_INPUT', 'body: expected JSON in UTF-8, not compressed.');
  const value = parseKeepingIds(body.toString(), 'body');
  if (!Array.isArray(value)) return checkDocument(value, 'body');
  const documents: Document[] = [];
  for (const [i, item] of value.entries()) {
    documents.push(checkDocument(item, `body[${i}]`));
    if (turnIsSpent()) await pace(signal);
  }
  return documents;
}
