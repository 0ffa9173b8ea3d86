import { readFile } from 'node:fs/promises';
import { getOrCreate } from '../../base/collections.js';
import { lexiconPath } from '../../base/paths.js';
import {
  type BaseForm,
  type Form,
  type IsLemma,
  PARTS_OF_SPEECH,
  type Pos,
  type Segmenter,
  type Usage,
} from '../analyser.js';
import { joinUsage, wordOf } from '../context.js';
import { PlainAnalyser, plainSegmenter } from '../plain.js';
import { englishForms, type IrregularForms } from './forms.js';

const ABBREVIATIONS = `mr mrs ms dr prof st mt jr sr gen col lt sgt capt rev hon gov sen rep vs cf
  approx ca fig vol pp jan feb aug sept oct nov dec`;

const FUNCTION_WORDS = `a an the this that these those some any each every no all both either neither
  i me my we us our you your he him his she her it its they them their who whom whose which what
  am is are was were be been being has have had having do does did will would shall should can could
  may might must and or but nor so yet if than then as because while when where how why not also
  of in on at by for with from to into onto over under about after before between through during
  without within against among up down out off there here such one very more most other`;

// WordNet knows these only as abbreviations and the like: inch, helium, Oregon.
const ALWAYS_FUNCTION_WORDS = new Set('a an as at he his i in it its me or us who'.split(' '));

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

export class English extends PlainAnalyser {
  private readonly basesOfIrregular = new Map<string, Required<BaseForm>[]>();

  constructor(private readonly irregular: IrregularForms) {
    super(segmenter, FUNCTION_WORDS);
    for (const pos of PARTS_OF_SPEECH) {
      for (const [lemma, forms] of irregular[pos]) {
        for (const form of forms)
          getOrCreate(this.basesOfIrregular, form, () => []).push({ lemma, pos });
      }
    }
  }

  override isAlwaysFunctionWord(key: string): boolean {
    return ALWAYS_FUNCTION_WORDS.has(key);
  }

  override lemma(key: string, isLemma: IsLemma): string {
    if (this.isFunctionWord(key) || PARTS_OF_SPEECH.some((pos) => isLemma(key, pos))) return key;
    const base =
      this.basesOfIrregular.get(key)?.[0] ??
      this.baseForms(key).find(({ lemma, pos }) => isLemma(lemma, pos));
    return base?.lemma ?? key;
  }

  override baseForms(key: string): Required<BaseForm>[] {
    const bases = [...(this.basesOfIrregular.get(key) ?? [])];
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

  override forms(lemma: string, pos: Pos): Form[] {
    return englishForms(lemma, pos, this.irregular);
  }

  override substitute(usage: Usage, word: string): Usage {
    const placed = super.substitute(usage, word);
    const article = VOWEL_SOUND.test(word) ? '$1n$2' : '$1$2';
    const before = placed.text.slice(0, placed.start).replace(ARTICLE_AT_END, article);
    return joinUsage(before, wordOf(placed), placed.text.slice(placed.end));
  }
}

export async function loadAnalyser(): Promise<English> {
  const lists: Record<Pos, [string, string[]][]> = JSON.parse(
    await readFile(lexiconPath('english-irregular.json'), 'utf8'),
  );
  const byPos = PARTS_OF_SPEECH.map((pos) => [pos, new Map(lists[pos])]);
  return new English(Object.fromEntries(byPos));
}
