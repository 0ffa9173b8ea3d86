import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf, onFile } from '../../base/errors.js';
import { readText } from '../../base/files.js';
import { askOnce } from '../../base/threads.js';
import { shareDone, type Watch } from '../../base/watch.js';
import type { Tensors } from '../../engine/tensors.js';
import type { Segmenter } from '../../text/analyser.js';
import { damaged } from '../../weights/binary-file.js';
import { readSafetensors, writeSafetensors } from '../../weights/safetensors.js';
import type { EncoderOf } from '../encoder.js';
import { type ElmoConfig, WordBytes } from './family.js';
import { type ElmoOptions, parseElmoOptions, tensorShapes } from './options.js';
import type { PublishedElmo } from './published.js';

const OPTIONS_FILE = 'options.json';
const WEIGHTS_FILE = 'model.safetensors';

/** Opens a published model (a folder or zip with HDF5 weights), or a folder from `saveElmo`. */
export async function loadElmo(
  path: string,
  segmenter: Segmenter,
  watch: Watch = {},
): Promise<EncoderOf<ElmoConfig>> {
  watch.signal?.throwIfAborted();
  const { config, tensors } = existsSync(join(path, WEIGHTS_FILE))
    ? await readSaved(path)
    : await readInWorker(path, watch);
  return { config, tensors, tokenizer: new WordBytes(segmenter) };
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

/** The names of the files in a folder that `saveElmo` wrote. It throws for any other folder. */
export async function savedElmoFiles(folder: string): Promise<string[]> {
  const { config, tensors } = await readSaved(folder);
  const hasAll = [...tensorShapes(config)].every(([name]) => name in tensors);
  return hasAll ? [OPTIONS_FILE, WEIGHTS_FILE] : [];
}

async function readSaved(folder: string): Promise<{ config: ElmoConfig; tensors: Tensors }> {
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
