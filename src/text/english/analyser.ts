import { readFile } from 'node:fs/promises';
import { getOrCreate } from '../../base/collections.js';
import { lexiconPath } from '../../base/paths.js';
import {
  type Analyser,
  type BaseForm,
  PARTS_OF_SPEECH,
  type Pos,
  type Segmenter,
  type Usage,
} from '../analyser.js';
import { rewriteBefore } from '../context.js';
import { plainAnalyser, plainSegmenter, replaceWord } from '../plain.js';
import { wordSet } from '../tokens.js';
import { englishForms, type IrregularForms } from './forms.js';

const ABBREVIATIONS = `mr mrs ms dr prof st mt jr sr gen col lt sgt capt rev hon gov sen rep vs cf
  approx ca fig vol pp jan feb aug sept oct nov dec`;

const FUNCTION_WORDS =
  wordSet(`a an the this that these those some any each every no all both either neither
  i me my we us our you your he him his she her it its they them their who whom whose which what
  am is are was were be been being has have had having do does did will would shall should can could
  may might must and or but nor so yet if than then as because while when where how why not also
  of in on at by for with from to into onto over under about after before between through during
  without within against among up down out off there here such one very more most other`);

// WordNet knows these only as abbreviations and the like: inch, helium, Oregon.
const ALWAYS_FUNCTION_WORDS = wordSet('a an as at he his i in it its me or us who');

// WordNet's rules for undoing a regular inflection: [suffix, the lemma's own ending].
const DETACHMENTS: Record<Pos, [string, string][]> = {
  NOUN: [
    ['s', ''],
    ['es', ''],
    ['ies', 'y'],
    ['men', 'man'],
  ],
  VERB: [
    ['s', ''],
    ['es', ''],
    ['ies', 'y'],
    ['ed', 'e'],
    ['ed', ''],
    ['ing', 'e'],
    ['ing', ''],
  ],
  ADJ: [
    ['er', 'e'],
    ['er', ''],
    ['est', 'e'],
    ['est', ''],
  ],
  ADV: [],
};

const ARTICLE_AT_END = /\b(a)n?(\s+["'“‘(]?)$/i;
const VOWEL_SOUND = /^(?:[aio]|e(?!u|we)|u(?!ni|s[eu]|ti|r[aei])|h(?:our|onou?r|onest|eir))/i;

export const segmenter: Segmenter = plainSegmenter(ABBREVIATIONS);

export async function loadAnalyser(): Promise<Analyser> {
  const irregular = await readIrregularForms();
  const basesOfIrregular = new Map<string, Required<BaseForm>[]>();
  for (const pos of PARTS_OF_SPEECH) {
    for (const [lemma, forms] of irregular[pos]) {
      for (const form of forms) getOrCreate(basesOfIrregular, form, () => []).push({ lemma, pos });
    }
  }
  return {
    ...plainAnalyser(segmenter, (key) => FUNCTION_WORDS.has(key)),
    isAlwaysFunctionWord: (key) => ALWAYS_FUNCTION_WORDS.has(key),
    baseForms: (key) => [...(basesOfIrregular.get(key) ?? []), ...regularBases(key)],
    lemma(key, isLemma) {
      if (FUNCTION_WORDS.has(key) || PARTS_OF_SPEECH.some((pos) => isLemma(key, pos))) return key;
      const base =
        basesOfIrregular.get(key)?.[0] ??
        regularBases(key).find(({ lemma, pos }) => isLemma(lemma, pos));
      return base?.lemma ?? key;
    },
    forms: (lemma, pos) => englishForms(lemma, pos, irregular),
    substitute,
  };
}

async function readIrregularForms(): Promise<IrregularForms> {
  const lists = JSON.parse(await readFile(lexiconPath('english-irregular.json'), 'utf8'));
  const byPos = PARTS_OF_SPEECH.map((pos) => [pos, new Map(lists[pos])]);
  return Object.fromEntries(byPos);
}

function regularBases(key: string): Required<BaseForm>[] {
  const bases: Required<BaseForm>[] = [];
  for (const pos of PARTS_OF_SPEECH) {
    for (const [suffix, ending] of DETACHMENTS[pos]) {
      if (!key.endsWith(suffix) || key.endsWith('ss')) continue;
      const lemma = key.slice(0, -suffix.length) + ending;
      // `was` is no plural of `wa`, nor `bed` a past of `be`.
      const isTooShort = lemma.length <= 2 && (pos !== 'VERB' || suffix === 'ed');
      if (!isTooShort) bases.push({ lemma, pos });
    }
  }
  return bases;
}

function substitute(usage: Usage, word: string): Usage {
  const article = VOWEL_SOUND.test(word) ? '$1n$2' : '$1$2';
  return rewriteBefore(replaceWord(usage, word), (text) => text.replace(ARTICLE_AT_END, article));
}
