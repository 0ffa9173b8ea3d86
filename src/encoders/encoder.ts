import type { z } from '../base/zod.js';
import type { Tensors } from '../engine/tensors.js';
import type { Tokenized, Tokenizer } from '../tokenizers/tokenizer.js';

/** An encoder's settings and weights, with the tokenizer that it was trained with. */
export interface EncoderOf<Config> {
  config: Config;
  tensors: Tensors;
  tokenizer: Tokenizer;
}

/** All that the rest of polyseme needs to know of one kind of encoder. */
export interface EncoderFamily<Config> {
  /** Its settings, as the native core and a manifest have them. */
  schema: z.ZodType<Config>;
  /** The most tokens in a sequence, with its marks. */
  maxTokens(config: Config): number;
  /** A target's vector is `parts` vectors side by side, of `width` numbers in all. */
  outputs(config: Config): { parts: number; width: number };
  /** Opens the tokenizer.json of a model folder. */
  readTokenizer(path: string, language: string): Promise<Tokenizer>;
  /** The ids that it reads, where those are not just the tokenizer's. */
  idsOf?(config: Config, text: string, tokens: Tokenized): number[];
}
