import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf, onFile } from '../../base/errors.js';
import { readText } from '../../base/files.js';
import { askOnce } from '../../base/threads.js';
import type { Watch } from '../../base/watch.js';
import { shareDone } from '../../base/watch.js';
import type { ElmoConfig } from '../../engine/addon.js';
import { type Batch, BatchBuilder, passTexts, type Target } from '../../engine/batch.js';
import type { Tensors } from '../../engine/tensors.js';
import type { Segmenter, Usage } from '../../text/analyser.js';
import { damaged, readSafetensors, writeSafetensors } from '../../weights/safetensors.js';
import { type ElmoOptions, parseElmoOptions } from './options.js';
import type { PublishedElmo } from './published.js';
import { spell } from './words.js';

export interface Elmo {
  config: ElmoConfig;
  tensors: Tensors;
  /** The length of a target's vector. */
  width: number;
}

const OPTIONS_FILE = 'options.json';
const WEIGHTS_FILE = 'model.safetensors';
export const ELMO_FILES: readonly string[] = [OPTIONS_FILE, WEIGHTS_FILE];
const MAX_SEQUENCE_WORDS = 600;

/** Opens a published model (a folder or zip with HDF5 weights), or a folder from `saveElmo`. */
export async function loadElmo(path: string, watch: Watch = {}): Promise<Elmo> {
  watch.signal?.throwIfAborted();
  const { config, tensors } = existsSync(join(path, WEIGHTS_FILE))
    ? await readSaved(path)
    : await readInWorker(path, watch);
  return { config, tensors, width: 2 * config.projection };
}

export async function saveElmo(
  folder: string,
  options: ElmoOptions,
  tensors: Tensors,
): Promise<void> {
  const optionsPath = join(folder, OPTIONS_FILE);
  await onFile(optionsPath, writeFile(optionsPath, `${JSON.stringify(options, null, 2)}\n`));
  await writeSafetensors(join(folder, WEIGHTS_FILE), tensors);
}

export function elmoBatch(usages: readonly (Usage & Target)[], segmenter: Segmenter): Batch {
  const texts = passTexts(usages).map((text) => {
    const words = segmenter.tokens(text);
    return { words, starts: words.map(({ start }) => start), ends: words.map(({ end }) => end) };
  });
  const builder = new BatchBuilder();
  builder.addUsages(usages, texts, MAX_SEQUENCE_WORDS, (text, { words }, from, to) => {
    const { ids, offsets } = spell(text, words.slice(from, to));
    return { ids, placeOf: (word) => offsets[word]! };
  });
  return builder.build();
}

async function readSaved(folder: string): Promise<Omit<Elmo, 'width'>> {
  const optionsPath = join(folder, OPTIONS_FILE);
  return {
    config: parseElmoOptions(await readText(optionsPath), optionsPath),
    tensors: await readSafetensors(join(folder, WEIGHTS_FILE)),
  };
}

/** Unzipping and HDF5 are synchronous, and WebAssembly's memory is freed only with its thread. */
async function readInWorker(path: string, { signal, onProgress }: Watch): Promise<PublishedElmo> {
  onProgress?.(shareDone('Reading ELMo', 0));
  const script = new URL('./worker.js', import.meta.url);
  const model = await askOnce<PublishedElmo>(script, path, signal).catch((error) => {
    if (error?.code !== 'COMPUTE_FAILED') throw error;
    throw damaged(path, `cannot read the model (${messageOf(error)})`);
  });
  onProgress?.(shareDone('Reading ELMo', 1));
  return model;
}
