import { unique } from '../../base/collections.js';
import type { Form, Pos } from '../analyser.js';
import { wordSet } from '../tokens.js';
import { doublesConsonant, withS, withVowelSuffix } from './spelling.js';

/** WordNet's exception lists: by part of speech, each lemma's irregular forms. */
export type IrregularForms = Record<Pos, Map<string, string[]>>;

// The exception lists do not say whether a word has its regular form too, nor which is the usual one.
const USUALLY_REGULAR_PAST =
  wordSet(`address beseech bless burn bypass chide cleave clothe coordinate
  curse dive dream geld gild gird gnaw grave grip hacksaw heave hew honey ken lade lean leap learn lie
  melt misspell mow overflow pen plead prove rive saw sew shave show smell sneak sow spell spill spoil
  spotlight stave strew swap swell thrive transfix whipsaw work`);
const SOMETIMES_REGULAR_PAST = wordSet(`abide awake bet broadcast cost creep dwell floodlight fly
  forecast grind hang input kneel light output quit reeve ring shine shoe slay slink speed spit string
  strive wake weave wind`);
const USUALLY_REGULAR_PLURAL = wordSet(`antenna apex aquarium aura ban bandit brother bureau camera
  cello cherub concerto cow crux dogma formula forum genius index iris lepton octopus pea penny plateau
  podium real referendum retina schema solo soprano stadium stamen stigma tempo trauma vacuum`);
// Their past is the same as their base, so the lists leave it out.
const UNCHANGED_PAST =
  /^(?:be|broad|fore|in|mis|off|out|over|proof|re|sub|type|under|up)?(?:bet|burst|cast|cost|cut|hit|hurt|let|put|quit|read|set|shed|shut|slit|split|spread|thrust)$/;
// The lists give these to `singe` and `off`.
const MISLISTED = wordSet('singing offer');

const ADVERBS_WITH_DEGREES = wordSet(
  'close deep early fast high late long loud low near quick slow soon',
);
// Longer adjectives take `more`, and -er would make nouns of some: `foreigner`, `presenter`.
const TWO_SYLLABLES_WITH_DEGREES = /(?:ow|er|id|iet|mon|some|sant|[io]te|[eu]re)$/;

const PREPOSITION = /^(?:of|in|on|at|de|for|to)$/;
const PARTICLES =
  wordSet(`about across after against ahead along apart around as aside at away back by
  down for forth forward from in into it of off on oneself out over through to together up upon with`);

/** Of the forms that share an inflection, the usual one comes first. */
export function englishForms(lemma: string, pos: Pos, irregular: IrregularForms): Form[] {
  const words = lemma.split(' ');
  const formsAt = (head: number): Form[] => {
    const word = words[head]!;
    if (!(pos === 'NOUN' ? /[\p{L}\p{N}]$/u : /\p{L}$/u).test(word)) return [];
    const listed = irregular[pos].get(word.toLowerCase()) ?? [];
    return Object.entries(INFLECT[pos](word, listed)).flatMap(([inflection, texts]) =>
      unique(texts).map((text) => ({ text: words.with(head, text).join(' '), inflection })),
    );
  };
  const heads = pos === 'VERB' ? verbHeads(words, irregular.VERB) : [nounHead(words)];
  return [{ text: lemma, inflection: 'base' }, ...heads.flatMap(formsAt)];
}

/** The word that inflects: `banks of issue`, `river banks`. */
function nounHead(words: readonly string[]): number {
  const preposition = words.findIndex((word, i) => i > 0 && PREPOSITION.test(word));
  return preposition > 0 ? preposition - 1 : words.length - 1;
}

/** The first word inflects in `gave up` and `took care`, but a compound's last does: `unit tested`. */
function verbHeads(words: readonly string[], irregular: Map<string, string[]>): number[] {
  const [first = '', second = ''] = words;
  const listed = (irregular.get(first) ?? []).filter(isPast);
  const isRegular = USUALLY_REGULAR_PAST.has(first) || hasRegularPast(first, listed);
  const mayBeCompound = words.length === 2 && isRegular && !PARTICLES.has(second);
  return mayBeCompound ? [0, 1] : [0];
}

type Inflect = (word: string, listed: string[]) => Record<string, string[]>;

const INFLECT: Record<Pos, Inflect> = {
  // Many nouns have both plurals, often for different senses: mice and mouses, indices and indexes.
  NOUN: (word, listed) => {
    const men = /(?<!hu|Ger|Ro)man$/.test(word) ? [`${word.slice(0, -2)}en`] : [];
    const usual = USUALLY_REGULAR_PLURAL.has(word) ? withS(word) : [];
    return { s: [...usual, ...listed, ...men, ...withS(word)] };
  },

  VERB: (word, listed) => ({
    s: thirdPerson(word, listed),
    past: past(word, listed.filter(isPast)),
    ing: [
      ...listed.filter((form) => isIng(form) && (!MISLISTED.has(form) || word === 'sing')),
      ...withVowelSuffix(word, 'ing'),
    ],
  }),

  ADJ: (word, listed) => {
    const syllables = word.match(/[aeiouy]+(?!$)/g)?.length ?? 1;
    const isShort = syllables === 1 || (syllables === 2 && TWO_SYLLABLES_WITH_DEGREES.test(word));
    // The lists have those that double their consonant. Any other would be a noun: `topper`, `cutter`.
    return degrees(word, listed, isShort && listed.length === 0 && !doublesConsonant(word));
  },

  ADV: (word, listed) => degrees(word, listed, ADVERBS_WITH_DEGREES.has(word)),
};

function isIng(form: string): boolean {
  return form.endsWith('ing');
}

function thirdPerson(word: string, listed: string[]): string[] {
  const irregular = listed.filter((form) => form.endsWith('s'));
  if (word === 'be' || word === 'have') return irregular;
  if (/[dg]o$/.test(word) && listed.length > 0) return [`${word}es`];
  return [...(/[^aeiou]o$/.test(word) ? [`${word}es`] : []), ...withS(word), ...irregular];
}

function isPast(form: string): boolean {
  return !isIng(form) && !form.endsWith('s');
}

function past(word: string, listed: string[]): string[] {
  const regular = withVowelSuffix(word, 'ed');
  const irregular = UNCHANGED_PAST.test(word) ? [word, ...listed] : listed;
  if (USUALLY_REGULAR_PAST.has(word)) return [...regular, ...irregular];
  const hasBoth = SOMETIMES_REGULAR_PAST.has(word) || hasRegularPast(word, listed);
  return hasBoth ? [...irregular, ...regular] : irregular;
}

/** What is listed may be only one spelling of the regular past, as `travelled` is and `fled` is not. */
function hasRegularPast(word: string, listed: string[]): boolean {
  if (UNCHANGED_PAST.test(word)) return false;
  const isRegular = (form: string): boolean => /[e']d$/.test(form) && form.length > word.length;
  return listed.length === 0 || listed.some(isRegular);
}

function degrees(word: string, listed: string[], isRegular: boolean): Record<string, string[]> {
  const degree = (suffix: string): string[] => [
    ...listed.filter((form) => form.endsWith('st') === (suffix === 'est') && !MISLISTED.has(form)),
    ...(isRegular ? withVowelSuffix(word, suffix) : []),
  ];
  return { er: degree('er'), est: degree('est') };
}
