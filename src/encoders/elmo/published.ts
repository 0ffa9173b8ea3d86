import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { unzipSync } from 'fflate';
import { messageOf, onFile, PolysemeError } from '../../base/errors.js';
import { optional } from '../../base/lazy.js';
import type { MemoryTensor } from '../../engine/tensors.js';
import { damaged, refuseLfsPointer } from '../../weights/binary-file.js';
import type { ElmoConfig } from './family.js';
import { parseElmoOptions, tensorShapes } from './options.js';

export interface PublishedElmo {
  config: ElmoConfig;
  tensors: Record<string, MemoryTensor>;
}

/** A folder or a zip. */
interface Container {
  names: string[];
  read(name: string): Promise<Buffer>;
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
  const isFolder = (await onFile(path, stat(path))).isDirectory();
  const { names, read } = await (isFolder ? openFolder(path) : openZip(path));
  const find = (patterns: RegExp[], what: string): string => {
    for (const pattern of patterns) {
      const found = names.find((name) => pattern.test(name) && !HIDDEN.test(name));
      if (found) return found;
    }
    throw notElmo(path, `it holds no ${what}`);
  };
  const optionsName = find(OPTIONS_NAMES, 'options.json');
  const weightsName = find(WEIGHTS_NAMES, '.hdf5 file');
  const config = parseElmoOptions(String(await read(optionsName)), join(path, optionsName));
  return {
    config,
    tensors: await readHdf5(await read(weightsName), config, join(path, weightsName)),
  };
}

async function openFolder(folder: string): Promise<Container> {
  const names = await onFile(folder, readdir(folder));
  return { names: names.sort(), read: (name) => readWhole(join(folder, name)) };
}

async function openZip(path: string): Promise<Container> {
  const bytes = await readWhole(path);
  if (bytes.toString('latin1', 0, 2) !== 'PK') throw notElmo(path, 'not a folder or a zip');
  const sizes = new Map<string, number>();
  const unpack = (wanted?: string): Record<string, Uint8Array> => {
    try {
      return unzipSync(bytes, {
        filter: ({ name, originalSize }) => {
          sizes.set(name, Math.max(originalSize, sizes.get(name) ?? 0));
          return name === wanted;
        },
      });
    } catch (cause) {
      throw damaged(path, `not a whole zip (${messageOf(cause)})`);
    }
  };
  unpack();
  const read = async (name: string): Promise<Buffer> => {
    const size = sizes.get(name)!;
    checkSize(join(path, name), size);
    if (size > MAX_ZIP_RATIO * bytes.length)
      throw damaged(path, `${name} unpacks to ${size} bytes, far more than any weights do`);
    const { buffer, byteOffset, byteLength } = unpack(name)[name]!;
    return Buffer.from(buffer, byteOffset, byteLength);
  };
  return { names: [...sizes.keys()].sort(), read };
}

async function readWhole(path: string): Promise<Buffer> {
  checkSize(path, (await onFile(path, stat(path))).size);
  const bytes = await onFile(path, readFile(path));
  refuseLfsPointer(path, bytes);
  return bytes;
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
      checkSize(
        `${place}: ${name}`,
        shape.reduce((a, b) => a * b, 4),
      );
      const values = dataset.value;
      if (!(values instanceof Float32Array)) throw damaged(place, `tensor ${name} is not float32`);
      tensors[name] = { shape, values };
    }
  } catch (cause) {
    throw cause instanceof PolysemeError ? cause : damaged(place, 'not a whole HDF5 file');
  }
  return tensors;
}

function checkSize(place: string, bytes: number): void {
  if (bytes <= MAX_FILE_BYTES) return;
  throw new PolysemeError('TOO_LARGE', `${place}: larger than 1 GiB. Use a smaller model.`);
}

function notElmo(path: string, reason: string): PolysemeError {
  return new PolysemeError(
    'BAD_MODEL',
    `${path}: ${reason}. Name a folder or a zip with an ELMo's options.json and .hdf5 weights.`,
  );
}
