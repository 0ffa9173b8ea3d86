import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { PolysemeError } from '../base/errors.js';
import { readText } from '../base/files.js';
import { validateJson } from '../base/validate.js';
import type { Watch } from '../base/watch.js';
import { z } from '../base/zod.js';
import type { Tensors } from '../engine/tensors.js';
import { subwordTokenizer } from '../tokenizers/subwords.js';
import { TOKENIZER_SETTINGS, wordPieceDefinition } from '../tokenizers/vocab-file.js';
import { readSafetensors } from '../weights/safetensors.js';
import { readTorchFile } from '../weights/torch-file.js';
import type { Transformer, TransformerConfig } from './transformer.js';

const CONFIG_FILE = 'config.json';
// In order of preference.
const TOKENIZER_FILES = ['tokenizer.json', 'vocab.txt'];
const WEIGHT_FILES = ['model.safetensors', 'pytorch_model.bin'];

const size = z.int32().positive();
/** By model type: whether its positions count on from the padding token's id, and not from 0. */
const POSITIONS_FOLLOW_PADDING: Record<string, boolean> = {
  bert: false,
  distilbert: false,
  roberta: true,
  'xlm-roberta': true,
  mpnet: true,
};
const MODEL_TYPES = Object.keys(POSITIONS_FOLLOW_PADDING);

const configSchema = z.preprocess(
  (value) => {
    const config = Object(value);
    const { dim, n_layers, n_heads, hidden_dim, activation } = config; // DistilBERT's names
    return {
      hidden_size: dim,
      num_hidden_layers: n_layers,
      num_attention_heads: n_heads,
      intermediate_size: hidden_dim,
      hidden_act: activation,
      ...config,
    };
  },
  z.object({
    model_type: z
      .enum(MODEL_TYPES, `this version reads ${MODEL_TYPES.join(', ')} checkpoints`)
      .default('bert'),
    hidden_act: z.literal('gelu').optional(),
    position_embedding_type: z.literal('absolute').optional(),
    vocab_size: size,
    hidden_size: size,
    num_hidden_layers: size,
    num_attention_heads: size,
    intermediate_size: size,
    max_position_embeddings: size,
    pad_token_id: z.int32().nonnegative().nullish(),
    relative_attention_num_buckets: size.default(32),
    layer_norm_eps: z.number().positive().default(1e-12),
  }),
);

// Each family's tensor names, rewritten to those of BERT.
const RENAMINGS: [RegExp, string][] = [
  [/^(?:bert|distilbert|roberta|mpnet)\./, ''],
  [/\.gamma$/, '.weight'],
  [/\.beta$/, '.bias'],
  [/^transformer\./, 'encoder.'],
  [/\.(?:attn\.q|q_lin)\./, '.self.query.'],
  [/\.(?:attn\.k|k_lin)\./, '.self.key.'],
  [/\.(?:attn\.v|v_lin)\./, '.self.value.'],
  [/\.(?:attn\.o|out_lin)\./, '.output.dense.'],
  [/\.(?:attention\.LayerNorm|sa_layer_norm)\./, '.attention.output.LayerNorm.'],
  [/\.ffn\.lin1\./, '.intermediate.dense.'],
  [/\.ffn\.lin2\./, '.output.dense.'],
  [/\.output_layer_norm\./, '.output.LayerNorm.'],
];
const ENCODER_TENSOR = /^(?:embeddings|encoder)\..*\.(?:weight|bias|scales)$/;

/** Opens a Hugging Face checkpoint: a folder if there is one of that name, else a hub repository. */
export async function loadEncoder(nameOrFolder: string, watch: Watch = {}): Promise<Transformer> {
  const folder = existsSync(nameOrFolder) ? nameOrFolder : await download(nameOrFolder, watch);
  const given = await readConfig(folder);
  const weights = firstPresent(folder, WEIGHT_FILES);
  const readWeights = weights.endsWith('.bin') ? readTorchFile : readSafetensors;
  const tensors = withBertNames(await readWeights(weights, watch.signal));
  const vocabulary = firstPresent(folder, TOKENIZER_FILES);
  const readDefinition = vocabulary.endsWith('.txt') ? wordPieceDefinition : readText;
  const tokenizer = await subwordTokenizer(await readDefinition(vocabulary), vocabulary);
  const config: TransformerConfig = {
    kind: 'transformer',
    vocabularySize: given.vocab_size,
    hidden: given.hidden_size,
    layers: given.num_hidden_layers,
    heads: given.num_attention_heads,
    intermediate: given.intermediate_size,
    positions: given.max_position_embeddings,
    firstPosition: POSITIONS_FOLLOW_PADDING[given.model_type] ? (given.pad_token_id ?? 1) + 1 : 0,
    tokenTypes: tensors['embeddings.token_type_embeddings.weight']?.shape[0] ?? 0,
    distanceBuckets: given.model_type === 'mpnet' ? given.relative_attention_num_buckets : 0,
    epsilon: given.layer_norm_eps,
    separatorId: tokenizer.closing[0] ?? 0,
    outputLayers: 1,
    appendSentence: false,
  };
  return { config, tensors, tokenizer };
}

/** A model of another kind is refused before its weights are fetched. */
async function download(name: string, watch: Watch): Promise<string> {
  const { fetchRepository } = await import('../weights/hub.js');
  await readConfig(await fetchRepository(name, [[CONFIG_FILE]], watch));
  return fetchRepository(name, [[CONFIG_FILE], TOKENIZER_FILES, WEIGHT_FILES], watch, [
    TOKENIZER_SETTINGS,
  ]);
}

async function readConfig(folder: string): Promise<z.output<typeof configSchema>> {
  const path = join(folder, CONFIG_FILE);
  return validateJson(configSchema, await readText(path), path, 'BAD_MODEL');
}

function firstPresent(folder: string, names: string[]): string {
  const path = names.map((name) => join(folder, name)).find((choice) => existsSync(choice));
  if (path) return path;
  throw new PolysemeError(
    'BAD_MODEL',
    `${folder}: found neither ${names.join(' nor ')}. Give a checkpoint that has one, as save_pretrained writes it.`,
  );
}

function withBertNames(tensors: Tensors): Tensors {
  const renamed = Object.entries(tensors).map(([name, tensor]) => {
    const bertName = RENAMINGS.reduce((text, [from, to]) => text.replace(from, to), name);
    return [bertName, tensor] as const;
  });
  return Object.fromEntries(renamed.filter(([name]) => ENCODER_TENSOR.test(name)));
}
