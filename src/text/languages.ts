import { z } from 'zod';
import type { Watch } from '../base/watch.js';
import type { Analyser, Segmenter } from './analyser.js';
import { segmenterFor } from './writing-systems.js';

export interface Language {
  segmenter: Segmenter;
  /** It may download the language's forms. If it cannot, it warns, and knows none. */
  loadAnalyser(watch?: Watch): Promise<Analyser>;
}

const LANGUAGES: Record<string, () => Promise<Language>> = {
  en: () => import('./english/analyser.js'),
  ja: async () => (await import('./japanese/analyser.js')).loadJapanese(),
  ru: () => import('./russian/analyser.js'),
};

/** A language code. `en-GB`, `EN` and `eng` all give `en`; `arb` gives `ar`, and `cmn-Hans` `zh`. */
export const languageSchema = z
  .string()
  .trim()
  .regex(/^[a-z]{2,3}(?:[-_].*)?$/i, 'expected a language code such as en')
  .transform((tag) => {
    const code = tag.split(/[-_]/)[0]!.toLowerCase();
    // The first use of Intl takes milliseconds, which the commonest codes are spared.
    return Object.hasOwn(LANGUAGES, code) ? code : new Intl.Locale(code).language;
  });

/** A language with no analyser of its own gets one that looks forms up in a table. */
export async function loadLanguage(code: string): Promise<Language> {
  if (Object.hasOwn(LANGUAGES, code)) return LANGUAGES[code]!();
  const segmenter = segmenterFor(code);
  const loadAnalyser = async (watch: Watch = {}): Promise<Analyser> =>
    (await import('./inflections/analyser.js')).loadAnalyser(code, segmenter, watch);
  return { segmenter, loadAnalyser };
}
