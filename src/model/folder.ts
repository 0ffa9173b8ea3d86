import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { messageOf, onFile, PolysemeError } from '../base/errors.js';
import { sha256OfFile } from '../base/file-system.js';
import { readText } from '../base/files.js';
import { unzipped } from '../base/gunzip.js';
import { lexiconPath, shippedModelPath, supplementPath } from '../base/paths.js';
import { parseJson, validate } from '../base/validate.js';
import type { z } from '../base/zod.js';
import { type Encoder, familyOf } from '../encoders/families.js';
import type { NetworkSpec } from '../engine/addon.js';
import type { Tensors } from '../engine/tensors.js';
import { EnglishLexicon } from '../lexicon/english.js';
import { Lexicon } from '../lexicon/lexicon.js';
import { type PackedParts, unpackLexicon } from '../lexicon/packed.js';
import { linesInPages } from '../lexicon/paged-records.js';
import { openTables } from '../lexicon/tables.js';
import type { Segmenter } from '../text/analyser.js';
import { loadLanguage } from '../text/languages.js';
import { damaged } from '../weights/binary-file.js';
import { quantised } from '../weights/quantise.js';
import { readSafetensors, writeSafetensors } from '../weights/safetensors.js';
import { FORMAT_VERSION, type Manifest, manifestSchema } from './manifest.js';

const MANIFEST_FILE = 'manifest.json';
const FILES = {
  weights: 'model.safetensors',
  tokenizer: 'tokenizer.json',
  lexicon: 'lexicon.bin.gz',
};
type Part = keyof typeof FILES;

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
  lexicon?: Buffer,
): Promise<void> {
  const write = (name: string, contents: string | Buffer): Promise<void> =>
    onFile(folder, writeFile(join(folder, name), contents, { flush: true }));
  await writeSafetensors(
    join(folder, FILES.weights),
    isCompact ? await quantised(tensors) : tensors,
  );
  await write(FILES.tokenizer, tokenizer.definition);
  if (lexicon) await write(FILES.lexicon, await promisify(gzip)(lexicon));
  const checksums = partsOf(description).map(async (part) => [part, await sha256Of(folder, part)]);
  const manifest = {
    formatVersion: description.supplement ? 3 : lexicon ? 2 : 1,
    ...description,
    sha256: Object.fromEntries(await Promise.all(checksums)),
  };
  await write(MANIFEST_FILE, `${JSON.stringify(manifest, null, 1)}\n`);
}

export async function readModel(folder: string): Promise<StoredModel & { manifest: Manifest }> {
  const manifest = await readManifest(folder);
  const config = manifest.architecture.encoder;
  const tensors = await readSafetensors(join(folder, FILES.weights));
  const parts = partsOf(manifest);
  const [shared, tokenizer, ...found] = await Promise.all([
    sharedTensors(manifest, folder),
    familyOf(config).readTokenizer(join(folder, FILES.tokenizer), manifest.language),
    ...parts.map((part) => sha256Of(folder, part)),
  ]);
  const changed = parts.find((part, i) => found[i] !== manifest.sha256[part]);
  if (changed) {
    const fault = `damaged: its checksum is not the one in ${MANIFEST_FILE}`;
    throw damaged(join(folder, FILES[changed]), fault);
  }
  return { manifest, encoder: { config, tensors: { ...shared, ...tensors }, tokenizer } };
}

async function sharedTensors({ sharesTablesOf }: Manifest, folder: string): Promise<Tensors> {
  if (!sharesTablesOf) return {};
  if ((await sha256Of(shippedModelPath, 'weights')) !== sharesTablesOf)
    throw damaged(folder, `it shares tables with another English model than ${shippedModelPath}`);
  return tablesOf(await readSafetensors(join(shippedModelPath, FILES.weights)));
}

/** The word embeddings and the senses' rows, which are most of an English model. */
export function tablesOf(tensors: Tensors): Tensors {
  const isTable = /^(?:embeddings\.word_embeddings\.|head\.(?:weight|bias))/;
  return Object.fromEntries(Object.entries(tensors).filter(([name]) => isTable.test(name)));
}

/** WordNet's tables are compiled with the package, as that takes seconds. */
export async function openLexicon(
  { words, language, supplement }: Pick<Manifest, 'words' | 'language' | 'supplement'>,
  folder = '',
): Promise<Lexicon> {
  const { segmenter, loadAnalyser } = await loadLanguage(words === 'wordnet' ? 'en' : language);
  if (Array.isArray(words)) return Lexicon.ofWords(words, segmenter);
  if (words === 'wordnet') {
    const path = lexiconPath('wordnet.bin');
    const [bytes, english] = await Promise.all([onFile(path, readFile(path)), loadAnalyser()]);
    const parts = unpackLexicon(bytes, path);
    const tables = { ...parts, records: linesInPages(parts.records) };
    const lexicon = new EnglishLexicon(tables, english, supplement?.senses);
    if (supplement && lexicon.classAt(lexicon.classCount - 1).synset !== supplement.last)
      throw damaged(folder, `its senses are not those of ${supplementPath}`);
    return lexicon;
  }
  const path = join(folder, FILES.lexicon);
  const bytes = await unzipped(await onFile(path, readFile(path))).catch((cause) => {
    throw damaged(path, messageOf(cause));
  });
  return lexiconOf(unpackLexicon(bytes, path), segmenter, path);
}

export async function lexiconOf(
  parts: PackedParts,
  segmenter: Segmenter,
  source: string,
): Promise<Lexicon> {
  const { openInflections } = await import('../text/inflections/stored.js');
  return new Lexicon(
    openTables(parts),
    segmenter,
    await openInflections(parts.inflections, source),
  );
}

/** The names of a model's manifest, and of the files whose checksums it has. */
export async function intactModelFiles(folder: string): Promise<string[]> {
  const manifest = await readManifest(folder);
  const names = [MANIFEST_FILE];
  for (const part of partsOf(manifest)) {
    const found = await sha256Of(folder, part).catch(() => null);
    if (found === manifest.sha256[part]) names.push(FILES[part]);
  }
  return names;
}

function partsOf({ words }: { words: unknown }): Part[] {
  return words === 'lexicon' ? ['weights', 'tokenizer', 'lexicon'] : ['weights', 'tokenizer'];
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

function sha256Of(folder: string, part: Part): Promise<string> {
  return sha256OfFile(join(folder, FILES[part]));
}
