import { z } from '../base/zod.js';
import { encoderSchema } from '../encoders/families.js';
import { wordEntrySchema } from '../lexicon/entries.js';
import { WHOLE_SENTENCE_CHARS } from '../text/context.js';
import { languageSchema } from '../text/languages.js';
import { headSchema } from './head.js';

/**
 * Version 2 added a lexicon of a model's own, and 3 the supplement and shared tables. A model takes
 * the lowest version that can hold it.
 */
export const FORMAT_VERSION = 3;

const count = z.int32().nonnegative();

/** A sense's probability is (network's)^(1/temperature) × prior / rank^rankWeight × (count + 1)^countWeight. */
export const calibrationSchema = z.object({
  temperature: z.number().positive().default(1),
  rankWeight: z.number().default(0),
  countWeight: z.number().default(0),
});

export const manifestSchema = z.object({
  formatVersion: z.int().min(1).max(FORMAT_VERSION),
  language: languageSchema,
  inventory: z.object({ name: z.string(), version: z.string() }),
  architecture: z.object({
    encoder: encoderSchema,
    /** The width that the encoder's vectors are projected to; 0 for no projection. */
    rank: count.default(0),
    contextChars: count.max(WHOLE_SENTENCE_CHARS).default(0),
    head: headSchema,
  }),
  calibration: calibrationSchema,
  /**
   * `wordnet` stands for every word of the bundled WordNet, with a row for each synset, and `lexicon`
   * for those in the folder's own lexicon.
   */
  words: z.union([z.array(wordEntrySchema).min(1), z.enum(['wordnet', 'lexicon'])]),
  /** With `wordnet`: how many lines of the supplement have rows too, and the last one's id. */
  supplement: z.object({ senses: count.min(1), last: z.string() }).optional(),
  /** Its file lacks the tensors that it shares with the English model, whose weights have this checksum. */
  sharesTablesOf: z.string().optional(),
  /** A record for people; loading ignores it. */
  training: z.record(z.string(), z.unknown()),
  sha256: z.object({ weights: z.string(), tokenizer: z.string(), lexicon: z.string().optional() }),
});

export type Manifest = z.output<typeof manifestSchema>;
export type Calibration = z.output<typeof calibrationSchema>;
