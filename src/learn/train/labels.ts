import { pace } from '../../base/pacing.js';
import { type Document, NO_SENSE, type Span } from '../../corpus/document.js';
import { lemmaTest } from '../../inventory/inventory.js';
import { keyOf, type Pos, posSchema } from '../../text/analyser.js';
import { fold } from '../../text/tokens.js';
import type { Setting } from '../options.js';

/** A span's right senses: its `gold`, or else the `sense` that a model gave it. */
export function labelsOf({ gold, sense }: Span): string[] {
  return gold ?? (typeof sense === 'string' ? [sense] : []);
}

export function isNoSense(label: string): boolean {
  return fold(label) === NO_SENSE;
}

/** One labelled use, without its context. */
export interface Sighting {
  lemma: string;
  surface: string;
  pos?: Pos;
  labels: string[];
}

export async function sightingsIn(
  documents: readonly Document[],
  { analyser, inventory, watch }: Setting,
): Promise<Sighting[]> {
  const isLemma = lemmaTest(inventory);
  const sightings: Sighting[] = [];
  for (const { text, spans } of documents) {
    for (const span of spans ?? []) {
      const labels = labelsOf(span);
      if (labels.length === 0) continue;
      const surface = text.slice(span.start, span.end);
      const lemma =
        span.lemma ||
        /^([^%]+)%\d:/.exec(labels[0]!)?.[1] ||
        analyser.lemma(keyOf(analyser, surface), isLemma);
      const pos = span.pos ? posSchema.safeParse(span.pos).data : undefined;
      sightings.push({ lemma: lemma.replaceAll('_', ' '), surface, pos, labels });
    }
    await pace(watch.signal);
  }
  return sightings;
}
