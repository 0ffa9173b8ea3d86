// The unified format of Raganato, Camacho-Collados and Navigli (2017): NAME.data.xml holds texts of
// sentences of tokens, and NAME.gold.key.txt holds the senses of the tokens that are instances.

import { readdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { NOT_TEXT, notText } from '../base/decoding.js';
import { onFile } from '../base/errors.js';
import { streamText } from '../base/files.js';
import { pace } from '../base/pacing.js';
import { badInput } from '../base/validate.js';
import type { Watch } from '../base/watch.js';
import type { XmlElement } from '../inventory/xml.js';
import { type Document, documentTooLarge, MAX_DOCUMENT_CHARS, type Span } from './document.js';
import { linesOf, type OpenFile } from './open-file.js';
import type { InputRecord } from './record.js';

const DATA_SUFFIX = /\.data\.xml(?:\.gz|\.zst)?$/i;
const KEY_SUFFIX = /\.gold\.key\.txt(?:\.gz|\.zst)?$/i;
const ELEMENTS_AT_DEPTH = [['corpus'], ['text'], ['sentence'], ['wf', 'instance']];

export interface UnifiedToken {
  text: string;
  /** A phrase's lemma has spaces, where the file has underscores. */
  lemma?: string;
  pos?: string;
  /** Only an instance has an id. */
  id?: string;
  gold?: string[];
}

export interface UnifiedText {
  id: string;
  sentences: UnifiedToken[][];
}

/** The NAME of NAME.data.xml; undefined for any other file. */
export function unifiedName(path: string): string | undefined {
  return DATA_SUFFIX.test(path) ? basename(path).replace(DATA_SUFFIX, '') : undefined;
}

export function isKeyFile(path: string): boolean {
  return KEY_SUFFIX.test(path);
}

export async function* readUnified(file: OpenFile): AsyncGenerator<InputRecord[]> {
  for await (const text of textsOf(file))
    yield [{ file: file.name, document: documentOfText(text) }];
}

/** Streams a data file's texts with all their tokens, instances or not. */
export function readUnifiedTexts(path: string): AsyncGenerator<UnifiedText> {
  return textsOf({ path, name: path, pieces: streamText(path), watch: {} });
}

/** Joins tokens by spaces and sentences by blank lines. Each token that has an id becomes a span. */
export function documentOfText({ id, sentences }: UnifiedText): Document & { spans: Span[] } {
  const spans: Span[] = [];
  let text = '';
  for (const tokens of sentences) {
    for (const [index, { text: word, ...fields }] of tokens.entries()) {
      if (text) text += index === 0 ? '\n\n' : ' ';
      if (fields.id) spans.push({ start: text.length, end: text.length + word.length, ...fields });
      text += word;
    }
  }
  return { id, text, spans };
}

async function* textsOf(file: OpenFile): AsyncGenerator<UnifiedText> {
  const { path, name, pieces, encoding, watch } = file;
  const keyFile = await keyFileBeside(path);
  // Each key is taken out as its instance is met.
  const keys = keyFile ? await readKeys(keyFile, encoding, watch) : new Map<string, string>();
  const finished: UnifiedText[] = [];
  const sentences: UnifiedToken[][] = [];
  let [depth, chars] = [0, 0];
  const { xmlParser } = await import('../inventory/xml.js'); // other formats do not wait for it
  const parser = xmlParser(name, {
    open(element) {
      if (!ELEMENTS_AT_DEPTH[depth++]?.includes(element.name))
        throw badInput(
          `${name}:${element.line}`,
          `<${element.name}> is out of place. The unified format nests <corpus>, <text>, <sentence>, and <wf> or <instance>.`,
        );
      if (element.name === 'text') chars = 0;
      if (element.name === 'sentence') sentences.push([]);
    },
    close(element) {
      depth--;
      if (element.name === 'text')
        finished.push({ id: element.required('id'), sentences: sentences.splice(0) });
      if (element.name !== 'wf' && element.name !== 'instance') return;
      const token = tokenOf(element, keys, name);
      chars += token.text.length + 2;
      if (chars > MAX_DOCUMENT_CHARS) throw documentTooLarge(`${name}:${element.line}`);
      if (token.text) sentences.at(-1)!.push(token);
    },
  });
  for await (const piece of pieces) {
    if (piece.includes(NOT_TEXT)) throw notText(name, encoding);
    parser.write(piece);
    yield* finished.splice(0);
    await pace(watch.signal);
  }
  parser.close();
  if (keys.size > 0) {
    const [example] = keys.keys();
    watch.onWarning?.(
      `${keyFile}: ${keys.size} line(s) name no instance of ${name}, such as ${example}.`,
    );
  }
}

function tokenOf(element: XmlElement, keys: Map<string, string>, name: string): UnifiedToken {
  const token: UnifiedToken = { text: element.text() };
  if (element.name === 'instance') token.id = element.required('id');
  token.lemma = element.optional('lemma').replace(/(?<=.)_(?=.)/g, ' ') || undefined;
  token.pos = element.optional('pos') || undefined;
  if (!token.id) return token;
  if (!token.text) throw badInput(`${name}:${element.line}`, `${token.id} has no word.`);
  const gold = keys.get(token.id);
  if (gold) token.gold = gold.split(/\s+/);
  keys.delete(token.id);
  return token;
}

export async function keyFileBeside(path: string): Promise<string | undefined> {
  const folder = dirname(path);
  const set = unifiedName(path);
  if (!set) return undefined;
  const names = (await onFile(folder, readdir(folder))).sort();
  const name = names.find((other) => isKeyFile(other) && other.replace(KEY_SUFFIX, '') === set);
  return name && join(folder, name);
}

/** Each instance's senses, with spaces between them. Two lines for one instance add up. */
async function readKeys(
  path: string,
  encoding: string | undefined,
  watch: Watch,
): Promise<Map<string, string>> {
  const keys = new Map<string, string>();
  for await (const lines of linesOf(streamText(path, { encoding }), path)) {
    for (const { text, number } of lines) {
      const [, id, senses] = /^(\S*)\s*(.*)$/s.exec(text.trim())!;
      if (!id) continue;
      if (!senses)
        throw badInput(`${path}:${number}`, `expected an instance's id and then its senses.`);
      keys.set(id, keys.has(id) ? `${keys.get(id)} ${senses}` : senses);
    }
    await pace(watch.signal);
  }
  return keys;
}
