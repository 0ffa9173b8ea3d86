import type { Pos, Range, Token, Usage } from '../analyser.js';
import type { Language } from '../languages.js';
import { PlainAnalyser } from '../plain.js';
import { splitSentences } from '../sentences.js';
import { JapaneseDictionary, type Morpheme } from './dictionary.js';
import { substitute } from './substitution.js';

// Besides the classes below. Each is a noun or a verb by its grammar, but says little alone.
const LIGHT_WORDS = new Set(
  `する ある いる なる できる いう おる くる いく しまう れる られる せる させる ない こと もの ため
  とき ところ よう ほう わけ はず の ん さ たち 的 ら さん`.split(/\s+/),
);
const FUNCTION_CLASSES = new Set(['助詞', '助動詞', '接続詞', '連体詞', 'フィラー', '代名詞']);

const POS_OF_CLASS: Record<string, Pos[]> = {
  サ変接続: ['NOUN', 'VERB'],
  形容動詞語幹: ['NOUN', 'ADJ'],
  副詞可能: ['NOUN', 'ADV'],
  固有名詞: [],
  数: [],
  名詞: ['NOUN'],
  動詞: ['VERB'],
  形容詞: ['ADJ'],
  副詞: ['ADV'],
};

const QUOTATION_END = /[」』)）]$/;
const QUOTATION_GOES_ON = /^(?:と|って|など|[をがはの])/;
const MAX_JOINED_CHARS = 2000;

/**
 * A token's key is its dictionary form, as its context shows it. So a lemma alone finds all its
 * forms, and 行った is told apart as 行く or 行う.
 */
class Japanese extends PlainAnalyser {
  constructor(private readonly dictionary: JapaneseDictionary) {
    super({ sentences, tokens: (text, range) => tokens(dictionary, text, range) });
  }

  override isFunctionWord(key: string): boolean {
    if (LIGHT_WORDS.has(key)) return true;
    const [first, ...others] = this.dictionary.parse(key);
    if (!first || others.length > 0) return false;
    const isLoneKana = /^\p{sc=Hiragana}$/u.test(key);
    return isLoneKana || FUNCTION_CLASSES.has(first.tag) || FUNCTION_CLASSES.has(first.subtag);
  }

  partsOfSpeech(lemma: string): Pos[] {
    const head = this.dictionary.parse(lemma).at(-1);
    return [...((head && (POS_OF_CLASS[head.subtag] ?? POS_OF_CLASS[head.tag])) ?? [])];
  }

  override substitute(usage: Usage, word: string, lemma = word): Usage {
    return substitute(usage, lemma, this.dictionary);
  }
}

/** 「行こう。」と言った。 is one sentence. */
function* sentences(text: string): Generator<Range> {
  let last: Range | undefined;
  for (const range of splitSentences(text, new Set())) {
    if (last && goesOn(text, last, range)) last.end = range.end;
    else {
      if (last) yield last;
      last = range;
    }
  }
  if (last) yield last;
}

function goesOn(text: string, last: Range, next: Range): boolean {
  return (
    last.end === next.start &&
    next.end - last.start <= MAX_JOINED_CHARS &&
    QUOTATION_END.test(text.slice(last.end - 1, last.end)) &&
    QUOTATION_GOES_ON.test(text.slice(next.start, next.start + 2))
  );
}

function tokens(dictionary: JapaneseDictionary, text: string, range?: Range): Token[] {
  const start = range?.start ?? 0;
  const morphemes = dictionary.parse(text.slice(start, range?.end));
  return morphemes.map((morpheme, i) => ({
    start: start + morpheme.start,
    end: start + morpheme.end,
    key: i === morphemes.length - 1 ? keyAtEnd(morpheme) : morpheme.base,
    isWord: /[\p{L}\p{N}]/u.test(morpheme.surface),
  }));
}

/** With nothing after it, a stem is a word of its own: the noun 考え, or the adverb 深く. */
function keyAtEnd({ form, surface, base }: Morpheme): string {
  return /^(?:連用形|未然形|連用テ接続|ガル接続)$/.test(form) ? surface : base;
}

/** Unlike other languages', its segmenter needs the dictionary. */
export async function loadJapanese(): Promise<Language> {
  const analyser = new Japanese(await JapaneseDictionary.load());
  return { segmenter: analyser, loadAnalyser: async () => analyser };
}
