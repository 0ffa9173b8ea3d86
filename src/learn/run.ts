import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { statOf } from '../base/file-system.js';
import { STANDARD_INPUT } from '../base/files.js';
import type { OutputFolder } from '../base/output-folder.js';
import { withScratchFolder } from '../base/temporary.js';
import type { z } from '../base/zod.js';
import type { Placement } from '../engine/addon.js';
import { passedOverGpu, placeInference, placeTraining } from '../engine/placement.js';
import type { Scope } from '../tag/questions.js';
import { Encoders } from './encoders.js';
import { type learningOptions, openResources, type Resources } from './options.js';
import { RunFolder } from './run-folder.js';

/** What stays the same throughout one run of learning. */
export interface Run extends Resources {
  seed: number;
  inference: Placement;
  training: Placement;
  encoders: Encoders;
  folder: RunFolder;
}

/** A run that learns the senses of a lexicon. */
export interface SenseRun extends Run, Scope {}

/** Does some work with the output's run folder locked. If the lock is lost, the work is cancelled. */
export async function withRun<T>(
  options: z.output<typeof learningOptions>,
  output: OutputFolder,
  work: (run: Run) => Promise<T>,
): Promise<T> {
  const { seed, signal } = options;
  const [inference, training] = [placeInference(options), placeTraining(options)];
  const reason = passedOverGpu(options.device);
  if (reason) options.onWarning?.(reason);
  return RunFolder.use(await output.workFolder(), output.path, options, async (folder) => {
    const resources = await openResources({
      ...options,
      signal: AbortSignal.any([folder.lock.signal, ...(signal ? [signal] : [])]),
    });
    const encoders = new Encoders(inference, folder.scratch, resources.watch);
    const run = { ...resources, seed, inference, training, encoders, folder };
    return work(run).finally(() => encoders.close());
  });
}

/** A run that trains nothing, and keeps nothing when it ends. */
export interface LightRun extends Omit<Run, 'training' | 'folder'> {
  scratch: string;
}

export async function withLightRun<T>(
  options: z.output<typeof learningOptions>,
  work: (run: LightRun) => Promise<T>,
): Promise<T> {
  const inference = placeInference(options);
  const resources = await openResources(options);
  return withScratchFolder((scratch) => {
    const encoders = new Encoders(inference, scratch, resources.watch);
    const run = { ...resources, seed: options.seed, inference, encoders, scratch };
    return work(run).finally(() => encoders.close());
  });
}

/** Takes up the unfinished run's stages, if it had the same settings and its files are unchanged. */
export async function begin(run: Run, settings: unknown, paths: readonly string[]): Promise<void> {
  const { folder, language, seed, corpus } = run;
  const files: unknown[] = [];
  for (const path of paths) {
    for (const name of await readdir(path).catch(() => [''])) {
      const stats = await statOf(join(path, name));
      // Standard input, or a pipe, may hold anything this time.
      if (path === STANDARD_INPUT || stats?.isFIFO()) files.push(Date.now());
      else if (stats?.isFile() && !name.endsWith('.lock'))
        files.push([path, name, `${stats.size} ${stats.mtimeNs}`]);
    }
  }
  await folder.begin([settings, language, seed, corpus, files]);
}
