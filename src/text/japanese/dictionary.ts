import { Recent } from '../../base/recent.js';
import type { Range } from '../analyser.js';
import { fold } from '../tokens.js';
import type { Grammar, Ipadic } from './ipadic.js';
import { Lattice } from './lattice.js';

/** A token as IPADIC describes it. */
export interface Morpheme extends Range, Grammar {
  /** As written, but for case and width. */
  surface: string;
  /** The dictionary form of a word that conjugates; else the surface. */
  base: string;
}

// Guessing at a run of one script takes time that grows with its square.
const PIECE = /[^、。]{0,199}[、。]|[^、。]{1,199} |[^、。]{1,200}/g;

/** White space belongs to no morpheme. */
export function parse(text: string, ipadic: Ipadic): Morpheme[] {
  const { tidied, origins } = tidy(text);
  const morphemes: Morpheme[] = [];
  let offset = 0;
  for (const piece of tidied.match(PIECE) ?? []) {
    const pieceStart = offset;
    for (const word of new Lattice(ipadic, piece).cheapestPath()) {
      const first = offset;
      offset = pieceStart + word.end;
      const [start, end] = [origins[first]!, origins[offset]!];
      // One character may stand for several, as ㈱ does. It goes to the last of them.
      if (start === end || tidied[first] === ' ') continue;
      const written = text.slice(start, end);
      const surface = ORDINARY.test(written) ? written : fold(written).replace(INVISIBLE, '');
      const { tag, subtag, conjugation, form, base = surface } = word.grammar;
      morphemes.push({ start, end, surface, base, tag, subtag, conjugation, form });
    }
  }
  return morphemes;
}

const ORDINARY_LETTERS = 'ぁ-ゖァ-ー一-鿿々、。「」';
const ORDINARY = new RegExp(`^[${ORDINARY_LETTERS}]*$`);
const UNUSUAL_LETTER = new RegExp(
  String.raw`\s|.[\p{M}\p{Cf}ﾞﾟ]{1,8}|[^${ORDINARY_LETTERS}]`,
  'gsu',
);
const INVISIBLE = /[\p{Variation_Selector}\p{Cf}]/gu;
const ASCII_PUNCTUATION = /[!-/:-@[-`{-~]/g;
const FULL_WIDTH_SHIFT = 0xfee0;
const spellings = new Recent<string>(1000);

/**
 * Spells a text as the dictionary does, so that width and composition change no analysis.
 * `origins` maps the new offsets to the old.
 */
function tidy(text: string): { tidied: string; origins: number[] } {
  const origins: number[] = [];
  let done = 0;
  const tidied = text.replace(UNUSUAL_LETTER, (letter, index: number) => {
    const spelling = spellings.remember(letter, tidyLetter);
    while (done < index) origins.push(done++);
    for (let i = 0; i < spelling.length; i++) origins.push(index);
    done += letter.length;
    return spelling;
  });
  while (done <= text.length) origins.push(done++);
  return { tidied, origins };
}

function tidyLetter(letter: string): string {
  if (/^[\s\p{Cc}\p{Cf}]/u.test(letter)) return ' ';
  const plain = letter.replace(INVISIBLE, '').normalize('NFKC');
  // The dictionary knows no surrogates. Any rare kanji or symbol is analysed as they would be.
  if (/[\ud800-\udfff]/.test(plain)) return /\p{sc=Han}/u.test(plain) ? '龥' : '〓';
  if (plain.length > 1 && !/^\p{L}+$/u.test(plain)) return '〓';
  return plain.replace(ASCII_PUNCTUATION, (mark) =>
    String.fromCharCode(mark.charCodeAt(0) + FULL_WIDTH_SHIFT),
  );
}
