// Writes the two English models into the package.
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fastModelPath, shippedModelPath } from '../../dist/base/paths.js';
import { readModel, tablesOf } from '../../dist/model/folder.js';
import { save } from './todays-english.mjs';

/** Either may be read from the folder that it replaces, so both are written aside first. */
export async function install(english, fast, work) {
  const aside = {
    [shippedModelPath]: join(work, 'new-english'),
    [fastModelPath]: join(work, 'new-fast'),
  };
  for (const folder of Object.values(aside)) rmSync(folder, { recursive: true, force: true });

  await save(aside[shippedModelPath], readingAlone(english));
  const { supplement, sha256 } = (await readModel(aside[shippedModelPath])).manifest;
  const shared = tablesOf(fast.encoder.tensors);
  const own = Object.entries(fast.encoder.tensors).filter(([name]) => !shared[name]);
  await save(aside[fastModelPath], {
    manifest: { ...readingAlone(fast).manifest, supplement, sharesTablesOf: sha256.weights },
    encoder: { ...fast.encoder, tensors: Object.fromEntries(own) },
  });
  for (const [folder, written] of Object.entries(aside))
    cpSync(written, folder, { recursive: true });
}

/** Neighbouring sentences add too little to pay for in speed, or to let one sentence sway the next. */
function readingAlone({ manifest, encoder }) {
  const architecture = { ...manifest.architecture, contextChars: 0 };
  const training = {
    method: 'scripts/shipped-model',
    encoder: 'sentence-transformers/all-MiniLM-L6-v2',
  };
  return { manifest: { ...manifest, architecture, training }, encoder };
}
