import type { Analyser, Pos, Range, Segmenter, Token } from '../analyser.js';
import type { Language } from '../languages.js';
import { plainAnalyser } from '../plain.js';
import { splitSentences } from '../sentences.js';
import { wordSet } from '../tokens.js';
import { type Morpheme, parse } from './dictionary.js';
import { type Ipadic, loadIpadic } from './ipadic.js';
import { substitute } from './substitution.js';

// Besides the classes below. Each is a noun or a verb by its grammar, but says little alone.
const LIGHT_WORDS = wordSet(
  `する ある いる なる できる いう おる くる いく しまう れる られる せる させる ない こと もの ため
  とき ところ よう ほう わけ はず の ん さ たち 的 ら さん`,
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

// The tables are large, so they are read once.
let loading: Promise<Ipadic> | undefined;

/** Unlike other languages', its segmenter needs the dictionary. */
export async function loadJapanese(): Promise<Language> {
  loading ??= loadIpadic();
  const ipadic = await loading;
  const segmenter: Segmenter = { sentences, tokens: (text, range) => tokens(ipadic, text, range) };
  const analyser: Analyser = {
    ...plainAnalyser(segmenter, (key) => isFunctionWord(key, ipadic)),
    partsOfSpeech(lemma) {
      const head = parse(lemma, ipadic).at(-1);
      return [...((head && (POS_OF_CLASS[head.subtag] ?? POS_OF_CLASS[head.tag])) ?? [])];
    },
    substitute: (usage, word, lemma = word) => substitute(usage, lemma, ipadic),
  };
  return { segmenter, loadAnalyser: async () => analyser };
}

function isFunctionWord(key: string, ipadic: Ipadic): boolean {
  if (LIGHT_WORDS.has(key)) return true;
  const [first, ...others] = parse(key, ipadic);
  if (!first || others.length > 0) return false;
  const isLoneKana = /^\p{sc=Hiragana}$/u.test(key);
  return isLoneKana || FUNCTION_CLASSES.has(first.tag) || FUNCTION_CLASSES.has(first.subtag);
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

/**
 * A token's key is its dictionary form, as its context shows it. So a lemma alone finds all its
 * forms, and 行った is told apart as 行く or 行う.
 */
function tokens(ipadic: Ipadic, text: string, range?: Range): Token[] {
  const start = range?.start ?? 0;
  const morphemes = parse(text.slice(start, range?.end), ipadic);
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
