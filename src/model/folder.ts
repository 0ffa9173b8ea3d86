import { createHash } from 'node:crypto';
import { createReadStream, existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { z } from 'zod';
import { onFile, PolysemeError } from '../base/errors.js';
import { readText } from '../base/files.js';
import { lexiconPath } from '../base/paths.js';
import { parseJson, validate } from '../base/validate.js';
import { type Encoder, familyOf } from '../encoders/families.js';
import type { NetworkSpec } from '../engine/addon.js';
import { Lexicon } from '../lexicon/lexicon.js';
import { readTables } from '../lexicon/tables.js';
import { loadLanguage } from '../text/languages.js';
import { damaged } from '../weights/binary-file.js';
import { quantised } from '../weights/quantise.js';
import { readSafetensors, writeSafetensors } from '../weights/safetensors.js';
import { FORMAT_VERSION, type Manifest, manifestSchema } from './manifest.js';

const MANIFEST_FILE = 'manifest.json';
const FILES = { weights: 'model.safetensors', tokenizer: 'tokenizer.json' } as const;

export interface StoredModel {
  manifest: Pick<Manifest, 'architecture' | 'calibration'>;
  /** Its tensors include the head's. */
  encoder: Encoder;
}

export function specOf({ manifest, encoder }: StoredModel, rows: number): NetworkSpec {
  const { rank, head } = manifest.architecture;
  return {
    encoder: encoder.config,
    rank,
    head: { ...head, classes: rows },
    tensors: encoder.tensors,
  };
}

/** A compact model stores its matrices in int8, in a quarter of the room. */
export async function writeModel(
  folder: string,
  description: Omit<z.input<typeof manifestSchema>, 'formatVersion' | 'sha256'>,
  { tensors, tokenizer }: Encoder,
  isCompact: boolean,
): Promise<void> {
  const write = (name: string, text: string): Promise<void> =>
    onFile(folder, writeFile(join(folder, name), text, { flush: true }));
  await writeSafetensors(
    join(folder, FILES.weights),
    isCompact ? await quantised(tensors) : tensors,
  );
  await write(FILES.tokenizer, tokenizer.definition);
  const manifest = {
    formatVersion: FORMAT_VERSION,
    ...description,
    sha256: await checksums(folder),
  };
  await write(MANIFEST_FILE, `${JSON.stringify(manifest, null, 1)}\n`);
}

export async function readModel(folder: string): Promise<StoredModel & { manifest: Manifest }> {
  const manifest = await readManifest(folder);
  const config = manifest.architecture.encoder;
  const tensors = await readSafetensors(join(folder, FILES.weights));
  const [tokenizer, found] = await Promise.all([
    familyOf(config).readTokenizer(join(folder, FILES.tokenizer), manifest.language),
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
  return { manifest, encoder: { config, tensors, tokenizer } };
}

/** WordNet's tables are compiled with the package, as that takes seconds. */
export async function openLexicon({
  words,
  language,
}: Pick<Manifest, 'words' | 'language'>): Promise<Lexicon> {
  const { segmenter, loadAnalyser } = await loadLanguage(words === 'wordnet' ? 'en' : language);
  if (words !== 'wordnet') return Lexicon.ofWords(words, segmenter);
  const [tables, english] = await Promise.all([readTables(lexiconPath('wordnet')), loadAnalyser()]);
  return new Lexicon(tables, english, english);
}

/** The names of a model's manifest, and of the files whose checksums it has. */
export async function intactModelFiles(folder: string): Promise<string[]> {
  const manifest = await readManifest(folder);
  const names = [MANIFEST_FILE];
  for (const file of ['weights', 'tokenizer'] as const) {
    const found = await sha256(join(folder, FILES[file])).catch(() => undefined);
    if (found === manifest.sha256[file]) names.push(FILES[file]);
  }
  return names;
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
