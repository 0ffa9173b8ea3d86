import type { Encoding, Tokenizer } from 'tokenizers';
import { getOrCreate } from '../base/collections.js';
import { Recent } from '../base/recent.js';
import type { Tokenized } from './tokenizer.js';
import { plainlyTyped } from './typography.js';

const CACHED_CHUNKS = 60_000;
const MAX_CACHED_CHARS = 40;

/**
 * Any tokenizer, through its library. No subword spans a space, so each chunk between spaces is
 * tokenized once and remembered. That is many times faster, and makes all white space the same.
 */
export class CachedChunks {
  /** Each token of a chunk as three numbers: id, start, end. */
  private readonly cache = new Recent<number[]>(CACHED_CHUNKS);

  constructor(private readonly tokenizer: Tokenizer) {}

  async tokenize(texts: readonly string[]): Promise<Tokenized[]> {
    const missing = new Map<string, number[]>();
    const chunked = texts.map((text) =>
      Array.from(text.matchAll(/\S+/g), ({ 0: chunk, index }) => ({
        index,
        tokens: this.cache.get(chunk) ?? getOrCreate(missing, chunk, () => []),
      })),
    );
    if (missing.size > 0) await this.fill(missing);
    return chunked.map((chunks) => {
      const result: Tokenized = { ids: [], starts: [], ends: [] };
      for (const { index, tokens } of chunks) {
        for (let i = 0; i < tokens.length; i += 3) {
          result.ids.push(tokens[i]!);
          result.starts.push(index + tokens[i + 1]!);
          result.ends.push(index + tokens[i + 2]!);
        }
      }
      return result;
    });
  }

  /** Tokenizes new chunks in one call, off the event loop, and deals the tokens out to them. */
  private async fill(missing: Map<string, number[]>): Promise<void> {
    const cleaned = [...missing.keys()].map(plainlyTyped);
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

/** The tokenizer counts code points. */
function utf16Ranges(encoding: Encoding, text: string): number[][] {
  const ranges = encoding.getOffsets();
  if (!/[\u{10000}-\u{10ffff}]/u.test(text)) return ranges;
  const offsets = [0];
  for (const character of text) offsets.push(offsets.at(-1)! + character.length);
  return ranges.map((range) => range.map((codePoints) => offsets[codePoints]!));
}
