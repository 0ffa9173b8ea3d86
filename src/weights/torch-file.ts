import { resolve } from 'node:path';
import { pace } from '../base/pacing.js';
import type { Tensor, Tensors } from '../engine/tensors.js';
import { BinaryFile, type ByteRange } from './binary-file.js';
import { Unpickler } from './pickle.js';
import { TorchScope, unsupported, View } from './torch-objects.js';

// The pickle only lists the tensors, in about 200 bytes each.
const MAX_PICKLE_BYTES = 2 ** 20;
/** The first pickle of the layout before PyTorch 1.6 holds this number. */
const LEGACY_MAGIC = Buffer.from('6cfc9c46f9206aa85019', 'hex');

interface Layout {
  saved: unknown;
  /** By storage key. */
  ranges: Map<unknown, ByteRange>;
}

/** Reads the tensors of a file that torch.save wrote, and runs no code from it. */
export function readTorchFile(path: string, signal?: AbortSignal): Promise<Tensors> {
  return BinaryFile.use(path, async (file) => {
    const opening = await file.read(0, Math.min(file.size, MAX_PICKLE_BYTES));
    const isZip = opening.toString('latin1', 0, 2) === 'PK';
    const layout = await (isZip ? readZip(file, path) : readLegacy(file, path, opening));
    return locateTensors(layout, file, path, signal);
  }).finally(() => signal?.throwIfAborted());
}

/** A zip of NAME/data.pkl and one NAME/data/KEY for each storage. */
async function readZip(file: BinaryFile, path: string): Promise<Layout> {
  const entries = await (await import('./zip-entries.js')).zipEntries(file);
  const folder = [...entries.keys()].find((name) => name.endsWith('/data.pkl'))?.slice(0, -9);
  if (folder === undefined) throw unsupported(path, 'a zip file, but not of PyTorch weights');
  const rangeOf = (name: string): ByteRange => {
    const entry = entries.get(`${folder}/${name}`);
    if (!entry) throw new Error(`the record ${name} is missing`);
    if (entry.isCompressed) throw unsupported(path, 'it was zipped again, with compression');
    return entry;
  };
  const read = async (name: string): Promise<Buffer> => {
    const { start, length } = rangeOf(name);
    if (length > MAX_PICKLE_BYTES) throw unsupported(path, `its ${name} is larger than 1 MiB`);
    return file.read(start, length);
  };

  if (entries.has(`${folder}/byteorder`) && String(await read('byteorder')) === 'big') {
    throw unsupported(path, 'its numbers are big-endian');
  }
  const scope = new TorchScope(path);
  const saved = new Unpickler(await read('data.pkl'), scope).load();
  const keys = [...scope.storageTypes.keys()];
  return { saved, ranges: new Map(keys.map((key) => [key, rangeOf(`data/${key}`)])) };
}

/** Five pickles, and then each storage after the number of its items. */
async function readLegacy(file: BinaryFile, path: string, opening: Buffer): Promise<Layout> {
  if (!opening.subarray(0, 32).includes(LEGACY_MAGIC)) {
    throw new Error('not a file of PyTorch weights');
  }
  const scope = new TorchScope(path);
  const pickles = new Unpickler(opening, scope);
  const [_magic, _version, _system, saved, keys] = Array.from({ length: 5 }, () => pickles.load());
  if (!Array.isArray(keys) || keys.length !== scope.storageTypes.size) {
    throw new Error('the list of storages is damaged');
  }

  const ranges: Layout['ranges'] = new Map();
  let offset = pickles.offset;
  for (const key of keys) {
    const type = scope.storageTypes.get(key);
    if (!type) throw new Error('the list of storages is damaged');
    const length = (await file.readUint64(offset)) * type.bytes;
    ranges.set(key, file.check({ start: offset + 8, length }));
    offset += 8 + length;
  }
  return { saved, ranges };
}

async function locateTensors(
  { saved, ranges }: Layout,
  file: BinaryFile,
  path: string,
  signal?: AbortSignal,
): Promise<Tensors> {
  const tensors: [string, Tensor][] = [];
  // Views can repeat a few stored bytes without end, so the file's size limits what is copied.
  let copyableItems = file.size;
  for (const [name, view] of saved instanceof Map ? saved : []) {
    if (typeof name !== 'string' || !(view instanceof View)) continue;
    const { shape, storage } = view;
    const { dtype, bytes, read } = storage.type;
    const range = ranges.get(storage.key);
    if (!range || (view.offset + view.extent) * bytes > range.length) {
      throw new Error(`tensor ${name} lies outside its storage`);
    }
    const byteOffset = range.start + view.offset * bytes;
    const byteLength = view.extent * bytes;
    if (view.isContiguous) {
      tensors.push([name, { shape, dtype, path: resolve(path), byteOffset, byteLength }]);
    } else if (read) {
      // Checkpoints converted from TensorFlow keep their matrices transposed.
      copyableItems -= Math.max(view.count, view.extent);
      if (copyableItems < 0) throw unsupported(path, `tensor ${name} repeats its stored values`);
      const values = await view.gather(await file.read(byteOffset, byteLength), signal);
      tensors.push([name, { shape, values }]);
    }
    await pace(signal);
  }
  if (tensors.length === 0) throw unsupported(path, 'it is not a dictionary of tensors');
  return Object.fromEntries(tensors);
}
