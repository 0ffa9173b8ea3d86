// How a definition is written for the sense encoder, in its training and in use.

import { type Inventory, lemmasAround, type Synset } from '../inventory/inventory.js';
import type { Pos, Usage } from '../text/analyser.js';

/** What a cosine of 1 scores. */
export const SENSE_VECTOR_LENGTH = 20;

/** The gloss that the encoder has learned to take for any sense that is not listed. */
export const OTHER_SENSE = '?';

// Each is a single token.
const POS_MARKS: Record<Pos, string> = { NOUN: ' n', VERB: ' v', ADJ: ' a', ADV: ' r' };

const MAX_GLOSS_CHARS = 200;
const MOST_SYNONYMS = 3;

export interface Definition {
  lemma: string;
  pos?: Pos;
  gloss: string;
}

/** A linked sense is defined in English, which the encoder reads best. */
export function definitionOf(
  lemma: string,
  own: Synset,
  inventory: Inventory,
  wordNet: Inventory,
): Definition {
  const english = own.wordnetId ? wordNet.synset(own.wordnetId) : undefined;
  const synset = english ?? own;
  const { synonyms, hypernyms } = lemmasAround(lemma, [synset], english ? wordNet : inventory);
  const gloss = shortened(synset.gloss, MAX_GLOSS_CHARS);
  const names = [...synonyms.slice(0, MOST_SYNONYMS), ...(gloss ? [] : hypernyms.slice(0, 1))];
  return {
    lemma,
    pos: own.isPosUnknown ? undefined : own.pos,
    gloss: [names.join(', '), gloss].filter(Boolean).join('; '),
  };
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
