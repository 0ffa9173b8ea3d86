// How words are set apart and spelled in the languages that have no analyser of their own.

import type { Segmenter, Token } from './analyser.js';
import { plainSegmenter } from './plain.js';
import { ELIDING_TOKEN, fold } from './tokens.js';

const ELIDING = 'an ast ca co el fr fur ga gd ht it lb lij lmo nap oc pms pt rm sc scn vec wa';
const WITH_OPTIONAL_VOWELS = 'ar arz fa he ur';
const WITHOUT_SPACES = 'km lo my th yue zh';

// Hebrew's points, Arabic's vowel signs, and the stroke that stretches an Arabic word.
const OPTIONAL_MARKS = /(?=\p{M})[\u0591-\u05c7]|[\u064b-\u0652]|\u0670|\u0640/gu;

const OTHER_HOOK: Record<string, string> = { ș: 'ş', ş: 'ș', ț: 'ţ', ţ: 'ț' };

/** Whether a language's words keep one form, and so need no table. */
export function isIsolating(language: string): boolean {
  return `${WITHOUT_SPACES} vi`.split(' ').includes(language);
}

export function segmenterFor(language: string): Segmenter {
  const isAmong = (codes: string): boolean => codes.split(' ').includes(language);
  if (isAmong(ELIDING)) return plainSegmenter('', fold, ELIDING_TOKEN);
  // Dictionaries write the vowels, and running text does not.
  if (isAmong(WITH_OPTIONAL_VOWELS))
    return plainSegmenter('', (word) => fold(word).replace(OPTIONAL_MARKS, ''));
  return isAmong(WITHOUT_SPACES) ? dictionarySegmenter(language) : plainSegmenter();
}

/** Gives the other key that a word may have in running text, or else the same one. */
export function respellerFor(language: string): (key: string) => string {
  // Romanian is often typed with cedillas for its commas.
  if (language === 'ro') return (key) => key.replace(/[șşțţ]/g, (letter) => OTHER_HOOK[letter]!);
  // The capitals of Turkish i and ı are İ and I, which do not fold back to them.
  if (language === 'tr')
    return (key) => key.replace(/^[iı](?!\p{M})/u, (first) => fold(first.toLocaleUpperCase('tr')));
  return (key) => key;
}

/** Intl.Segmenter takes quadratic time, so it is given one run of letters at a time. */
function dictionarySegmenter(language: string): Segmenter {
  const { sentences, tokens } = plainSegmenter();
  const words = new Intl.Segmenter(language, { granularity: 'word' });
  const split = (text: string, { start, end, isWord }: Token): Token[] =>
    Array.from(words.segment(text.slice(start, end)), ({ segment, index }) => ({
      start: start + index,
      end: start + index + segment.length,
      key: fold(segment),
      isWord,
    }));
  return {
    sentences,
    tokens: (text, range) => tokens(text, range).flatMap((run) => split(text, run)),
  };
}
