import type { Parse, Tag } from 'az';
import { getOrCreate } from '../../base/collections.js';
import { paradigmOf } from './dictionary.js';

const MAIN_CASE: Record<string, string> = {
  gen1: 'gent',
  gen2: 'gent',
  acc2: 'accs',
  loc1: 'loct',
  loc2: 'loct',
};

/** The second genitive and locative (чаю, в лесу) count as the first, which every noun has. */
function caseOf({ CAse }: Tag): string | undefined {
  return CAse && (MAIN_CASE[CAse] ?? CAse);
}

/** Undefined in the plural, and for nouns of common gender such as сирота. */
export function genderOf(tag: Tag): string | undefined {
  return tag.plur ? undefined : ['masc', 'femn', 'neut'].find((gender) => tag[gender]);
}

export function nounInflection(tag: Tag): string {
  return `${caseOf(tag)} ${tag.NMbr}`;
}

/** For every part of speech but nouns. */
export function inflectionOf(tag: Tag): string {
  // A perfective verb's future is built as an imperfective one's present is.
  const tense = tag.TEns && (tag.past ? 'past' : 'nonpast');
  const { POST, VOic, MOod, INvl, PErs, NMbr, ANim } = tag;
  return [
    POST,
    tag.Supr && 'Supr',
    tense,
    VOic,
    MOod,
    INvl,
    PErs,
    caseOf(tag),
    NMbr,
    genderOf(tag),
    ANim,
  ]
    .filter(Boolean)
    .join(' ');
}

/** A full adjective, a participle, or a pronoun or ordinal that declines as they do. */
export function isAttribute({ tag }: Parse): boolean {
  return Boolean(tag.ADJF || tag.PRTF);
}

/** Whether a word fits a noun in each category that both of them mark. */
export function agrees(word: Tag, noun: Tag): boolean {
  const fits = (own?: string, nouns?: string): boolean => !own || !nouns || own === nouns;
  return (
    fits(caseOf(word), caseOf(noun)) &&
    fits(word.NMbr, noun.NMbr) &&
    fits(genderOf(word), genderOf(noun)) &&
    fits(word.ANim, noun.ANim)
  );
}

/** The forms that differ from a reading only in what agreement decides. */
export function declensionOf(parse: Parse): Parse[] {
  const kept = ['POST', 'TEns', 'VOic', 'MOod', 'Supr'];
  return paradigmOf(parse).filter(({ tag }) => kept.every((key) => tag[key] === parse.tag[key]));
}

const PREPOSITIONS_OF_CASE = {
  gent: `без близ вдоль вместо вне внутри возле вокруг для до из изо кроме мимо напротив около от ото
    после посреди против ради с со среди у`,
  datv: 'благодаря вопреки к ко навстречу по согласно',
  ablt: 'за между над надо перед передо под подо с со',
  loct: 'в во на о об обо при',
  accs: 'в во за на о об обо под подо про сквозь спустя через',
};

const CASES_OF_PREPOSITION = new Map<string, string[]>();
for (const [name, prepositions] of Object.entries(PREPOSITIONS_OF_CASE)) {
  for (const preposition of prepositions.split(/\s+/)) {
    getOrCreate(CASES_OF_PREPOSITION, preposition, () => []).push(name);
  }
}

/** The cases that a preposition takes, the likelier first; none for any other word. */
export function casesAfter(key: string): string[] {
  return CASES_OF_PREPOSITION.get(key) ?? [];
}
