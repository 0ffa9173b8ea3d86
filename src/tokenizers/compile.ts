import { sum } from '../base/collections.js';
import { messageOf } from '../base/errors.js';
import { FlatTrie } from '../base/flat-trie.js';
import { parseJson } from '../base/validate.js';
import { z } from '../base/zod.js';
import { damaged } from '../weights/binary-file.js';
import type { BertSettings } from './bert-characters.js';
import { type Marks, marksOf } from './marks.js';
import { checkTokenizer } from './tokenizer-file.js';

/** A tokenizer.json, checked and made ready for use. It is plain data, so that a thread can make it. */
export interface CompiledTokenizer {
  /** For the tokenizers library. It lacks the vocabulary if that is in `tables`. */
  settings: string;
  tables?: WordPieceTables | UnigramTables;
  /** Undefined where only the library can tell. */
  marks?: Marks;
}

export interface WordPieceTables {
  kind: 'wordpiece';
  /** See `FlatTrie`. */
  slots: Int32Array;
  unknown: number;
  longestWord: number;
  normaliser: BertSettings;
}

export interface UnigramTables {
  kind: 'unigram';
  slots: Int32Array;
  unknown: number;
  /** Log-probabilities, by id. */
  scores: Float64Array;
}

const onlyMarks = z.array(z.object({ id: z.number(), special: z.literal(true) })).default([]);

// Older files give the model no type. The library then goes by its fields, and so do these schemas.

// BERT's own settings, under which each character is normalised on its own.
const wordPieceSchema = z.object({
  added_tokens: onlyMarks,
  normalizer: z.object({
    type: z.literal('BertNormalizer'),
    clean_text: z.boolean(),
    handle_chinese_chars: z.boolean(),
    strip_accents: z.boolean().nullish(),
    lowercase: z.boolean(),
  }),
  pre_tokenizer: z.object({ type: z.literal('BertPreTokenizer') }),
  model: z.object({
    type: z.literal('WordPiece').optional(),
    merges: z.never().optional(),
    unk_token: z.string(),
    continuing_subword_prefix: z.literal('##'),
    max_input_chars_per_word: z.number(),
    vocab: z.custom<Record<string, number>>((vocab) => typeof vocab === 'object'),
  }),
});

const characterMap = z.object({ type: z.literal('Precompiled') });
const spaceJoiner = z.object({ pattern: z.object({ Regex: z.literal(' {2,}') }) });
const wordMarker = z.object({
  type: z.literal('Metaspace'),
  replacement: z.literal('▁'),
  add_prefix_space: z.literal(true).optional(),
  prepend_scheme: z.literal('always').optional(),
});

// XLM-R's, in the forms that different versions of transformers have saved them in.
const unigramSchema = z.object({
  added_tokens: onlyMarks,
  normalizer: characterMap.or(z.object({ normalizers: z.tuple([characterMap, spaceJoiner]) })),
  pre_tokenizer: wordMarker.or(
    z.object({
      pretokenizers: z.tuple([z.object({ type: z.literal('WhitespaceSplit') }), wordMarker]),
    }),
  ),
  model: z.object({
    type: z.literal('Unigram').optional(),
    unk_id: z.int(),
    byte_fallback: z.literal(false).optional(),
    vocab: z.custom<[piece: string, score: number][]>(Array.isArray),
  }),
});

export function compileTokenizer(definition: string, path: string): CompiledTokenizer {
  const parsed = Object(parseJson(definition, path, 'BAD_MODEL'));
  try {
    const { added_tokens: added = [], ...settings } = parsed;
    checkTokenizer(settings);
    const tables = wordPieceTables(parsed) ?? unigramTables(parsed);
    const forLibrary = {
      ...settings,
      ...(tables && { model: { type: 'WordLevel', vocab: { '?': 0 }, unk_token: '?' } }),
      // Without its special tokens, a tokenizer reads "[SEP]" in a user's text as text.
      added_tokens: added.filter((token: { special?: boolean }) => !token.special),
      padding: null,
      truncation: null,
    };
    return {
      settings: JSON.stringify(forLibrary),
      tables,
      marks: marksOf(settings.post_processor),
    };
  } catch (cause) {
    throw notATokenizer(path, cause);
  }
}

export function notATokenizer(path: string, cause: unknown): Error {
  return damaged(path, `not a tokenizer (${messageOf(cause)})`);
}

function wordPieceTables(definition: unknown): WordPieceTables | undefined {
  const { data } = wordPieceSchema.safeParse(definition);
  if (!data) return undefined;
  const { vocab, unk_token, max_input_chars_per_word } = data.model;
  if (!Object.hasOwn(vocab, unk_token)) throw new Error('it has no unknown token');
  const spellings = Object.keys(vocab);
  const pieces = roomFor(spellings);
  for (const piece of spellings) {
    const id = vocab[piece]!;
    if (id !== (id | 0) || id < 0) throw new Error('its vocabulary is not numbered');
    pieces.set(piece, id);
  }
  return {
    kind: 'wordpiece',
    slots: pieces.slots,
    unknown: vocab[unk_token]!,
    longestWord: max_input_chars_per_word,
    normaliser: data.normalizer,
  };
}

function unigramTables(definition: unknown): UnigramTables | undefined {
  const { data } = unigramSchema.safeParse(definition);
  if (!data) return undefined;
  const { vocab, unk_id: unknown } = data.model;
  if (!vocab[unknown]) throw new Error('it has no unknown token');
  if (!vocab.every((entry) => typeof entry[0] === 'string' && Number.isFinite(entry[1])))
    throw new Error('its vocabulary is not a list of pieces and scores');
  const spellings = vocab.map((entry) => entry[0]);
  const pieces = roomFor(spellings);
  // The vocabulary lists the marks too, but "</s>" in a user's text is text.
  const marks = new Set(data.added_tokens.map(({ id }) => id));
  spellings.forEach((piece, id) => {
    if (!marks.has(id)) pieces.set(piece, id);
  });
  const scores = new Float64Array(vocab.map((entry) => entry[1]));
  return { kind: 'unigram', slots: pieces.slots, unknown, scores };
}

function roomFor(spellings: readonly string[]): FlatTrie {
  return FlatTrie.withRoomFor(sum(spellings.map((piece) => piece.length)));
}
