import { fold } from '../text/tokens.js';

/** The place of the listed sense that a label names: by its id, in any letter case, or its synset. */
export function senseNamed(
  label: string,
  senses: readonly { id: string | null; synset?: string }[],
): number {
  const exact = senses.findIndex(({ id }) => id === label);
  if (exact >= 0) return exact;
  const key = fold(label.trim());
  return senses.findIndex(
    ({ id, synset = '' }) => id !== null && [fold(id), fold(synset)].includes(key),
  );
}
