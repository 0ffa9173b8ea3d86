// BERT and its kin. native/encoders/transformer.h explains the settings; the tensors have BERT's names.

import { readText } from '../base/files.js';
import { z } from '../base/zod.js';
import { filledTensor } from '../engine/tensors.js';
import { isCapitalAt } from '../text/tokens.js';
import { subwordTokenizer } from '../tokenizers/subwords.js';
import type { EncoderFamily, EncoderOf } from './encoder.js';

const count = z.int32().nonnegative();

const schema = z.object({
  kind: z.literal('transformer'),
  vocabularySize: count,
  hidden: count,
  layers: count,
  heads: count,
  intermediate: count,
  positions: count,
  firstPosition: count,
  tokenTypes: count,
  distanceBuckets: count,
  epsilon: z.number().positive(),
  separatorId: count,
  outputLayers: count,
  outputStep: count.optional(),
  appendSentence: z.boolean(),
  marksCapitals: z.boolean().optional(),
});

export type TransformerConfig = z.output<typeof schema>;
export type Transformer = EncoderOf<TransformerConfig>;

const CAPITALS = 'embeddings.capitals.weight';

export const transformer = {
  schema,
  maxTokens: ({ positions, firstPosition }) => positions - firstPosition,
  outputs({ outputLayers, appendSentence, hidden }) {
    const parts = outputLayers + Number(appendSentence);
    return { parts, width: parts * hidden };
  },
  readTokenizer: async (path) => subwordTokenizer(await readText(path), path),
  idsOf: ({ marksCapitals, vocabularySize }, text, { ids, starts }) =>
    marksCapitals
      ? ids.map((id, i) => (isCapitalAt(text, starts[i]!) ? id + vocabularySize : id))
      : ids,
} satisfies EncoderFamily<TransformerConfig>;

export function withConfig(encoder: Transformer, changes: Partial<TransformerConfig>): Transformer {
  return { ...encoder, config: { ...encoder.config, ...changes } };
}

/** Adds an embedding that tells even an uncased encoder which tokens have a capital. */
export function markingCapitals(encoder: Transformer): Transformer {
  const tensors = { ...encoder.tensors, [CAPITALS]: filledTensor([encoder.config.hidden]) };
  return withConfig({ ...encoder, tensors }, { marksCapitals: true });
}

/** One layer always stays. */
export function withoutTopLayers(encoder: Transformer, dropped: number): Transformer {
  const layers = Math.max(1, encoder.config.layers - dropped);
  const kept = Object.entries(encoder.tensors).filter(([name]) => layerOf(name) < layers);
  return withConfig({ ...encoder, tensors: Object.fromEntries(kept) }, { layers });
}

/** The names of the tensors that learn when so many top layers do, and perhaps the embeddings. */
export function trainableTensors(
  { config, tensors }: Transformer,
  layers = config.layers,
  embeddings = false,
): string[] {
  const lowest = Math.max(0, config.layers - layers);
  const learns = (name: string): boolean =>
    name.startsWith('embeddings.')
      ? embeddings || (name === CAPITALS && lowest === 0)
      : layerOf(name) >= lowest;
  return Object.keys(tensors).filter((name) => learns(name) && !name.endsWith('.scales'));
}

/** -1 for a tensor that belongs to no layer. */
function layerOf(tensorName: string): number {
  return Number(/^encoder\.layer\.(\d+)\./.exec(tensorName)?.[1] ?? -1);
}
