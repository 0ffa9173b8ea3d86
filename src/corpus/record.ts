import type { Document } from './document.js';
import { type JsonLine, parseLine } from './jsonl.js';
import type { Source } from './source.js';

/** One document as it was read. It is plain data, so that another thread or machine can parse it. */
export type InputRecord = JsonLine | { file: string; document: Document };

export function placeOf(record: InputRecord): string {
  return 'line' in record ? `${record.file}:${record.line}` : record.file;
}

/** Throws for a bad record, naming its place. */
export function documentOf(record: InputRecord): Document {
  return 'json' in record ? parseLine(record.json, placeOf(record)) : record.document;
}

/** For the formats that must be parsed to be cut into records. */
export function recordsOf(
  read: (source: Source) => AsyncIterable<Document>,
): (source: Source) => AsyncGenerator<InputRecord[]> {
  return async function* (source) {
    for await (const document of read(source)) yield [{ file: source.name, document }];
  };
}
