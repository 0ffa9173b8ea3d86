import { bertNormalizer, bertPreTokenizer, type Normalizer } from 'tokenizers';
import { z } from 'zod';
import { Recent } from '../base/recent.js';
import type { Tokenised } from './tokeniser.js';
import { plainlyTyped } from './typography.js';

// BERT's own settings, under which each character is normalised on its own.
const settingsSchema = z.object({
  added_tokens: z.array(z.object({ special: z.literal(true) })).optional(),
  normalizer: z.object({
    type: z.literal('BertNormalizer'),
    clean_text: z.boolean(),
    handle_chinese_chars: z.boolean(),
    strip_accents: z.boolean().nullish(),
    lowercase: z.boolean(),
  }),
  pre_tokenizer: z.object({ type: z.literal('BertPreTokenizer') }),
  model: z.object({
    type: z.literal('WordPiece'),
    unk_token: z.string(),
    continuing_subword_prefix: z.literal('##'),
    max_input_chars_per_word: z.number(),
    vocab: z.custom<Record<string, number>>((vocab) => typeof vocab === 'object'),
  }),
});

/** What the tokenizer's library makes of a character. */
interface Reading {
  normal: string;
  /** As a punctuation mark or a kanji does. */
  standsAlone: boolean;
}

const CACHED_CHARACTERS = 20_000;
const CHUNK_END = /\s|$/g;

/**
 * BERT's tokenizer. Asking its library for each word costs twenty times as much, and remembering the
 * answers takes more memory than a small model. So it is asked only about characters beyond ASCII.
 */
export class WordPieces {
  private readonly openings = new Map<string, number>();
  private readonly continuations = new Map<string, number>();
  private readonly unknown: number;
  private readonly longestWord: number;
  private readonly isLowerCase: boolean;
  private readonly normaliser: Normalizer;
  private readonly readings = new Recent<Reading>(CACHED_CHARACTERS);

  private constructor({ model, normalizer }: z.output<typeof settingsSchema>) {
    const { vocab } = model;
    for (const piece in vocab) {
      const id = vocab[piece]!;
      if (!Number.isInteger(id) || id < 0) throw new Error('its vocabulary is not numbered');
      if (piece.length > 2 && piece.startsWith('##')) this.continuations.set(piece.slice(2), id);
      else this.openings.set(piece, id);
    }
    if (!Object.hasOwn(vocab, model.unk_token)) throw new Error('it has no unknown token');
    this.unknown = vocab[model.unk_token]!;
    this.longestWord = model.max_input_chars_per_word;
    this.isLowerCase = normalizer.lowercase;
    this.normaliser = bertNormalizer({
      cleanText: normalizer.clean_text,
      handleChineseChars: normalizer.handle_chinese_chars,
      stripAccents: normalizer.strip_accents ?? normalizer.lowercase,
      lowercase: normalizer.lowercase,
    });
  }

  /** Undefined for a tokenizer of any other kind. */
  static of(definition: unknown): WordPieces | undefined {
    const { data } = settingsSchema.safeParse(definition);
    return data && new WordPieces(data);
  }

  async tokenise(texts: readonly string[]): Promise<Tokenised[]> {
    return texts.map((text) => {
      const tokens: Tokenised = { ids: [], starts: [], ends: [] };
      for (let start = 0, end = 0; start < text.length; start = ++end) {
        while (end < text.length && isPrintableAscii(text.charCodeAt(end))) end++;
        if (end === text.length || text[end] === ' ') {
          this.splitAscii(text, start, end, tokens);
          continue;
        }
        CHUNK_END.lastIndex = end;
        end = CHUNK_END.exec(text)!.index;
        this.splitChunk(text.slice(start, end), start, tokens);
      }
      return tokens;
    });
  }

  /** Nearly all of English goes this short way. Each punctuation mark is a word of its own. */
  private splitAscii(text: string, start: number, end: number, tokens: Tokenised): void {
    for (let first = start, last = start + 1; first < end; first = last++) {
      if (isLetterOrDigit(text.charCodeAt(first))) {
        while (last < end && isLetterOrDigit(text.charCodeAt(last))) last++;
      }
      const word = text.slice(first, last);
      this.splitWord(this.isLowerCase ? word.toLowerCase() : word, first, tokens);
    }
  }

  private splitChunk(chunk: string, offset: number, tokens: Tokenised): void {
    const { text, origins } = plainlyTyped(chunk);
    // The open word, and the range in the text that each of its units comes from.
    let word = '';
    const starts: number[] = [];
    const ends: number[] = [];
    const closeWord = (): void => {
      const first = tokens.ids.length;
      this.splitWord(word, 0, tokens);
      for (let i = first; i < tokens.ids.length; i++) {
        tokens.starts[i] = offset + starts[tokens.starts[i]!]!;
        tokens.ends[i] = offset + ends[tokens.ends[i]! - 1]!;
      }
      word = '';
    };
    let at = 0;
    for (const character of text) {
      const { normal, standsAlone } = this.readings.remember(character, this.readingOf);
      if (standsAlone) closeWord();
      const next = at + character.length;
      for (let unit = word.length; unit < word.length + normal.length; unit++) {
        starts[unit] = origins?.[at] ?? at;
        ends[unit] = origins?.[next] ?? next;
      }
      word += normal;
      if (standsAlone) closeWord();
      at = next;
    }
    closeWord();
  }

  private readonly readingOf = (character: string): Reading => {
    const normal = this.normaliser.normalizeString(character);
    const standsAlone = bertPreTokenizer().preTokenizeString(`a${normal}a`).length > 1;
    return { normal: normal.trim(), standsAlone };
  };

  /** Greedily, the longest piece first. A word that cannot be spelt so is unknown as a whole. */
  private splitWord(word: string, offset: number, { ids, starts, ends }: Tokenised): void {
    const before = ids.length;
    let start = 0;
    for (let end = word.length; end > start && word.length <= this.longestWord; ) {
      const id = (start === 0 ? this.openings : this.continuations).get(word.slice(start, end));
      if (id === undefined) {
        end--;
        continue;
      }
      ids.push(id);
      starts.push(offset + start);
      ends.push(offset + end);
      start = end;
      end = word.length;
    }
    if (start === word.length) return;
    ids.splice(before, word.length, this.unknown);
    starts.splice(before, word.length, offset);
    ends.splice(before, word.length, offset + word.length);
  }
}

function isPrintableAscii(code: number): boolean {
  return code > 32 && code < 127;
}

function isLetterOrDigit(code: number): boolean {
  return (code >= 97 && code <= 122) || (code >= 65 && code <= 90) || (code >= 48 && code <= 57);
}
