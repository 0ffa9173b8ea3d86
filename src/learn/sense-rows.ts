// Rows of a head over the sense encoder, for senses of which there may be no example at all.

import { addScaled, normaliseParts } from '../base/vectors.js';
import { inStage, type Watch } from '../base/watch.js';
import { type Definition, SENSE_VECTOR_LENGTH } from './definition.js';
import type { BorrowedRow, SenseSpace } from './sense-space.js';

/** All that says what a sense is. */
export interface SenseDescription {
  definitions: Definition[];
  /** The synsets of WordNet 3.0 that it means. */
  wordnetIds: string[];
}

export interface SenseRow extends BorrowedRow {
  /** If the English model had a part in the row: what the definitions alone would give. */
  unborrowed?: Float32Array;
}

// The English model's part in a linked sense's score.
const BORROWED_SHARE = 0.55;

export async function senseRows(
  senses: readonly SenseDescription[],
  space: SenseSpace,
  watch: Watch,
): Promise<SenseRow[]> {
  const defined = await space.ofDefinitions(
    senses.flatMap(({ definitions }) => definitions),
    inStage(watch, 'Encoding senses'),
  );
  const borrowed = await space.ofSynsets(senses.flatMap(({ wordnetIds }) => wordnetIds));
  let [nextDefined, nextBorrowed] = [0, 0];
  return senses.map(({ definitions, wordnetIds }) => {
    const direction = new Float32Array(space.encoder.config.hidden);
    for (const _ of definitions) addScaled(direction, defined[nextDefined++]!, 1);
    const own = normaliseParts(direction, 1).map((value) => SENSE_VECTOR_LENGTH * value);
    if (wordnetIds.length === 0) return { vector: own, bias: 0 };

    const share = definitions.length > 0 ? BORROWED_SHARE : 1;
    const row = { vector: own.map((value) => (1 - share) * value), bias: 0 };
    for (const _ of wordnetIds) {
      const { vector, bias } = borrowed[nextBorrowed++]!;
      addScaled(row.vector, vector, share / wordnetIds.length);
      row.bias += (bias * share) / wordnetIds.length;
    }
    return { ...row, unborrowed: own };
  });
}

/**
 * Borrowed rows score lower than definitions do. So that a word's linked senses can compete with its
 * others, they are moved, in place, to where their definitions are on average.
 */
export function levelBorrowed(ofWord: readonly SenseRow[]): void {
  const linked = ofWord.filter(({ unborrowed }) => unborrowed);
  const shift = { vector: new Float32Array(linked[0]?.vector.length ?? 0), bias: 0 };
  for (const { vector, bias, unborrowed } of linked) {
    addScaled(shift.vector, unborrowed!, 1 / linked.length);
    addScaled(shift.vector, vector, -1 / linked.length);
    shift.bias -= bias / linked.length;
  }
  for (const row of linked) {
    addScaled(row.vector, shift.vector, 1);
    row.bias += shift.bias;
  }
}
