import type { Analyser, Segmenter, Usage } from './analyser.js';
import { joinUsage } from './context.js';
import { splitSentences } from './sentences.js';
import { fold, isCapitalised, opensSentence, splitTokens, wordSet } from './tokens.js';

export function plainSegmenter(
  abbreviations = '',
  foldWord: (word: string) => string = fold,
  tokenPattern?: RegExp,
): Segmenter {
  const known = abbreviations ? wordSet(abbreviations) : undefined;
  return {
    sentences: (text) => splitSentences(text, known),
    tokens: (text, range) => splitTokens(text, range, foldWord, tokenPattern),
  };
}

/** It knows no grammar: each form is its own lemma. Other analysers replace what they know better. */
export function plainAnalyser(
  segmenter: Segmenter,
  isFunctionWord: (key: string) => boolean = () => false,
): Analyser {
  return {
    ...segmenter,
    isFunctionWord,
    isAlwaysFunctionWord: isFunctionWord,
    baseForms: () => [],
    lemma: (key) => key,
    forms: (lemma) => [{ text: lemma, inflection: 'base' }],
    substitute: replaceWord,
  };
}

/** A word that opens a sentence passes its capital on. */
export function replaceWord({ text, start, end }: Usage, word: string): Usage {
  const needsCapital = opensSentence(text, start) && isCapitalised(text.slice(start, end));
  const written = needsCapital ? word.replace(/^./u, (first) => first.toUpperCase()) : word;
  return joinUsage(text.slice(0, start), written, text.slice(end));
}
