import { shortened } from '../learn/definition.js';
import type { DictionarySense } from '../learn/induction/portrait.js';
import { around } from '../pages/excerpt.js';
import type { Usage } from '../text/analyser.js';
import type { DiscoveredWord } from './discover.js';

const GLOSS_CHARS = 70;
const SIDE_CHARS = 35;
const WORDS_SHOWN = 6;

/** For a terminal: three lines a group. */
export function discoveryRows(words: readonly DiscoveredWord[]): string[][] {
  return words.flatMap(({ lemma, occurrences, groups }, i) => [
    ...(i > 0 ? [[]] : []),
    [lemma, '', `${occurrences} uses`],
    ...groups.flatMap(({ id, share, nearest, tellingWords, typical }) => [
      [id, `${(100 * share).toFixed(1)}%`.padStart(6), nearest ? glossOf(nearest) : 'new'],
      ['', '', `with: ${tellingWords.slice(0, WORDS_SHOWN).join(', ') || '-'}`],
      ['', '', `as in: ${excerpt(typical[0]!)}`],
    ]),
  ]);
}

function excerpt(usage: Usage): string {
  const [before, word, after] = around(usage, SIDE_CHARS);
  return `${before}[${word}]${after}`;
}

function glossOf({ id, gloss }: DictionarySense): string {
  return gloss.length > GLOSS_CHARS ? `${shortened(gloss, GLOSS_CHARS)}…` : gloss || id;
}
