import { z } from 'zod';
import type { Analyser, Segmenter } from './analyser.js';
import { PlainAnalyser, plainSegmenter } from './plain.js';

export interface Language {
  segmenter: Segmenter;
  loadAnalyser(): Promise<Analyser>;
}

const LANGUAGES: Record<string, () => Promise<Language>> = {
  en: () => import('./english/analyser.js'),
  ja: async () => (await import('./japanese/analyser.js')).loadJapanese(),
  ru: () => import('./russian/analyser.js'),
};

/** A language code. `en-GB` and `EN` both give `en`. */
export const languageSchema = z
  .string()
  .trim()
  .regex(/^[a-z]{2,3}(?:[-_].*)?$/i, 'expected a language code such as en')
  .transform((code) => code.split(/[-_]/)[0]!.toLowerCase());

/** A language with no analyser of its own gets the plain one. */
export async function loadLanguage(code: string): Promise<Language> {
  if (Object.hasOwn(LANGUAGES, code)) return LANGUAGES[code]!();
  const segmenter = plainSegmenter();
  return { segmenter, loadAnalyser: async () => new PlainAnalyser(segmenter) };
}
