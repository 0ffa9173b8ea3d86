import { z } from '../../../base/zod.js';
import type { SenseRun } from '../../run.js';
import type { AllWords } from './words.js';

/** docs/languages.md explains each setting. */
export const allWordsRecipeSchema = z.strictObject({
  corpusSentences: z.int32().min(1).default(100_000),
  compact: z.boolean().default(true),
});

const unchanged = (changes: Record<string, unknown>): Record<string, unknown> => changes;
/** As for listed words, `fast` is the default where the sense encoder is used. */
export const ALL_WORDS_PRESETS = { default: unchanged, fast: unchanged };

export interface AllWordsRun extends SenseRun, AllWords {
  recipe: z.output<typeof allWordsRecipeSchema>;
}
