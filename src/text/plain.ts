import type {
  Analyser,
  BaseForm,
  Form,
  IsLemma,
  Pos,
  Range,
  Segmenter,
  Token,
  Usage,
} from './analyser.js';
import { joinUsage } from './context.js';
import { splitSentences } from './sentences.js';
import { fold, isCapitalised, opensSentence, splitTokens } from './tokens.js';

export function plainSegmenter(
  abbreviations = '',
  foldWord: (word: string) => string = fold,
  tokenPattern?: RegExp,
): Segmenter {
  const known = new Set(abbreviations.split(/\s+/));
  return {
    sentences: (text) => splitSentences(text, known),
    tokens: (text, range) => splitTokens(text, range, foldWord, tokenPattern),
  };
}

/** Any language that is written with spaces. It knows no grammar: each form is its own lemma. */
export class PlainAnalyser implements Analyser {
  private readonly functionWords: ReadonlySet<string>;

  constructor(
    private readonly segmenter: Segmenter,
    functionWords = '',
  ) {
    this.functionWords = new Set(functionWords.split(/\s+/));
  }

  sentences(text: string): Iterable<Range> {
    return this.segmenter.sentences(text);
  }

  tokens(text: string, range?: Range): Token[] {
    return this.segmenter.tokens(text, range);
  }

  isFunctionWord(key: string): boolean {
    return this.functionWords.has(key);
  }

  isAlwaysFunctionWord(key: string): boolean {
    return this.isFunctionWord(key);
  }

  baseForms(_key: string): BaseForm[] {
    return [];
  }

  lemma(key: string, _isLemma: IsLemma): string {
    return key;
  }

  forms(lemma: string, _pos: Pos): Form[] {
    return [{ text: lemma, inflection: 'base' }];
  }

  substitute({ text, start, end }: Usage, word: string): Usage {
    const needsCapital = opensSentence(text, start) && isCapitalised(text.slice(start, end));
    const written = needsCapital ? word.replace(/^./u, (first) => first.toUpperCase()) : word;
    return joinUsage(text.slice(0, start), written, text.slice(end));
  }
}
