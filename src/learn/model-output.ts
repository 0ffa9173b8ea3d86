import { join } from 'node:path';
import type { Inputs } from '../base/output-checks.js';
import { OutputFolder } from '../base/output-folder.js';
import { z } from '../base/zod.js';
import { intactModelFiles, type StoredModel, writeModel } from '../model/folder.js';
import { headSchema } from '../model/head.js';
import type { Calibration, Manifest } from '../model/manifest.js';
import { isOwnPage } from '../pages/own-page.js';
import { shareable } from './recipe.js';
import type { SenseRun } from './run.js';
import type { NetworkParts } from './student.js';

export const modelOutputOptions = z.object({
  /** The model folder to write. */
  output: z.string('name a folder for the model').min(1),
  force: z.boolean().default(false),
});

// Models of earlier releases hold their report.
const RELEASED_REPORT = 'report.html';

export function claimModelFolder(
  { output, force }: z.output<typeof modelOutputOptions>,
  inputs: Inputs,
): Promise<OutputFolder> {
  const ownFiles = async (folder: string): Promise<string[]> => {
    const hasReport = await isOwnPage(join(folder, RELEASED_REPORT));
    return [...(await intactModelFiles(folder)), ...(hasReport ? [RELEASED_REPORT] : [])];
  };
  return OutputFolder.claim(output, { force, inputs, ownFiles });
}

/** The head must be of a kind that can be stored. */
export function storedModel(
  { encoder, rank, head }: NetworkParts,
  calibration: Calibration,
  { contextChars }: SenseRun,
): StoredModel {
  const architecture = {
    encoder: encoder.config,
    rank,
    contextChars,
    head: headSchema.parse(head),
  };
  return { encoder, manifest: { architecture, calibration } };
}

export interface Provenance {
  method: string;
  recipe: { compact: boolean };
  labelledExamples: number;
  [setting: string]: unknown;
}

/** `words` may be a packed lexicon. */
export async function saveModel(
  output: OutputFolder,
  { encoder, manifest }: StoredModel,
  words: Manifest['words'] | Buffer,
  provenance: Provenance,
  { language, inventory, seed, encoders, folder }: SenseRun,
): Promise<void> {
  await encoders.close(); // writing needs the memory
  const lexicon = Buffer.isBuffer(words) ? words : undefined;
  const description = {
    language,
    inventory: { name: inventory.name, version: inventory.version },
    ...manifest,
    words: Buffer.isBuffer(words) ? ('lexicon' as const) : words,
    training: { ...shareable(provenance), seed },
  };
  await output.write(async (path) => {
    await writeModel(path, description, encoder, provenance.recipe.compact, lexicon);
    await folder.lock.check();
  });
}
