import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { inflateRawSync } from 'node:zlib';
import { product } from '../../base/collections.js';
import { messageOf, onFile, PolysemeError } from '../../base/errors.js';
import { optional } from '../../base/lazy.js';
import type { MemoryTensor } from '../../engine/tensors.js';
import { BinaryFile, damaged } from '../../weights/binary-file.js';
import { zipEntries } from '../../weights/zip-entries.js';
import type { ElmoConfig } from './family.js';
import { parseElmoOptions, tensorShapes } from './options.js';

export interface PublishedElmo {
  config: ElmoConfig;
  tensors: Record<string, MemoryTensor>;
}

// Best first. NLPL and RusVectores have model.hdf5; AllenNLP has NAME_weights.hdf5.
const WEIGHTS_NAMES = [/model\.hdf5$/, /weights\.hdf5$/, /\.(?:hdf5|h5)$/];
const OPTIONS_NAMES = [/(?:^|\/)options\.json$/, /options\.json$/];
// macOS stores a file's attributes under its name with `._` in front.
const HIDDEN = /(?:^|\/)\.[^/]*$/;
// The largest published model has 375 MB.
const MAX_FILE_BYTES = 2 ** 30;
// Learned weights hardly shrink at all.
const MAX_ZIP_RATIO = 100;

/** Reads an options file and HDF5 weights. It blocks its thread, so only worker.ts calls it. */
export async function readPublished(path: string): Promise<PublishedElmo> {
  if ((await onFile(path, stat(path))).isDirectory())
    return readFiles(path, await onFile(path, readdir(path)), (name) =>
      readWhole(join(path, name)),
    );
  return BinaryFile.use(path, (file) => readZip(file, path));
}

function readWhole(path: string): Promise<Buffer> {
  return BinaryFile.use(path, (file) => file.read(0, checkSize(path, file.size)));
}

async function readZip(file: BinaryFile, path: string): Promise<PublishedElmo> {
  const opening = await file.read(0, Math.min(2, file.size));
  if (String(opening) !== 'PK') throw notElmo(path, 'not a folder or a zip');
  const entries = await zipEntries(file).catch((cause) => {
    throw new Error(`not a whole zip (${messageOf(cause)})`);
  });
  return readFiles(path, [...entries.keys()], async (name) => {
    const { start, length, isCompressed, unpackedLength } = entries.get(name)!;
    if (checkSize(join(path, name), unpackedLength) > MAX_ZIP_RATIO * file.size)
      throw new Error(`${name} unpacks to ${unpackedLength} bytes, far more than any weights do`);
    const bytes = await file.read(start, length);
    const room = unpackedLength + 64; // in one piece, which spares a copy
    return isCompressed ? inflateRawSync(bytes, { chunkSize: room, maxOutputLength: room }) : bytes;
  });
}

async function readFiles(
  path: string,
  names: string[],
  read: (name: string) => Promise<Buffer>,
): Promise<PublishedElmo> {
  const find = (patterns: RegExp[], what: string): string => {
    const visible = names.filter((name) => !HIDDEN.test(name)).sort();
    const [best] = patterns.flatMap((pattern) => visible.filter((name) => pattern.test(name)));
    if (best) return best;
    throw notElmo(path, `it holds no ${what}`);
  };
  const optionsName = find(OPTIONS_NAMES, 'options.json');
  const weightsName = find(WEIGHTS_NAMES, '.hdf5 file');
  const config = parseElmoOptions(String(await read(optionsName)), join(path, optionsName));
  const tensors = await readHdf5(await read(weightsName), config, join(path, weightsName));
  return { config, tensors };
}

async function readHdf5(
  bytes: Buffer,
  config: ElmoConfig,
  place: string,
): Promise<PublishedElmo['tensors']> {
  const hdf5 = await optional(import('h5wasm'), 'A published ELMo', 'h5wasm');
  // This build of h5wasm sees only a file system in memory, so links in the file lead nowhere.
  const library = await hdf5.ready;
  library.activate_throwing_error_handler(); // else it prints its errors
  library.FS.writeFile('weights', bytes);
  const tensors: PublishedElmo['tensors'] = {};
  try {
    const file = new hdf5.File('weights', 'r');
    for (const [name, shape] of tensorShapes(config)) {
      const dataset = file.get(name);
      if (!(dataset instanceof hdf5.Dataset) || String(dataset.shape) !== String(shape)) {
        throw new PolysemeError(
          'BAD_MODEL',
          `${place}: there is no tensor ${name} of shape [${shape.join(', ')}]. Use the options.json that came with these weights.`,
        );
      }
      checkSize(`${place}: ${name}`, 4 * product(shape));
      const values = dataset.value;
      if (!(values instanceof Float32Array)) throw damaged(place, `tensor ${name} is not float32`);
      tensors[name] = { shape, values };
    }
  } catch (cause) {
    throw cause instanceof PolysemeError ? cause : damaged(place, 'not a whole HDF5 file');
  }
  return tensors;
}

function checkSize(place: string, bytes: number): number {
  if (bytes <= MAX_FILE_BYTES) return bytes;
  throw new PolysemeError('TOO_LARGE', `${place}: larger than 1 GiB. Use a smaller model.`);
}

function notElmo(path: string, reason: string): PolysemeError {
  return new PolysemeError(
    'BAD_MODEL',
    `${path}: ${reason}. Name a folder or a zip with an ELMo's options.json and .hdf5 weights.`,
  );
}
