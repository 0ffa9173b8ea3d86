import { shortened } from '../learn/definition.js';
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
      [
        id,
        `${(100 * share).toFixed(1)}%`.padStart(6),
        nearest ? shortened(nearest.gloss || nearest.id, GLOSS_CHARS) : 'new',
      ],
      ['', '', `with: ${tellingWords.slice(0, WORDS_SHOWN).join(', ') || '-'}`],
      ['', '', `as in: ${excerpt(typical[0]!)}`],
    ]),
  ]);
}

function excerpt({ text, start, end }: Usage): string {
  const before =
    start > SIDE_CHARS
      ? `…${text.slice(start - SIDE_CHARS, start).replace(/^\S* /, '')}`
      : text.slice(0, start);
  const after = shortened(text.slice(end), SIDE_CHARS);
  const rest = end + after.length < text.length ? '…' : '';
  return `${before}[${text.slice(start, end)}]${after}${rest}`.toWellFormed();
}
