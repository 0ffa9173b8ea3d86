// The analyser of a language whose forms are listed in a table. The table names no parts of speech.
import { unique } from '../../base/collections.js';
import type { Watch } from '../../base/watch.js';
import { type Analyser, type Form, keyOf, PARTS_OF_SPEECH, type Segmenter } from '../analyser.js';
import { plainAnalyser } from '../plain.js';
import { isCapitalised } from '../tokens.js';
import { respellerFor } from '../writing-systems.js';
import { sharedLength } from './endings.js';
import { loadTable } from './tables.js';

export async function loadAnalyser(
  language: string,
  segmenter: Segmenter,
  watch: Watch,
): Promise<Analyser> {
  const table = await loadTable(language, segmenter, watch);
  if (!table) return { ...plainAnalyser(segmenter), listedForms: () => [] };
  const respell = respellerFor(language);
  const listedForms = (key: string): string[] => {
    const forms = table.formsOf(key) ?? table.formsOf(respell(key));
    if (!forms) return [];
    return unique([key, ...forms, respell(key), ...forms.map(respell)]).slice(1);
  };
  // The table may file a verb under another of its forms, as `gelmek` under `gel`.
  const verbForms = (key: string): string[] => {
    const bases = table.hasLemma(key) ? [key] : table.lemmasOf(key);
    const forms = [
      key,
      ...listedForms(key),
      ...bases.flatMap((base) => [base, ...listedForms(base)]),
    ];
    return unique(forms).slice(1);
  };
  return {
    ...plainAnalyser(segmenter),
    baseForms: (key) => unique(table.lemmasOf(key)).map((lemma) => ({ lemma })),
    lemma(key, isLemma) {
      const lemmas = table.lemmasOf(key);
      const isListed = (lemma: string): boolean =>
        PARTS_OF_SPEECH.some((pos) => isLemma(lemma, pos));
      return [key, ...lemmas].find(isListed) ?? lemmas[0] ?? key;
    },
    forms: (lemma, pos) => formsOf(lemma, pos === 'VERB' ? verbForms : listedForms, segmenter),
    listedForms,
  };
}

/** In a phrase, one word at a time is inflected. */
function formsOf(
  lemma: string,
  listedForms: (key: string) => string[],
  segmenter: Segmenter,
): Form[] {
  const whole = { start: 0, end: lemma.length, key: keyOf(segmenter, lemma) };
  const words = listedForms(whole.key).length > 0 ? [whole] : segmenter.tokens(lemma);
  const inflected = words.flatMap(({ start, end, key }) =>
    listedForms(key).map((form) => ({
      text: lemma.slice(0, start) + inCaseOf(lemma.slice(start, end), key, form) + lemma.slice(end),
      inflection: changeOfEnding(key, form),
    })),
  );
  return [{ text: lemma, inflection: 'base' }, ...inflected];
}

function inCaseOf(written: string, key: string, form: string): string {
  if (form.startsWith(key)) return written + form.slice(key.length);
  return isCapitalised(written) ? form.replace(/^./u, (first) => first.toUpperCase()) : form;
}

/** The table does not name inflections. Forms that change their lemmas' endings alike count as one. */
function changeOfEnding(lemma: string, form: string): string {
  const shared = sharedLength(lemma, form);
  return `${lemma.slice(shared)}>${form.slice(shared)}`;
}
