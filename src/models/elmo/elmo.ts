import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf, onFile } from '../../base/errors.js';
import { readText } from '../../base/files.js';
import { askOnce } from '../../base/threads.js';
import type { Watch } from '../../base/watch.js';
import { shareDone } from '../../base/watch.js';
import type { Segmenter, Token, Usage } from '../../text/analyser.js';
import type { ElmoConfig } from '../addon.js';
import { type Batch, BatchBuilder, type Target, windowStart } from '../batch.js';
import {
  damaged,
  readSafetensors,
  type Tensors,
  writeSafetensors,
} from '../formats/safetensors.js';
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

/** The usages in order. Neighbours with the same text share one pass through the encoder. */
export function elmoBatch(usages: readonly (Usage & Target)[], segmenter: Segmenter): Batch {
  const builder = new BatchBuilder();
  let words: Token[] = [];
  let offsets: number[] = [];
  let lastFrom = 0;
  for (const [i, usage] of usages.entries()) {
    const startsText = usage.text !== usages[i - 1]?.text;
    if (startsText) words = segmenter.tokens(usage.text);
    const first = words.findLastIndex((word) => word.end <= usage.start) + 1;
    const end = words.findLastIndex((word) => word.start < usage.end) + 1;
    const from = windowStart(first, words.length, MAX_SEQUENCE_WORDS);
    if (startsText || from !== lastFrom) {
      lastFrom = from;
      const spelled = spell(usage.text, words.slice(from, from + MAX_SEQUENCE_WORDS));
      builder.addSequence(spelled.ids);
      offsets = spelled.offsets;
    }
    // A span of white space has no word of its own; the opening mark stands in for it.
    if (first >= end) builder.addTarget(0, 1, usage);
    else builder.addTarget(offsets[first - from]!, offsets[end - from] ?? offsets.at(-1)!, usage);
  }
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
