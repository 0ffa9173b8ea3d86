import type { Random } from '../base/random.js';
import { z } from '../base/zod.js';
import { type MemoryTensor, randomTensor } from '../engine/tensors.js';
import { WholeWords } from '../tokenizers/whole-words.js';
import type { EncoderFamily } from './encoder.js';

const count = z.int32().nonnegative();

const schema = z.object({
  kind: z.literal('bilstm'),
  vocabularySize: count,
  width: count,
  cells: count,
  layers: count,
});
export type BilstmConfig = z.output<typeof schema>;

const MAX_STEPS = 1024;

/** LSTM layers over a table of word vectors, which is the tensor `vectors`. */
export const bilstm = {
  schema,
  maxTokens: () => MAX_STEPS,
  outputs: ({ cells }) => ({ parts: 1, width: 2 * cells }),
  readTokenizer: (path, language) => WholeWords.read(path, language),
} satisfies EncoderFamily<BilstmConfig>;

/** The LSTM layers before training. native/ops/bidirectional_lstm.h explains the tensors. */
export async function untrainedLstm(
  { width, cells, layers }: BilstmConfig,
  random: Random,
): Promise<Record<string, MemoryTensor>> {
  const uniform = (shape: number[]): Promise<MemoryTensor> =>
    randomTensor(shape, shape.at(-1)!, random);
  // The forget gates start open, so that the first steps of training already see the context.
  const isForgetGate = (i: number): boolean => Math.floor(i / cells) % 4 === 1;
  const bias = Float32Array.from({ length: 8 * cells }, (_, i) => Number(isForgetGate(i)));

  const tensors: Record<string, MemoryTensor> = {};
  for (let layer = 0; layer < layers; layer++) {
    const inputs = layer === 0 ? width : 2 * cells;
    tensors[`lstm.${layer}.input.weight`] = await uniform([8 * cells, inputs]);
    tensors[`lstm.${layer}.input.bias`] = { shape: [8 * cells], values: bias };
    tensors[`lstm.${layer}.recurrent.weight`] = await uniform([2, 4 * cells, cells]);
  }
  return tensors;
}
