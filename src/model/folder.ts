import { createHash } from 'node:crypto';
import { createReadStream, existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { z } from 'zod';
import { onFile, PolysemeError } from '../base/errors.js';
import { readText } from '../base/files.js';
import { parseJson, validate } from '../base/validate.js';
import type { AnyEncoder } from '../encoders/checkpoint.js';
import type { NetworkSpec } from '../engine/addon.js';
import { Subwords } from '../tokenizers/subwords.js';
import { WholeWords } from '../tokenizers/whole-words.js';
import { quantised } from '../weights/quantise.js';
import { damaged, readSafetensors, writeSafetensors } from '../weights/safetensors.js';
import { FORMAT_VERSION, type Manifest, manifestSchema } from './manifest.js';

const MANIFEST_FILE = 'manifest.json';
const FILES = { weights: 'model.safetensors', tokenizer: 'tokenizer.json' } as const;

export const MODEL_FILES: readonly string[] = [MANIFEST_FILE, ...Object.values(FILES)];

export interface StoredModel {
  manifest: Pick<Manifest, 'architecture' | 'calibration'>;
  /** Its tensors include the head's. */
  encoder: AnyEncoder;
}

export function specOf({ manifest, encoder }: StoredModel, rows: number): NetworkSpec {
  const { rank, head } = manifest.architecture;
  return {
    encoder: encoder.config,
    rank,
    head: { classes: rows, parts: head.parts },
    tensors: encoder.tensors,
  };
}

/** A compact model stores its matrices in int8, in a quarter of the room. */
export async function writeModel(
  folder: string,
  description: Omit<z.input<typeof manifestSchema>, 'formatVersion' | 'sha256'>,
  { tensors, subwords }: AnyEncoder,
  isCompact: boolean,
): Promise<void> {
  const write = (name: string, text: string): Promise<void> =>
    onFile(folder, writeFile(join(folder, name), text, { flush: true }));
  await writeSafetensors(
    join(folder, FILES.weights),
    isCompact ? await quantised(tensors) : tensors,
  );
  await write(FILES.tokenizer, subwords.definition);
  const manifest = {
    formatVersion: FORMAT_VERSION,
    ...description,
    sha256: await checksums(folder),
  };
  await write(MANIFEST_FILE, `${JSON.stringify(manifest, null, 1)}\n`);
}

export async function readModel(folder: string): Promise<StoredModel & { manifest: Manifest }> {
  const manifest = await readManifest(folder);
  const tensors = await readSafetensors(join(folder, FILES.weights));
  const [subwords, found] = await Promise.all([
    manifest.architecture.encoder.kind === 'bilstm'
      ? WholeWords.read(join(folder, FILES.tokenizer), manifest.language)
      : Subwords.read(join(folder, FILES.tokenizer)),
    checksums(folder),
  ]);
  for (const file of ['weights', 'tokenizer'] as const) {
    if (found[file] !== manifest.sha256[file]) {
      throw damaged(
        join(folder, FILES[file]),
        `damaged: its checksum is not the one in ${MANIFEST_FILE}`,
      );
    }
  }
  return { manifest, encoder: { config: manifest.architecture.encoder, tensors, subwords } };
}

async function readManifest(folder: string): Promise<Manifest> {
  const path = join(folder, MANIFEST_FILE);
  if (!existsSync(folder))
    throw new PolysemeError('FILE_NOT_FOUND', `${folder}: no such model folder.`);
  if (!existsSync(path)) {
    throw new PolysemeError(
      'BAD_MODEL',
      `${folder}: not a polyseme model, as it has no ${MANIFEST_FILE}.`,
    );
  }
  const json = parseJson(await readText(path), path, 'BAD_MODEL');
  const { formatVersion } = Object(json);
  if (formatVersion > FORMAT_VERSION) {
    throw new PolysemeError(
      'MODEL_TOO_NEW',
      `${folder}: the model has format version ${formatVersion}, and this polyseme reads up to ${FORMAT_VERSION}. Upgrade polyseme.`,
    );
  }
  return validate(manifestSchema, json, path, 'BAD_MODEL');
}

async function checksums(folder: string): Promise<Manifest['sha256']> {
  const of = (name: string): Promise<string> =>
    onFile(join(folder, name), sha256(join(folder, name)));
  return { weights: await of(FILES.weights), tokenizer: await of(FILES.tokenizer) };
}

async function sha256(path: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const bytes of createReadStream(path, { highWaterMark: 2 ** 20 })) hash.update(bytes);
  return hash.digest('hex');
}
