// How a definition is written for the sense encoder, in its training and in use.

import type { Pos, Usage } from '../text/analyser.js';

/** What a cosine of 1 scores. */
export const SENSE_VECTOR_LENGTH = 20;

/** The gloss that the encoder has learned to take for any sense that is not listed. */
export const OTHER_SENSE = '?';

// Each is a single token.
const POS_MARKS: Record<Pos, string> = { NOUN: ' n', VERB: ' v', ADJ: ' a', ADV: ' r' };

export interface Definition {
  lemma: string;
  pos?: Pos;
  gloss: string;
}

/** A definition's vector is the mean direction of these two: its headword, and the whole line. */
export function usagesOfDefinition({ lemma, pos, gloss }: Definition): [Usage, Usage] {
  const text = `${lemma}${pos ? POS_MARKS[pos] : ''}: ${gloss}`;
  return [
    { text, start: 0, end: lemma.length },
    { text, start: 0, end: text.length },
  ];
}

/** Cuts between words, where the script has spaces. */
export function shortened(gloss: string, maxChars: number): string {
  if (gloss.length <= maxChars) return gloss;
  const space = gloss.lastIndexOf(' ', maxChars);
  return gloss.slice(0, space > maxChars / 2 ? space : maxChars).toWellFormed();
}
