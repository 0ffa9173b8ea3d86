import type { Parse, Tag } from 'az';
import type { Form, Pos } from '../analyser.js';
import { isCapitalised } from '../tokens.js';
import { foldRussian, isName, lemmaOf, paradigmOf, readingsOf, spelledLike } from './dictionary.js';
import {
  agrees,
  declensionOf,
  genderOf,
  inflectionOf,
  isAttribute,
  nounInflection,
} from './grammar.js';

/** A form of a word or phrase, with the grammar of its head. */
export interface TaggedForm extends Form {
  tag: Tag;
}

const LEMMA_INFLECTION: Record<Pos, string> = {
  NOUN: 'nomn sing',
  VERB: 'INFN',
  ADJ: 'ADJF nomn sing masc',
  ADV: 'ADVB',
};

export function russianForms(lemma: string, pos: Pos): Form[] {
  const forms = pos === 'NOUN' ? nounForms(lemma) : otherForms(lemma, pos);
  const first = { text: lemma, inflection: forms[0]?.inflection ?? LEMMA_INFLECTION[pos] };
  const distinct = new Map<string, Form>();
  for (const { text, inflection } of [first, ...forms]) {
    const key = `${foldRussian(text)}|${inflection}`;
    if (!distinct.has(key)) distinct.set(key, { text, inflection });
  }
  return [...distinct.values()];
}

/** Declines a phrase's head, and the attributes that agree with it. */
export function nounForms(lemma: string): TaggedForm[] {
  const words = lemma.split(' ');
  const readings = words.map((word) => readingsOf(word).filter(({ tag }) => tag.nomn));
  const head = headOfLemma(words, readings);
  const nouns = lexemesOf(words[head]!, preferring(readings[head]!, isNoun).filter(isNominal));

  return nouns.flatMap((noun) => {
    const attributes = readings.map((parses, i) => {
      if (i === head || i > head + 1) return [];
      const own = parses.filter(isAttribute);
      const agreeing = own.find(({ tag }) => agrees(tag, noun.tag));
      // A thesaurus may lemmatise word by word: электрический энергия.
      const attribute = i < head ? (agreeing ?? own[0]) : agreeing;
      return attribute ? declensionOf(attribute) : [];
    });
    return declineHead(noun).map((form) => {
      const texts = words.map((word, i) => {
        const inflected =
          i === head ? form : attributes[i]!.find(({ tag }) => agrees(tag, form.tag));
        return inflected ? spelledLike(word, inflected) : word;
      });
      return { text: texts.join(' '), inflection: nounInflection(form.tag), tag: form.tag };
    });
  });
}

export function isNoun({ tag }: Parse): boolean {
  return Boolean(tag.NOUN);
}

function isNominal(parse: Parse): boolean {
  return isNoun(parse) || isAttribute(parse);
}

/** The noun after the opening attributes (рабочий стол), or else the first word (рабочий сцены). */
function headOfLemma(words: string[], readings: Parse[][]): number {
  let head = 0;
  for (let i = 1; i < words.length; i++) {
    const attributes = readings[i - 1]!.filter(isAttribute);
    if (attributes.length === 0 && !(words[i - 1] === 'и' && readings[0]!.some(isAttribute))) break;
    const fits = (noun: Parse): boolean =>
      lemmaOf(noun) === foldRussian(words[i]!) ||
      attributes.some(({ tag }) => agrees(tag, noun.tag));
    if (readings[i]!.filter(isNoun).some(fits)) head = i;
  }
  return head;
}

function declineHead(noun: Parse): Parse[] {
  return declensionOf(noun).filter(({ tag }) => {
    // A lemma in the plural has no singular: выборы are not a выбор.
    if (noun.tag.plur && !tag.plur) return false;
    // An adjective that serves as a noun keeps its gender.
    return isNoun(noun) || tag.plur || genderOf(tag) === genderOf(noun.tag);
  });
}

const IS_DICTIONARY_FORM: Record<Exclude<Pos, 'NOUN'>, (parse: Parse) => unknown> = {
  VERB: ({ tag }) => tag.INFN,
  ADJ: (parse) => isAttribute(parse) && parse.tag.nomn && parse.tag.masc,
  ADV: () => false,
};

const AS_ADJECTIVE = { POST: 'ADJF', TEns: undefined, VOic: undefined };

/** In a phrase, only the first verb or adjective changes. */
function otherForms(lemma: string, pos: Exclude<Pos, 'NOUN'>): Form[] {
  const words = lemma.split(' ');
  for (const [head, word] of words.entries()) {
    const lexemes = lexemesOf(word, readingsOf(word).filter(IS_DICTIONARY_FORM[pos]));
    if (lexemes.length === 0) continue;
    return lexemes.flatMap((lexeme) => {
      // A participle that is listed as an adjective has none of its verb's other forms.
      const { PRTF, Supr } = lexeme.tag;
      return (PRTF || Supr ? declensionOf(lexeme) : paradigmOf(lexeme)).map((form) => ({
        text: words.with(head, spelledLike(word, form)).join(' '),
        inflection: inflectionOf(PRTF ? { ...form.tag, ...AS_ADJECTIVE } : form.tag),
      }));
    });
  }
  return [];
}

/** The readings that a dictionary entry stands for: several if it has homonyms, as лук does. */
function lexemesOf(word: string, readings: Parse[]): Parse[] {
  const lower = word.toLowerCase().normalize();
  let lexemes = lower.includes('ё')
    ? preferring(readings, (parse) => String(parse) === lower)
    : readings;
  lexemes = preferring(lexemes, ({ tag }) => isName(tag) === isCapitalised(word));
  lexemes = preferring(lexemes, (parse) => lemmaOf(parse) === foldRussian(word));
  // Guesses are rivals, not homonyms. A compound may decline in one half or both.
  const isGuess = lexemes[0]?.parser === 'SuffixKnown';
  return isGuess ? lexemes.slice(0, 1) : lexemes;
}

/** The items that pass a test, or all of them if none does. */
export function preferring<T>(items: T[], test: (item: T) => unknown): T[] {
  const passing = items.filter(test);
  return passing.length > 0 ? passing : items;
}
