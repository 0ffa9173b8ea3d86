import { z } from '../base/zod.js';
import type { Tokenizer } from './tokenizer.js';

/** The ids that a tokenizer puts around a text. */
export type Marks = Pick<Tokenizer, 'opening' | 'closing'>;

const id = z.int().min(0);
const mark = z.object({ SpecialToken: z.object({ id: z.string() }) });
const templateSchema = z.object({
  type: z.literal('TemplateProcessing'),
  single: z.tuple([mark, z.object({ Sequence: z.object({}) }), mark]),
  special_tokens: z.record(z.string(), z.object({ ids: z.array(id) })),
});
const named = z.tuple([z.string(), id]);
const bertSchema = z.object({ type: z.literal('BertProcessing'), cls: named, sep: named });

/** For BERT's two kinds of post-processor, once `checkTokenizer` has passed them. */
export function marksOf(processor: unknown): Marks | undefined {
  const template = templateSchema.safeParse(processor).data;
  if (template) {
    const idsAt = (place: 0 | 2): number[] =>
      template.special_tokens[template.single[place].SpecialToken.id]!.ids;
    return { opening: idsAt(0), closing: idsAt(2) };
  }
  const bert = bertSchema.safeParse(processor).data;
  return bert && { opening: [bert.cls[1]], closing: [bert.sep[1]] };
}
