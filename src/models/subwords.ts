import { type Encoding, Tokenizer } from 'tokenizers';
import { getOrCreate } from '../base/collections.js';
import { messageOf } from '../base/errors.js';
import { readText } from '../base/files.js';
import { Recent } from '../base/recent.js';
import { parseJson } from '../base/validate.js';
import { damaged } from './formats/safetensors.js';
import { checkTokenizer } from './formats/tokenizer-file.js';
import { AsciiWordPieces } from './wordpieces.js';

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

const CACHED_CHUNKS = 60_000;
const PLACEHOLDER = -1;
const MAX_CACHED_CHARS = 40;
const CHUNK_END = /\s|$/g;

/**
 * An encoder's own tokenizer. No subword spans a space, so each chunk between spaces is tokenised
 * once and remembered. That is many times faster, and makes every kind of white space the same.
 */
export class Subwords implements Tokeniser {
  /** Each token of a chunk as three numbers: id, start, end. */
  private readonly cache = new Recent<number[]>(CACHED_CHUNKS);

  private constructor(
    readonly definition: string,
    private readonly tokenizer: Tokenizer,
    private readonly asciiPieces: AsciiWordPieces | undefined,
    readonly opening: number[],
    readonly closing: number[],
  ) {}

  static async read(path: string): Promise<Subwords> {
    return Subwords.parse(await readText(path), path);
  }

  static async parse(definition: string, path: string): Promise<Subwords> {
    const parsed = Object(parseJson(definition, path, 'BAD_MODEL'));
    try {
      const { added_tokens: added = [], ...settings } = parsed;
      checkTokenizer(settings);
      const tokenizer = Tokenizer.fromString(
        JSON.stringify({
          ...settings,
          // Without its special tokens, a tokenizer reads "[SEP]" in a user's text as text.
          added_tokens: added.filter((token: { special?: boolean }) => !token.special),
          padding: null,
          truncation: null,
        }),
      );
      const sample = await tokenizer.encode('a 𐌰'); // fails if it cannot stand an unknown letter
      const [ids, isMark] = [sample.getIds(), sample.getSpecialTokensMask()];
      const opening = ids.slice(0, isMark.indexOf(0));
      return new Subwords(
        definition,
        tokenizer,
        AsciiWordPieces.of(parsed),
        opening,
        ids.slice(isMark.lastIndexOf(0) + 1),
      );
    } catch (cause) {
      throw damaged(path, `not a tokenizer (${messageOf(cause)})`);
    }
  }

  async tokenise(texts: readonly string[]): Promise<Tokenised[]> {
    const missing = new Map<string, number[]>();
    const scanned = texts.map((text) => this.scan(text, missing));
    if (missing.size > 0) await this.fill(missing);
    return scanned.map(({ tokens, chunks }) => {
      const result: Tokenised = { ids: [], starts: [], ends: [] };
      for (let i = 0, chunk = 0; i < tokens.length; i += 3) {
        if (tokens[i] !== PLACEHOLDER) append(result, tokens, i, i + 3, 0);
        else append(result, chunks[chunk]!, 0, chunks[chunk++]!.length, tokens[i + 1]!);
      }
      return result;
    });
  }

  /** Where a chunk is the library's to split, `tokens` gets a placeholder and `chunks` its tokens. */
  private scan(
    text: string,
    missing: Map<string, number[]>,
  ): { tokens: number[]; chunks: number[][] } {
    const tokens: number[] = [];
    const chunks: number[][] = [];
    for (let start = 0, end = 0; start < text.length; start = ++end) {
      while (end < text.length && isPrintableAscii(text.charCodeAt(end))) end++;
      const isAscii = end === text.length || ' \n\r\t'.includes(text[end]!);
      if (isAscii && this.asciiPieces) {
        this.asciiPieces.split(text, start, end, tokens);
        continue;
      }
      CHUNK_END.lastIndex = end;
      if (!isAscii) end = CHUNK_END.exec(text)!.index;
      if (end === start) continue;
      const chunk = text.slice(start, end);
      tokens.push(PLACEHOLDER, start, end);
      chunks.push(this.cache.get(chunk) ?? getOrCreate(missing, chunk, () => []));
    }
    return { tokens, chunks };
  }

  /** Tokenises new chunks in one call, off the event loop, and deals the tokens out to them. */
  private async fill(missing: Map<string, number[]>): Promise<void> {
    const cleaned = [...missing.keys()].map(clean);
    const line = ` ${cleaned.map(({ text }) => text).join(' ')}`;
    const encoding = await this.tokenizer.encode(line, null, { addSpecialTokens: false });
    const ids = encoding.getIds();
    const ranges = utf16Ranges(encoding, line);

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
      if (chunk.length <= MAX_CACHED_CHARS) this.cache.set(chunk, tokens.slice()); // with no spare room
      chunkStart += text.length + 1;
    }
  }
}

function isPrintableAscii(code: number): boolean {
  return code > 32 && code < 127;
}

function append(
  { ids, starts, ends }: Tokenised,
  tokens: readonly number[],
  from: number,
  to: number,
  offset: number,
): void {
  for (let i = from; i < to; i += 3) {
    ids.push(tokens[i]!);
    starts.push(offset + tokens[i + 1]!);
    ends.push(offset + tokens[i + 2]!);
  }
}

const PLAIN_TYPOGRAPHY: Record<string, string> = {
  '‘': "'",
  '’': "'",
  ʼ: "'",
  '“': '"',
  '”': '"',
  '\u2010': '-',
  '\u2011': '-',
};

/**
 * Removes differences of typing that some tokenizers would take for other words: separate accents,
 * stress marks, full-width letters, ligatures, curly quotes. `origins` maps the new offsets to the old.
 */
function clean(chunk: string): { text: string; origins?: number[] } {
  if (!/[\p{M}‘’ʼ“”\u2010\u2011\ufb00-\ufb06\uff01-\uff5e]/u.test(chunk)) return { text: chunk };
  let text = '';
  const origins: number[] = [];
  for (const { 0: letter, index } of chunk.matchAll(/.\p{M}{0,8}/gsu)) {
    const form = /^[\ufb00-\ufb06\uff01-\uff5e]/.test(letter) ? 'NFKC' : 'NFC';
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
