import { type Encoding, Tokenizer } from 'tokenizers';
import { detached } from '../base/collections.js';
import { messageOf } from '../base/errors.js';
import { readText } from '../base/files.js';
import { damaged } from './formats/safetensors.js';

/** A text's token ids, and the UTF-16 range of each. */
export interface Tokenised {
  ids: number[];
  starts: number[];
  ends: number[];
}

/** Turns text into the ids that an encoder reads. */
export interface Tokeniser {
  /** The contents of tokenizer.json. */
  readonly definition: string;
  /** The marks around a sequence, such as [CLS] and [SEP]. */
  readonly opening: readonly number[];
  readonly closing: readonly number[];
  /** Tokenises without the opening and closing marks. */
  tokenise(texts: readonly string[]): Promise<Tokenised[]>;
}

const MAX_CACHED_CHUNKS = 100_000;
const MAX_CACHED_CHARS = 40;
const CHUNK = /\S+/g;

/**
 * An encoder's own tokenizer. No subword spans a space, so each chunk between spaces is tokenised
 * once and remembered. That is many times faster, and makes every kind of white space the same.
 */
export class Subwords implements Tokeniser {
  /** Each token of a chunk as three numbers: id, start, end. */
  private readonly cache = new Map<string, number[]>();

  private constructor(
    readonly definition: string,
    private readonly tokenizer: Tokenizer,
    readonly opening: number[],
    readonly closing: number[],
  ) {}

  static async read(path: string): Promise<Subwords> {
    return Subwords.parse(await readText(path), path);
  }

  static async parse(definition: string, path: string): Promise<Subwords> {
    try {
      const { added_tokens: added = [], ...settings } = JSON.parse(definition);
      const tokenizer = Tokenizer.fromString(
        JSON.stringify({
          ...settings,
          // Without its special tokens, a tokenizer reads "[SEP]" in a user's text as text.
          added_tokens: added.filter((token: { special?: boolean }) => !token.special),
          padding: null,
          truncation: null,
        }),
      );
      const sample = await tokenizer.encode('a');
      const [ids, isMark] = [sample.getIds(), sample.getSpecialTokensMask()];
      const opening = ids.slice(0, isMark.indexOf(0));
      return new Subwords(definition, tokenizer, opening, ids.slice(isMark.lastIndexOf(0) + 1));
    } catch (cause) {
      throw damaged(path, `not a tokenizer (${messageOf(cause)})`);
    }
  }

  async tokenise(texts: readonly string[]): Promise<Tokenised[]> {
    const missing = new Map<string, number[]>();
    const chunksByText = texts.map((text) => {
      const found: { offset: number; tokens: number[] }[] = [];
      CHUNK.lastIndex = 0;
      for (let match = CHUNK.exec(text); match; match = CHUNK.exec(text)) {
        let tokens = this.cache.get(match[0]) ?? missing.get(match[0]);
        if (!tokens) {
          tokens = [];
          missing.set(match[0], tokens);
        }
        found.push({ offset: match.index, tokens });
      }
      return found;
    });
    if (missing.size > 0) await this.fill(missing);

    return chunksByText.map((found) => {
      const result: Tokenised = { ids: [], starts: [], ends: [] };
      for (const { offset, tokens } of found) {
        for (let i = 0; i < tokens.length; i += 3) {
          result.ids.push(tokens[i]!);
          result.starts.push(offset + tokens[i + 1]!);
          result.ends.push(offset + tokens[i + 2]!);
        }
      }
      return result;
    });
  }

  /** Tokenises new chunks in one call, off the event loop, and deals the tokens out to them. */
  private async fill(missing: Map<string, number[]>): Promise<void> {
    const cleaned = [...missing.keys()].map(clean);
    const line = ` ${cleaned.map(({ text }) => text).join(' ')}`;
    const encoding = await this.tokenizer.encode(line, null, { addSpecialTokens: false });
    const ids = encoding.getIds();
    const ranges = utf16Ranges(encoding, line);

    if (this.cache.size > MAX_CACHED_CHUNKS) this.cache.clear();
    let token = 0;
    let chunkStart = 1;
    for (const [i, [chunk, tokens]] of [...missing].entries()) {
      const { text, origins } = cleaned[i]!;
      const inChunk = (offset: number): number => {
        const place = Math.min(text.length, Math.max(0, offset - chunkStart));
        return origins?.[place] ?? place;
      };
      // A token may take in the space before its chunk, but never the one after.
      for (; token < ids.length && ranges[token]![0]! < chunkStart + text.length; token++) {
        const [start, end] = ranges[token] as [number, number];
        tokens.push(ids[token]!, inChunk(start), inChunk(end));
      }
      if (chunk.length <= MAX_CACHED_CHARS) this.cache.set(detached(chunk), tokens);
      chunkStart += text.length + 1;
    }
  }
}

const PLAIN_TYPOGRAPHY: Record<string, string> = { '‘': "'", '’': "'", '“': '"', '”': '"' };

/**
 * Removes differences of typing that some tokenizers would take for other words: separate accents,
 * stress marks, full-width letters, curly quotes. `origins` maps the new offsets to the old.
 */
function clean(chunk: string): { text: string; origins?: number[] } {
  if (!/[\p{M}‘’“”\uff01-\uff5e]/u.test(chunk)) return { text: chunk };
  let text = '';
  const origins: number[] = [];
  for (const { 0: letter, index } of chunk.matchAll(/.\p{M}{0,8}/gsu)) {
    const form = /^[\uff01-\uff5e]/.test(letter) ? 'NFKC' : 'NFC';
    text +=
      PLAIN_TYPOGRAPHY[letter] ??
      letter.replace(/(?<=\p{sc=Cyrillic})[\u0300\u0301]/u, '').normalize(form);
    while (origins.length < text.length) origins.push(index);
  }
  return { text, origins: [...origins, chunk.length] };
}

/** The tokenizer counts code points. */
function utf16Ranges(encoding: Encoding, text: string): number[][] {
  const ranges = encoding.getOffsets();
  if (!/[\u{10000}-\u{10ffff}]/u.test(text)) return ranges;
  const offsets = [0];
  for (const character of text) offsets.push(offsets.at(-1)! + character.length);
  return ranges.map((range) => range.map((codePoints) => offsets[codePoints]!));
}
