// OpenCorpora's dictionary, through az.
import { promisify } from 'node:util';
import type { Morph, Parse, Tag } from 'az';
import { onFile } from '../../base/errors.js';
import { optional } from '../../base/lazy.js';
import { fold } from '../tokens.js';

const PLAIN_WORD = /^[а-яА-Я]+$/;
// Normalising fuses a grave accent with е and и, and leaves other stress marks on their own.
const FOLDED_LETTERS: Record<string, string> = { ё: 'е', ѐ: 'е', ѝ: 'и' };

/** Print sets the dots of ё and stress marks only now and then, so they make no other word. */
export function foldRussian(word: string): string {
  if (PLAIN_WORD.test(word)) return word.toLowerCase();
  return fold(word).replace(/[ёѐѝ]|\u0300|\u0301/g, (letter) => FOLDED_LETTERS[letter] ?? '');
}

const LOOK_UP = { ignoreCase: true, stutter: 0, parsers: ['Dictionary'] };
const GUESS = { ...LOOK_UP, parsers: ['HyphenWords', 'PrefixKnown', 'SuffixKnown'] };
const GUESSABLE = /^[а-я-]{4,40}$/;

// az keeps its tables in globals, so a process has one dictionary and reads it once.
let morph: Morph;
let loading: Promise<void> | undefined;

export async function loadDictionary(): Promise<void> {
  morph = (await optional(import('az'), 'Learning Russian', 'az')).default.Morph;
  loading ??= onFile("az's dictionary", promisify(morph.init)());
  await loading;
}

/** The readings of a word, likeliest first. An unknown word is guessed at by its ending. */
export function readingsOf(word: string): Parse[] {
  const key = foldRussian(word);
  const known = morph(key, LOOK_UP);
  return known.length > 0 || !GUESSABLE.test(key) ? known : morph(key, GUESS);
}

export function lemmaOf(parse: Parse): string {
  return foldRussian(String(parse.inflect(0) || parse));
}

const UNWANTED = ['Erro', 'Dist', 'Abbr', 'voct', 'acc2', 'Cmp2'];
const UNUSUAL = ['Infr', 'Arch', 'Litr', 'Slng', 'V-be', 'V-ey', 'V-oy', 'V-ej', 'gen2', 'loc2'];

/** The forms of a reading's lexeme, the usual ones first. Misspellings and clippings are left out. */
export function paradigmOf(parse: Parse): Parse[] {
  const has = (marks: string[], { tag }: Parse): boolean =>
    marks.some((mark) => tag[mark] && !parse.tag[mark]);
  return Array.from({ length: parse.formCnt ?? 1 }, (_, index) => parse.inflect(index) || [])
    .flat()
    .filter((form) => !has(UNWANTED, form))
    .sort((a, b) => Number(has(UNUSUAL, a)) - Number(has(UNUSUAL, b)));
}

export function isName(tag: Tag): boolean {
  return Boolean(tag.Name || tag.Surn || tag.Patr || tag.Geox || tag.Orgn || tag.Trad);
}

/** A form as `model` is written: with its capitals, and with ё only if it has one. */
export function spelledLike(model: string, form: Parse): string {
  const text = /ё/i.test(model) ? String(form) : foldRussian(String(form));
  const letters = model.normalize().replace(/\p{M}/gu, '');
  if (letters === letters.toLowerCase()) return text;
  if (letters.length > 1 && letters === letters.toUpperCase()) return text.toUpperCase();
  return text.replace(/./g, (letter, i) =>
    /\p{Lu}/u.test(letters[i] ?? '') ? letter.toUpperCase() : letter,
  );
}
