import type { Analyser, BaseForm, IsLemma, Pos, Segmenter, Usage } from '../analyser.js';
import { rewriteBefore } from '../context.js';
import { plainAnalyser, plainSegmenter, replaceWord } from '../plain.js';
import { agreeWith } from './agreement.js';
import {
  foldRussian,
  isName,
  lemmaOf,
  loadDictionary,
  paradigmOf,
  readingsOf,
} from './dictionary.js';
import { russianForms } from './forms.js';

// Those that often end a sentence (др., руб., гг.) are left out: a lower-case word after them
// keeps the sentence going anyway.
const ABBREVIATIONS = `акад англ ген гл гр греч дер доц зам им итал кв кн корп лат напр нем обл оз
  пер пл пос проф просп рис св см ср ст стр табл тов тт ул франц фр`;

// Those that decline are given by one form.
const FUNCTION_WORDS = `я ты он она оно мы вы они себя мой твой свой наш ваш этот тот такой весь сам
  каждый который какой чей кто что один быть а и но или либо да если чтобы как когда где куда хотя
  потому поэтому так также тоже чем ли же бы не ни нет вот лишь только даже уже еще очень там тут
  здесь более без в во для до за из к ко между на над о об обо около от перед по под после при про
  с со у через`;

const POS_OF_TAG: Record<string, Pos> = {
  NOUN: 'NOUN',
  INFN: 'VERB',
  VERB: 'VERB',
  PRTF: 'VERB',
  PRTS: 'VERB',
  GRND: 'VERB',
  ADJF: 'ADJ',
  ADJS: 'ADJ',
  COMP: 'ADJ',
  ADVB: 'ADV',
};

// Keys have no capitals to mark a name, and an inventory may hold only some parts of speech, so
// both only tip the balance between readings.
const NAME_WEIGHT = 0.5;
const LISTED_WEIGHT = 3;

const PREPOSITION_AT_END = /(?<![\p{L}\p{M}-])([овск])(?:(?<=о)бо?|(?<!о)о)?(\s+[«"„“(]?)$/iu;
const CONSONANT = '[бвгджзклмнпрстфхцчшщ]';
/** The letter that a preposition gains, and the sounds before which it does. */
const LONG_PREPOSITIONS: Record<string, [string, RegExp]> = {
  о: ['б', /^[аиоуэ]/i],
  в: ['о', new RegExp(`^(?:[вфр]|ль?)${CONSONANT}`, 'i')],
  с: ['о', new RegExp(`^(?:щ|(?:[сзшжр]|ль?)${CONSONANT})`, 'i')],
  к: ['о', new RegExp(`^(?:р|ль?)${CONSONANT}`, 'i')],
};

export const segmenter: Segmenter = plainSegmenter(ABBREVIATIONS, foldRussian);

export async function loadAnalyser(): Promise<Analyser> {
  await loadDictionary();
  const functionWords = new Set(FUNCTION_WORDS.split(/\s+/).flatMap(withDeclinedForms));
  return {
    ...plainAnalyser(segmenter, (key) => functionWords.has(key)),
    baseForms,
    lemma: likeliestLemma,
    partsOfSpeech,
    forms: russianForms,
    substitute,
  };
}

function baseForms(key: string): BaseForm[] {
  const bases = new Map<string, BaseForm>();
  for (const parse of readingsOf(key)) {
    const lemma = lemmaOf(parse);
    const pos = POS_OF_TAG[parse.tag.POST ?? ''];
    if (lemma !== key) bases.set(`${lemma} ${pos}`, { lemma, pos });
  }
  return [...bases.values()];
}

function likeliestLemma(key: string, isLemma: IsLemma): string {
  const scores = new Map<string, number>();
  let best = key;
  for (const parse of readingsOf(key)) {
    const lemma = lemmaOf(parse);
    const pos = POS_OF_TAG[parse.tag.POST ?? ''];
    const weight =
      (isName(parse.tag) ? NAME_WEIGHT : 1) * (!pos || isLemma(lemma, pos) ? LISTED_WEIGHT : 1);
    const score = (scores.get(lemma) ?? 0) + weight * parse.score;
    if (score > (scores.get(best) ?? 0)) best = lemma;
    scores.set(lemma, score);
  }
  return best;
}

function partsOfSpeech(lemma: string): Pos[] {
  const [likeliest] = readingsOf(lemma);
  const pos = likeliest && !isName(likeliest.tag) && POS_OF_TAG[likeliest.tag.POST ?? ''];
  return pos ? [pos] : [];
}

function substitute(usage: Usage, word: string, lemma?: string): Usage {
  const [agreed, form] = agreeWith(usage, segmenter.tokens(usage.text), word, lemma);
  const around = usage.text.slice(0, usage.start) + usage.text.slice(usage.end);
  const isHeadline = !/\p{Ll}/u.test(usage.text) && /\p{Lu}{2}/u.test(around);
  const placed = replaceWord(agreed, isHeadline ? form.toUpperCase() : form);
  const respell = (_: string, letter: string, gap: string): string => {
    const [ending, sounds] = LONG_PREPOSITIONS[letter.toLowerCase()]!;
    const added = sounds.test(form) ? ending : '';
    return letter + (isHeadline ? added.toUpperCase() : added) + gap;
  };
  return rewriteBefore(placed, (text) => text.replace(PREPOSITION_AT_END, respell));
}

function withDeclinedForms(word: string): string[] {
  const declining = readingsOf(word).filter(({ tag }) => tag.NPRO || tag.Apro || tag.INFN);
  return [word, ...declining.flatMap(paradigmOf)].map((form) => foldRussian(String(form)));
}
