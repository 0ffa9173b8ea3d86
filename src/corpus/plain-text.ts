import { lineBreaksIn, NOT_TEXT, notText } from '../base/decoding.js';
import { MAX_DOCUMENT_CHARS } from './document.js';
import type { OpenFile } from './open-file.js';
import { badRecord, type InputRecord } from './record.js';

/** A file is one document. A larger one comes in parts, `name#1` and on, cut between paragraphs. */
export async function* readPlainText({
  pieces,
  name,
  encoding,
}: OpenFile): AsyncGenerator<InputRecord[]> {
  let line = 1;
  const recordOf = (id: string, text: string): InputRecord => {
    const fault = text.indexOf(NOT_TEXT);
    if (fault < 0) return { file: name, document: { id, text } };
    const faultLine = line + lineBreaksIn(text.slice(0, fault));
    return badRecord(name, faultLine, text, notText(`${name}:${faultLine}`, encoding));
  };
  let text = '';
  let part = 0;
  for await (const piece of pieces) {
    text += piece;
    while (text.length > MAX_DOCUMENT_CHARS) {
      const cut = lastBreak(text.slice(0, MAX_DOCUMENT_CHARS));
      yield [recordOf(`${name}#${++part}`, text.slice(0, cut))];
      line += lineBreaksIn(text.slice(0, cut));
      text = text.slice(cut);
    }
  }
  if (text) yield [recordOf(part === 0 ? name : `${name}#${part + 1}`, text)];
}

function lastBreak(text: string): number {
  for (const separator of ['\n\n', '\n\r\n', '\n', '. ', ' ']) {
    const index = text.lastIndexOf(separator);
    if (index > text.length / 2) return index + separator.length;
  }
  return /[\ud800-\udbff]$/.test(text.slice(-1)) ? text.length - 1 : text.length;
}
