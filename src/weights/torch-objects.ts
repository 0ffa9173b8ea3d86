import { product } from '../base/collections.js';
import { PolysemeError } from '../base/errors.js';
import { pace } from '../base/pacing.js';
import { z } from '../base/zod.js';
import type { PickleScope } from './pickle.js';

/** `dtype` is the name that safetensors gives the type. */
class ItemType {
  constructor(
    readonly dtype: string,
    readonly bytes: number,
    /** Only for the types that networks read. */
    readonly read?: (data: DataView, byteOffset: number) => number,
  ) {}
}

const scratch = new DataView(new ArrayBuffer(4));

function readBfloat16(data: DataView, byteOffset: number): number {
  scratch.setUint32(0, data.getUint16(byteOffset, true) << 16);
  return scratch.getFloat32(0);
}

function readFloat16(data: DataView, byteOffset: number): number {
  const bits = data.getUint16(byteOffset, true);
  const sign = bits >> 15 ? -1 : 1;
  const exponent = (bits >> 10) & 31;
  const fraction = (bits & 1023) / 1024;
  if (exponent === 31) return fraction ? NaN : sign * Infinity;
  return sign * (exponent === 0 ? fraction * 2 ** -14 : (1 + fraction) * 2 ** (exponent - 15));
}

const ITEM_TYPES = {
  Float: new ItemType('F32', 4, (data, byteOffset) => data.getFloat32(byteOffset, true)),
  Half: new ItemType('F16', 2, readFloat16),
  BFloat16: new ItemType('BF16', 2, readBfloat16),
  Double: new ItemType('F64', 8),
  Long: new ItemType('I64', 8),
  Int: new ItemType('I32', 4),
  Short: new ItemType('I16', 2),
  Char: new ItemType('I8', 1),
  Byte: new ItemType('U8', 1),
  Bool: new ItemType('BOOL', 1),
};

/** A flat array in the file, from item `offset` on. */
class Storage {
  constructor(
    readonly key: string,
    readonly type: ItemType,
    readonly offset: number,
  ) {}
}

/** A tensor as PyTorch saves it: a way to step through a storage, which others may share. */
export class View {
  constructor(
    readonly storage: Storage,
    readonly offset: number,
    readonly shape: number[],
    readonly strides: number[],
  ) {}

  get count(): number {
    return product(this.shape);
  }

  /** The number of storage items from its first to its last. */
  get extent(): number {
    if (this.count === 0) return 0;
    return this.shape.reduce((total, size, i) => total + (size - 1) * this.strides[i]!, 1);
  }

  get isContiguous(): boolean {
    const { shape, strides, count } = this;
    return (
      count === 0 ||
      shape.every((size, i) => size === 1 || strides[i] === product(shape.slice(i + 1)))
    );
  }

  /** The values in row order. `bytes` holds the view's extent. */
  async gather(bytes: Buffer, signal?: AbortSignal): Promise<Float32Array> {
    const { shape, strides } = this;
    const { bytes: itemBytes, read } = this.storage.type;
    const data = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const values = new Float32Array(this.count);
    const position = shape.map(() => 0);
    for (let i = 0, item = 0; i < values.length; i++) {
      values[i] = read!(data, item * itemBytes);
      // The position counts up as an odometer does.
      for (let axis = shape.length - 1; axis >= 0; axis--) {
        item += strides[axis]!;
        if (++position[axis]! < shape[axis]!) break;
        item -= strides[axis]! * shape[axis]!;
        position[axis] = 0;
      }
      if ((i & 0xffff) === 0) await pace(signal);
    }
    return values;
  }
}

const size = z.int().nonnegative();
const MAX_AXES = 8;
const storageId = z.tuple([
  z.literal('storage'),
  z.instanceof(ItemType),
  z.string().max(256),
  z.unknown(), // the device
  size,
  z.tuple([z.unknown(), size, size]).nullish(), // in old files, a slice of the storage
]);
const tensorArguments = z.tuple([
  z.instanceof(Storage),
  size,
  z.array(z.int32().nonnegative()).max(MAX_AXES),
  z.array(size).max(MAX_AXES),
]);

function rebuildTensor(args: unknown[]): View {
  const { data } = tensorArguments.safeParse(args.slice(0, 4));
  if (!data || data[2].length !== data[3].length) throw new Error('a tensor is malformed');
  const [storage, offset, shape, strides] = data;
  return new View(storage, storage.offset + offset, shape, strides);
}

/** Python 2 gives an OrderedDict its items as an argument. */
function orderedDict([items]: unknown[]): Map<unknown, unknown> {
  // Taking the items out keeps a file from having one list copied again and again.
  return new Map(Array.isArray(items) ? items.splice(0) : []);
}

/** All that a file of weights needs from Python. */
const GLOBALS = new Map<string, unknown>([
  ['collections.OrderedDict', orderedDict],
  ['torch._utils._rebuild_tensor', rebuildTensor],
  ['torch._utils._rebuild_tensor_v2', rebuildTensor],
  ['torch._utils._rebuild_parameter', ([tensor]: unknown[]) => tensor],
  ...Object.entries(ITEM_TYPES).flatMap(([name, type]) =>
    ['torch', 'torch.cuda'].map((module) => [`${module}.${name}Storage`, type] as const),
  ),
]);

export class TorchScope implements PickleScope {
  /** The type of each storage that the file has named so far. */
  readonly storageTypes = new Map<unknown, ItemType>();

  constructor(private readonly path: string) {}

  global(name: string): unknown {
    if (GLOBALS.has(name)) return GLOBALS.get(name);
    const quoted = JSON.stringify(name.slice(0, 80));
    throw unsupported(this.path, `it needs Python's ${quoted}, and no code is run from a model`);
  }

  persistent(id: unknown): Storage {
    const { data } = storageId.safeParse(id);
    if (!data) throw new Error('a storage is malformed');
    const [, type, key, , , slice] = data;
    this.storageTypes.set(key, type);
    return new Storage(key, type, slice?.[1] ?? 0);
  }
}

export function unsupported(path: string, reason: string): PolysemeError {
  const remedy = 'Save the weights again with save_pretrained.';
  return new PolysemeError('BAD_MODEL', `${path}: ${reason}. ${remedy}`);
}
