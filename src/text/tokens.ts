import type { Range, Token } from './analyser.js';

const APOSTROPHE = "['’＇ʼ]";
// Unicode counts the last of those as a letter.
const LETTER = String.raw`[[\p{L}\p{N}]--${APOSTROPHE}]`;
// Soft hyphens and joiners may stand inside a word. The bound keeps the regex off the stack's limit.
const RUN = String.raw`${LETTER}[${LETTER}\p{M}\u00ad\u200c\u200d\u2060]{0,255}`;
const POSSESSIVE = `${APOSTROPHE}[sSｓＳ](?!${LETTER})`;
// A hyphen between words counts as a space, so that `river-bank` holds `bank`.
const HYPHEN = String.raw`[\-‐‑－](?=${LETTER})`;
/** Group 1 is a word. A possessive `'s` belongs to no token, and other apostrophes stay inside theirs. */
const TOKEN = new RegExp(
  String.raw`(${RUN}(?:(?!${POSSESSIVE})${APOSTROPHE}${RUN}){0,3})(?:${POSSESSIVE})?(?:${HYPHEN})?|\S`,
  'gv',
);
// Catalan's pronouns after a verb, as in `porta'l`. They are passed over as a possessive is.
const ENCLITIC = `${APOSTROPHE}(?:[ln]s?|[mtsS])(?!${LETTER})`;
/** As TOKEN, but an apostrophe ends an elided word: `l'` + `état`. Catalan's `col·legi` is one word. */
export const ELIDING_TOKEN = new RegExp(
  String.raw`(${RUN}(?:(?<=[lL])·${RUN}){0,3}(?:(?!${ENCLITIC})${APOSTROPHE}(?=${LETTER}))?)(?:${ENCLITIC})?(?:${HYPHEN})?|\S`,
  'gv',
);
const NOT_ASCII = /[^ -~]/;

/** Removes the differences of case, width and typography that do not make another word. */
export function fold(word: string): string {
  if (!NOT_ASCII.test(word)) return word.toLowerCase();
  return word
    .normalize('NFKC')
    .toLowerCase()
    .replace(/\p{Cf}/gu, '')
    .replace(/[‘’ʼ]/g, "'");
}

/** A list that is written with white space between its words. */
export function wordSet(words: string): ReadonlySet<string> {
  return new Set(words.split(/\s+/));
}

/** Splits a language that is written with spaces. */
export function splitTokens(
  text: string,
  { start, end }: Range = { start: 0, end: text.length },
  foldWord: (word: string) => string = fold,
  pattern: RegExp = TOKEN,
): Token[] {
  const part = text.slice(start, end);
  const tokens: Token[] = [];
  pattern.lastIndex = 0;
  for (let match = pattern.exec(part); match; match = pattern.exec(part)) {
    const surface = match[1] ?? match[0];
    const first = start + match.index;
    tokens.push({
      start: first,
      end: first + surface.length,
      key: foldWord(surface),
      isWord: match[1] !== undefined,
    });
  }
  return tokens;
}

/** Whether a word is long enough to say something: three letters, or a single kanji. */
export function isLongEnough(word: string): boolean {
  return /^\p{L}{3}|^\p{L}*\p{sc=Han}/u.test(word);
}

export function isCapitalised(word: string): boolean {
  return /^\p{Lu}/u.test(word);
}

export function isCapitalAt(text: string, offset: number): boolean {
  const code = text.charCodeAt(offset);
  return code < 128 ? code >= 65 && code <= 90 : isCapitalised(text.charAt(offset));
}

/** Whether nothing but punctuation comes before `offset` in a sentence. */
export function opensSentence(sentence: string, offset: number): boolean {
  return !/[\p{L}\p{N}]/u.test(sentence.slice(0, offset));
}
