import { readText } from '../base/files.js';
import { pace, turnIsSpent } from '../base/pacing.js';
import { validateJson } from '../base/validate.js';
import { z } from '../base/zod.js';
import type { Segmenter } from '../text/analyser.js';
import { loadLanguage } from '../text/languages.js';
import type { Tokenized, Tokenizer } from './tokenizer.js';

const UNKNOWN = 0;
const OPENING = 1;
/** The id of the first listed word. */
export const FIRST_WORD = 2;

const definitionSchema = z.object({ words: z.array(z.string()) });

/** A tokenizer whose tokens are the language's own words and punctuation marks. */
export class WholeWords implements Tokenizer {
  readonly opening = [OPENING];
  readonly closing = [];
  private readonly ids: Map<string, number>;

  /** `words` are the segmenter's keys. */
  constructor(
    private readonly words: readonly string[],
    private readonly segmenter: Segmenter,
  ) {
    this.ids = new Map(words.map((word, i) => [word, FIRST_WORD + i]));
  }

  static async read(path: string, language: string): Promise<WholeWords> {
    const { words } = validateJson(definitionSchema, await readText(path), path, 'BAD_MODEL');
    return new WholeWords(words, (await loadLanguage(language)).segmenter);
  }

  get definition(): string {
    return JSON.stringify({ words: this.words });
  }

  async tokenize(texts: readonly string[]): Promise<Tokenized[]> {
    const results: Tokenized[] = [];
    for (const text of texts) {
      const tokens = this.segmenter.tokens(text);
      results.push({
        ids: tokens.map(({ key }) => this.ids.get(key) ?? UNKNOWN),
        starts: tokens.map(({ start }) => start),
        ends: tokens.map(({ end }) => end),
      });
      if (turnIsSpent()) await pace();
    }
    return results;
  }
}
