import type { Watch } from '../base/watch.js';
import { z } from '../base/zod.js';
import type { Analyser, Segmenter } from './analyser.js';
import { isIsolating, segmenterFor } from './writing-systems.js';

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

/** What will and will not work for a code from `languageSchema`. Undefined where all will. */
export async function languageLimits(code: string): Promise<string | undefined> {
  if (Object.hasOwn(LANGUAGES, code) || isIsolating(code)) return undefined;
  if ((await import('./inflections/tables.js')).hasTable(code)) return undefined;
  const name = new Intl.DisplayNames('en', { type: 'language', fallback: 'none' }).of(code);
  const found =
    'Words are split at spaces and punctuation, and are found in their dictionary form and in any forms that you list.';
  return name
    ? `polyseme has no table of inflected forms for ${name} (${code}). ${found}`
    : `"${code}" is not a language code that polyseme knows, so it has no table of inflected forms. ${found} Senses are told apart only as well as the encoder knows the language.`;
}
