// What the reader's script and its route say to each other. The script sees only the types.
import { z } from '../base/zod.js';

/** A tagged span, whose candidates come with no glosses. */
export const glossQuestion = z.object({
  /** As written: one word or phrase, or a split phrase's parts. */
  words: z.array(z.string()).min(1),
  lemma: z.string(),
  senses: z.array(z.string()),
});
export type GlossQuestion = z.output<typeof glossQuestion>;

export interface Glossed {
  id: string;
  lemma: string;
  pos: string;
  gloss: string;
}
