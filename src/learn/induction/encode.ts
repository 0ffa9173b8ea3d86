import { pace, turnIsSpent } from '../../base/pacing.js';
import { dot, normaliseParts } from '../../base/vectors.js';
import type { Inventory } from '../../inventory/inventory.js';
import { withSupplement } from '../../inventory/supplement.js';
import type { TargetWord } from '../../inventory/targets.js';
import { WordNet } from '../../inventory/wordnet.js';
import { NAME_GLOSS } from '../../lexicon/lexicon.js';
import type { Usage } from '../../text/analyser.js';
import { otherSense } from '../bootstrap/background.js';
import { defineRows } from '../bootstrap/defined-rows.js';
import { vectorsOf } from '../features.js';
import type { Run } from '../run.js';
import { SENSE_ENCODER } from '../sense-encoder.js';
import type { BorrowedRow } from '../sense-space.js';
import type { EncodedUses } from './groups.js';

export type InductionRun = Pick<
  Run,
  'inventory' | 'analyser' | 'encoders' | 'inference' | 'seed' | 'watch'
>;

/** What scores a word's senses, and what scores the uses that have none of them. */
export interface WordRows {
  senses: BorrowedRow[];
  none: BorrowedRow[];
}

const SENTENCE_SHARE = 0.45;

/** The senses that a group may be named by. */
export async function dictionaryOf(inventory: Inventory): Promise<Inventory> {
  return inventory instanceof WordNet ? withSupplement(inventory) : inventory;
}

export async function rowsOf(words: readonly TargetWord[], run: InductionRun): Promise<WordRows[]> {
  const withNone = words.map((word) => ({
    ...word,
    senses: [otherSense(word), otherSense(word, NAME_GLOSS), ...word.senses],
  }));
  const rows = await defineRows(withNone, run);
  return words.map(({ senses }) => ({
    none: rows.splice(0, 2),
    senses: rows.splice(0, senses.length),
  }));
}

export async function encodeUses(
  uses: readonly Usage[],
  { senses, none }: WordRows,
  { encoders, watch }: InductionRun,
): Promise<EncodedUses> {
  const features = await encoders.features(SENSE_ENCODER);
  const usages = uses.map(({ text, start, end }) => ({ text, start, end }));
  const values = await features.read(await features.rowsOf(usages, watch));
  const half = features.width / 2;
  const encoded: EncodedUses = { vectors: [], leads: [] };
  for (const both of vectorsOf(values, uses)) {
    const vector = normaliseParts(both, 2)
      .subarray(0, half)
      .map((value, i) => (1 - SENTENCE_SHARE) * value + SENTENCE_SHARE * both[half + i]!);
    const scoreOf = (row: BorrowedRow): number => dot(vector, row.vector) + row.bias;
    const floor = Math.max(...none.map(scoreOf));
    encoded.leads.push(Float32Array.from(senses, (row) => scoreOf(row) - floor));
    encoded.vectors.push(normaliseParts(vector, 1));
    if (turnIsSpent()) await pace(watch.signal);
  }
  return encoded;
}
