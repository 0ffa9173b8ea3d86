// One line of wiktextract's JSONL: a word in one language, part of speech and etymology.

import { oneOrMany } from '../base/validate.js';
import { z } from '../base/zod.js';
import { oneLine } from './dictionary.js';

const strings = z.array(z.string()).optional();
const senseIndex = z.union([z.string(), z.number()]).optional();
const links = z
  .array(z.object({ word: z.string().optional(), sense_index: senseIndex }))
  .optional();

const senseSchema = z.object({
  id: z.string().optional(),
  senseid: oneOrMany(z.string()).optional(),
  sense_index: senseIndex,
  glosses: strings,
  raw_glosses: strings,
  tags: strings,
  examples: z.array(z.object({ text: z.string().optional() })).optional(),
  form_of: links,
  alt_of: links,
  synonyms: links,
  hypernyms: links,
});

const formSchema = z.object({
  form: z.string().optional(),
  tags: strings,
  /** Each is a text, and the page that it leads to. */
  links: z.array(z.array(z.string())).optional(),
});

export const entrySchema = z.object({
  word: z.string().overwrite(oneLine).min(1),
  lang_code: z.string(),
  pos: z.string().default('unknown'),
  senses: z.array(senseSchema).default([]),
  forms: z.array(formSchema).default([]),
  form_of: links,
  alt_of: links,
  synonyms: links,
  hypernyms: links,
});

export type Entry = z.output<typeof entrySchema>;
export type EntrySense = z.output<typeof senseSchema>;

/** Notes on a table, other scripts, helping words and derived words, all of which stand among the forms. */
const NOT_A_FORM =
  /^(?:table-tags|inflection-template|class|romanization|transliteration|transcription|auxiliary|classifier|counter|multiword-construction|diminutive|augmentative|relational|abstract-noun|abbreviation)$/;
/** With no other tag, these mark another word, such as a verb's partner of the other aspect. */
const ANOTHER_WORD = /^(?:(?:im)?perfective|adverb|adjective|noun-from-verb)$/;
/** One abbreviation may stand for many words, so each is a sense of it. */
const SHORTENING = /^(?:abbreviation|initialism|acronym|clipping|ellipsis)$/;
/** Accents, Hebrew's points and Arabic's vowel signs. */
const DIACRITIC = /(?=\p{M})[\u0300-\u036f\u0591-\u05c7\u064b-\u0652\u0670]/gu;
const CYRILLIC_STRESS = /(?<=[аеёиоуыэюяіїєъ])[\u0300\u0301]/giu;

/** The words that a sense is only a form or another spelling of. None for a sense of its own. */
export function baseWordsOf(entry: Entry, sense: EntrySense): string[] | undefined {
  const { tags = [] } = sense;
  if (tags.some((tag) => SHORTENING.test(tag))) return undefined;
  const basesIn = ({ form_of = [], alt_of = [] }: Entry | EntrySense): string[] =>
    wordsIn([...form_of, ...alt_of]);
  // An entry that is a form as a whole may have gained meanings of its own too.
  const gloss = unstressed(glossOf(sense));
  const inherited = basesIn(entry).filter((base) => !gloss || gloss.includes(base));
  const words = [...basesIn(sense), ...inherited];
  return words.length > 0 || tags.includes('form-of') ? words : undefined;
}

/** A subsense lists its parents' glosses before its own. */
export function glossOf({ glosses, raw_glosses }: EntrySense): string {
  const parts = ((glosses?.length ? glosses : raw_glosses) ?? []).map(oneLine).filter(Boolean);
  return parts
    .join('\n')
    .replace(/(?<![.:;,。])\n/g, '; ')
    .replaceAll('\n', ' ');
}

export function examplesOf({ examples = [] }: EntrySense): string[] {
  // A translation that was not told from its example follows this bar.
  return examples.map(({ text }) => unstressed(oneLine(text).split(' ― ')[0]!)).filter(Boolean);
}

/** An entry's own list does not count, unless it is clear which sense is meant. */
export function linkedWords(
  entry: Entry,
  sense: EntrySense,
  relation: 'synonyms' | 'hypernyms',
): string[] {
  const shared = entry[relation]?.filter(
    ({ sense_index }) =>
      entry.senses.length === 1 || (sense_index && `${sense_index}` === `${sense.sense_index}`),
  );
  return wordsIn([...(sense[relation] ?? []), ...(shared ?? [])]);
}

/** The inflected forms, as a text would spell them. */
export function formsIn({ word, forms }: Entry): string[] {
  const wordCount = word.split(' ').length;
  const canonical = forms.find(({ tags }) => tags?.includes('canonical'))?.form ?? word;
  // Marks that the heading has and the page's title lacks are for learners, as Latin's macrons are.
  const aids = marksIn(canonical).filter((mark) => !marksIn(word).includes(mark));
  return forms.flatMap(({ form = '', tags = [], links: pages }) => {
    if (tags.some((tag) => NOT_A_FORM.test(tag)) || ANOTHER_WORD.test(tags.join())) return [];
    const page = pages?.find(([text]) => text === form)?.[1]?.split('#')[0];
    const text = unstressed(oneLine(page && bare(page) === bare(form) ? page : form));
    // A longer one holds an article or an auxiliary.
    if (!/^[\p{L}\p{N}']/u.test(text) || text.split(' ').length > wordCount) return [];
    if (aids.length === 0) return [text];
    // The same mark may belong to the spelling of some forms, so both are kept.
    return [bare(text, aids), text];
  });
}

/** Without the given diacritics, or without any. */
export function bare(word: string, marks?: readonly string[]): string {
  return word
    .normalize('NFD')
    .replace(DIACRITIC, (mark) => (marks && !marks.includes(mark) ? mark : ''))
    .normalize();
}

function marksIn(word: string): string[] {
  return (
    unstressed(word)
      .normalize('NFD')
      .match(/[\u0300-\u036f]/g) ?? []
  );
}

function unstressed(text: string): string {
  return text.replace(CYRILLIC_STRESS, '');
}

function wordsIn(linked: readonly { word?: string }[]): string[] {
  return linked.map(({ word }) => unstressed(oneLine(word))).filter(Boolean);
}
