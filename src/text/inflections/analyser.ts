// The analyser of a language whose forms are listed in a table. The table names no parts of speech.
import { unique } from '../../base/collections.js';
import type { Watch } from '../../base/watch.js';
import { type Analyser, type Form, keyOf, PARTS_OF_SPEECH, type Segmenter } from '../analyser.js';
import { plainAnalyser } from '../plain.js';
import { isCapitalised } from '../tokens.js';
import type { Paradigms } from './paradigms.js';
import { loadTable } from './tables.js';

export async function loadAnalyser(
  language: string,
  segmenter: Segmenter,
  watch: Watch,
): Promise<Analyser> {
  const table = await loadTable(language, segmenter, watch);
  if (!table) return plainAnalyser(segmenter);
  return {
    ...plainAnalyser(segmenter),
    baseForms: (key) => unique(table.lemmasOf(key)).map((lemma) => ({ lemma })),
    lemma(key, isLemma) {
      const lemmas = table.lemmasOf(key);
      const isListed = (lemma: string): boolean =>
        PARTS_OF_SPEECH.some((pos) => isLemma(lemma, pos));
      return [key, ...lemmas].find(isListed) ?? lemmas[0] ?? key;
    },
    forms: (lemma) => formsOf(lemma, table, segmenter),
  };
}

/** In a phrase, one word at a time is inflected. */
function formsOf(lemma: string, table: Paradigms, segmenter: Segmenter): Form[] {
  const whole = { start: 0, end: lemma.length, key: keyOf(segmenter, lemma) };
  const words = table.formsOf(whole.key)?.length ? [whole] : segmenter.tokens(lemma);
  const inflected = words.flatMap(({ start, end, key }) =>
    unique(table.formsOf(key) ?? []).map((form) => ({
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
  let shared = 0;
  while (shared < lemma.length && lemma[shared] === form[shared]) shared++;
  return `${lemma.slice(shared)}>${form.slice(shared)}`;
}
