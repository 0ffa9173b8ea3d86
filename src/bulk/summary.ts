import { z } from '../base/zod.js';

export const summarySchema = z.object({ documents: z.int(), spans: z.int(), rejected: z.int() });
/** Counts the whole output, with what an earlier, broken run wrote of it. */
export type TagSummary = z.output<typeof summarySchema>;
