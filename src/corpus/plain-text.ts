import { type Document, MAX_DOCUMENT_CHARS } from './document.js';
import type { Source } from './source.js';

/** A file is one document. A larger one comes in parts, `name#1` and on, cut between paragraphs. */
export async function* readPlainText({ pieces, name }: Source): AsyncGenerator<Document> {
  let text = '';
  let part = 0;
  for await (const piece of pieces) {
    text += piece;
    while (text.length > MAX_DOCUMENT_CHARS) {
      const cut = lastBreak(text.slice(0, MAX_DOCUMENT_CHARS));
      yield { id: `${name}#${++part}`, text: text.slice(0, cut) };
      text = text.slice(cut);
    }
  }
  if (text) yield { id: part === 0 ? name : `${name}#${part + 1}`, text };
}

function lastBreak(text: string): number {
  for (const separator of ['\n\n', '\n\r\n', '\n', '. ', ' ']) {
    const index = text.lastIndexOf(separator);
    if (index > text.length / 2) return index + separator.length;
  }
  return /[\ud800-\udbff]$/.test(text.slice(-1)) ? text.length - 1 : text.length;
}
