import type { Watch } from '../base/watch.js';
import { z } from '../base/zod.js';
import { type Dialect, dialectOf, pathsSchema, readOptions } from '../corpus/read.js';
import { computeOptions } from '../engine/placement.js';
import type { Inventory } from '../inventory/inventory.js';
import { loadInventory } from '../inventory/load.js';
import type { Analyser } from '../text/analyser.js';
import { languageSchema, loadLanguage } from '../text/languages.js';

export const inventoryOptions = z.strictObject({
  /** By default the inventory's or the targets', or else English. */
  language: languageSchema.optional(),
  /** A thesaurus in any format that inventory/load.ts lists. By default WordNet 3.0, for English. */
  inventory: z.string().min(1).optional(),
});

/** The options of every call that learns from a corpus. */
export const learningOptions = z.strictObject({
  ...inventoryOptions.shape,
  ...readOptions.shape,
  ...computeOptions.shape,
  corpus: pathsSchema.default([]),
  seed: z.uint32().default(1),
});

export const requiredCorpus = pathsSchema.refine(
  (paths) => paths.length > 0,
  'name a file or folder of text',
);

export interface Corpus extends Dialect {
  paths: string[];
}

/** What learning reads: the language, its inventory and the corpus. */
export interface Resources {
  language: string;
  inventory: Inventory;
  analyser: Analyser;
  corpus: Corpus;
  watch: Watch;
}

export async function openResources(
  options: Omit<z.output<typeof learningOptions>, 'device' | 'threads' | 'seed'>,
): Promise<Resources> {
  const { signal, onProgress, onWarning, corpus } = options;
  const watch = { signal, onProgress, onWarning };
  const inventory = await loadInventory(options.inventory, options.language, watch);
  const language = options.language ?? inventory.language;
  const analyser = await (await loadLanguage(language)).loadAnalyser(watch);
  return { language, inventory, analyser, corpus: { paths: corpus, ...dialectOf(options) }, watch };
}
