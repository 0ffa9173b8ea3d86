import { z } from 'zod';
import type { TaggedChunk } from '../tag/chunk.js';

export const summarySchema = z.object({ documents: z.int(), spans: z.int(), rejected: z.int() });
/** Counts the whole output, with what an earlier, broken run wrote of it. */
export type TagSummary = z.output<typeof summarySchema>;

export function emptySummary(): TagSummary {
  return { documents: 0, spans: 0, rejected: 0 };
}

export function addTo(summary: TagSummary, { documents, spans, rejects }: TaggedChunk): void {
  summary.documents += documents;
  summary.spans += spans;
  summary.rejected += rejects.length;
}
