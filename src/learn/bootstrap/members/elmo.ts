import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { onFile } from '../../../base/errors.js';
import type { CorpusIndex } from '../../../corpus/index-corpus.js';
import { loadElmo } from '../../../encoders/elmo/elmo.js';
import type { Features } from '../../features.js';
import { pretrainElmo } from '../../pretrain/elmo.js';
import type { Run } from '../../run.js';
import type { Recipe } from '../recipe.js';

export function elmoFeatures(path: string, { encoders, analyser, watch }: Run): Promise<Features> {
  return encoders.featuresOf(`elmo ${path}`, () => loadElmo(path, analyser, watch));
}

export function corpusElmoPath({ folder }: Run): string {
  return join(folder.path, 'elmo');
}

/** An elmo member with no weights of its own gets them from the corpus. */
export async function pretrainMissingElmo(
  index: CorpusIndex,
  run: Run & { recipe: Recipe },
): Promise<void> {
  if (run.recipe.members.every(({ encoder }) => encoder)) return;
  const save = await pretrainElmo(index, run.recipe.elmo, run);
  const path = corpusElmoPath(run);
  await onFile(path, mkdir(path, { recursive: true }));
  await save(path);
}
