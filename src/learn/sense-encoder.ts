// The multilingual encoder that was taught to match a word in context with its definition. The package
// holds the layers that learned. The rest is that of the encoder that it started from, on the hub.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { PolysemeError } from '../base/errors.js';
import { sha256OfFile } from '../base/file-system.js';
import { senseEncoderPath } from '../base/paths.js';
import type { Watch } from '../base/watch.js';
import { loadEncoder } from '../encoders/checkpoint.js';
import type { Transformer } from '../encoders/transformer.js';
import { whyNoLibtorch } from '../engine/load-failure.js';
import type { FileTensor } from '../engine/tensors.js';
import { damaged } from '../weights/binary-file.js';
import { readSafetensors } from '../weights/safetensors.js';

/** Its name, wherever an encoder can be named. */
export const SENSE_ENCODER = 'sense-encoder';

export const BASE_ENCODER = 'sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2';
const BASE_CHECKSUMS = {
  'model.safetensors': 'eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b',
  'tokenizer.json': '2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8',
};

export const WORD_EMBEDDINGS = 'embeddings.word_embeddings.weight';

export async function loadBaseEncoder(watch: Watch): Promise<Transformer> {
  const base = await loadEncoder(BASE_ENCODER, watch);
  const folder = dirname((base.tensors[WORD_EMBEDDINGS] as FileTensor).path);
  for (const [name, checksum] of Object.entries(BASE_CHECKSUMS)) {
    const path = join(folder, name);
    if ((await sha256OfFile(path)) !== checksum)
      throw damaged(path, 'not the file that the sense encoder was trained from');
  }
  return base;
}

export async function loadSenseEncoder(watch: Watch): Promise<Transformer> {
  const absence = !existsSync(senseEncoderPath) && whyNoLibtorch();
  if (absence)
    throw new PolysemeError('ADDON_UNAVAILABLE', `The sense encoder is needed, but ${absence}`);
  const base = await loadBaseEncoder(watch);
  const learned = Object.entries(await readSafetensors(senseEncoderPath));
  const layers = learned.filter(([name]) => !name.startsWith('head.'));
  return { ...base, tensors: { ...base.tensors, ...Object.fromEntries(layers) } };
}

/** For work that a command can do without, where the hub or the sense encoder is out of reach. `fallback` tells the user. */
export function unlessDownloadFails<T>(
  work: Promise<T>,
  fallback: string,
  { onWarning }: Watch,
): Promise<T | undefined> {
  return work.catch((error: unknown) => {
    const isOutOfReach =
      error instanceof PolysemeError &&
      ['DOWNLOAD_FAILED', 'ADDON_UNAVAILABLE'].includes(error.code);
    if (!isOutOfReach) throw error;
    onWarning?.(`${fallback} ${error.message}`);
    return undefined;
  });
}
