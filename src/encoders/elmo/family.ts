// native/encoders/elmo.h explains the settings.
import { z } from '../../base/zod.js';
import type { Segmenter } from '../../text/analyser.js';
import { loadLanguage } from '../../text/languages.js';
import type { Tokenized, Tokenizer } from '../../tokenizers/tokenizer.js';
import type { EncoderFamily } from '../encoder.js';

const count = z.int32().nonnegative();

const schema = z.object({
  kind: z.literal('elmo'),
  characterWidth: count,
  maxCharacters: count,
  filterWidths: z.array(count),
  filterCounts: z.array(count),
  usesTanh: z.boolean(),
  highways: count,
  cells: count,
  projection: count,
  cellClip: z.number(),
  projectionClip: z.number(),
  layers: count,
  hasResiduals: z.boolean(),
  hidesTargets: z.boolean(),
});
export type ElmoConfig = z.output<typeof schema>;

// native/encoders/spellings.h reads these ids. Those below 256 are UTF-8 bytes.
const WORD_END = 259;
export const OPENING = [256, WORD_END];
export const CLOSING = [257, WORD_END];
// The published models read 48 bytes of a word.
const MAX_WORD_BYTES = 48;
// A sentence and its neighbours fit, in any script.
const MAX_TOKENS = 4096;

const utf8 = new TextEncoder();
const scratch = new Uint8Array(MAX_WORD_BYTES + 3); // a cut may fall inside a character

export function spell(word: string): number[] {
  const { written } = utf8.encodeInto(word, scratch);
  return [...scratch.subarray(0, Math.min(written, MAX_WORD_BYTES)), WORD_END];
}

/** ELMo's tokens are the bytes of the words as written, each with its whole word's range. */
export class WordBytes implements Tokenizer {
  readonly definition = '{}';
  readonly opening = OPENING;
  readonly closing = CLOSING;

  constructor(private readonly segmenter: Segmenter) {}

  async tokenize(texts: readonly string[]): Promise<Tokenized[]> {
    return texts.map((text) => {
      const tokens: Tokenized = { ids: [], starts: [], ends: [] };
      for (const { start, end } of this.segmenter.tokens(text)) {
        for (const id of spell(text.slice(start, end))) {
          tokens.ids.push(id);
          tokens.starts.push(start);
          tokens.ends.push(end);
        }
      }
      return tokens;
    });
  }
}

export const elmo = {
  schema,
  maxTokens: () => MAX_TOKENS,
  outputs: ({ projection }) => ({ parts: 1, width: 2 * projection }),
  readTokenizer: async (_path, language) => new WordBytes((await loadLanguage(language)).segmenter),
} satisfies EncoderFamily<ElmoConfig>;
