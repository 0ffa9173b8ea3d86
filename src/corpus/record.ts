import { NOT_TEXT, notText } from '../base/decoding.js';
import { type ErrorCode, PolysemeError } from '../base/errors.js';
import { checkDocument, type Document } from './document.js';
import { withText } from './fields.js';
import { parseAsWritten } from './jsonl.js';
import { linesOf, type OpenFile } from './open-file.js';

/**
 * One document as it was read, in plain data, so that another thread or machine can take it on.
 * JSON stays `raw`, as parsing is work worth spreading; so does a record that has a `fault`.
 */
export type InputRecord = { file: string; line?: number } & (
  | { document: Document }
  | {
      raw: string;
      textColumn?: string;
      fault?: { code: ErrorCode; message: string };
      /** Its reader made its spans, so they count UTF-16 units whatever the input's do. */
      isUtf16?: boolean;
    }
);

export async function* readJsonLines(file: OpenFile): AsyncGenerator<InputRecord[]> {
  for await (const lines of linesOf(file.pieces, file.name)) {
    yield lines
      .filter(({ text }) => /\S/.test(text))
      .map(({ text, number }) => jsonRecord(file, number, text));
  }
}

export function jsonRecord(
  { name, encoding, textColumn }: Omit<OpenFile, 'pieces'>,
  line: number,
  raw: string,
): InputRecord {
  return raw.includes(NOT_TEXT)
    ? badRecord(name, line, raw, notText(`${name}:${line}`, encoding))
    : { file: name, line, raw, textColumn };
}

export function badRecord(file: string, line: number, raw: string, error: unknown): InputRecord {
  if (!(error instanceof PolysemeError)) throw error;
  return { file, line, raw, fault: { code: error.code, message: error.message } };
}

export function placeOf({ file, line }: InputRecord): string {
  return line ? `${file}:${line}` : file;
}

/** In characters: of its text, or of all its JSON while that is unparsed. */
export function lengthOf(record: InputRecord): number {
  return ('raw' in record ? record.raw : record.document.text).length;
}

export function textOf(record: InputRecord): string {
  return 'raw' in record ? record.raw : JSON.stringify(record.document);
}

/** Throws for a bad record, naming its place. */
export function documentOf(record: InputRecord, parse = parseAsWritten): Document {
  if ('document' in record) return record.document;
  if (record.fault) throw new PolysemeError(record.fault.code, record.fault.message);
  const place = placeOf(record);
  return checkDocument(withText(parse(record.raw, place), place, record.textColumn), place);
}
