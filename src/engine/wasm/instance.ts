// The JavaScript side of native/binding/wasm.cpp.
import { PolysemeError } from '../../base/errors.js';
import type { NetworkSpec, Placement } from '../addon.js';
import type { Batch } from '../batch.js';

/** What every thread of a network is given. */
export interface WasmNetwork {
  module: WebAssembly.Module;
  spec: NetworkSpec & Placement;
  /** The contents of the spec's files, by path. */
  files: Map<string, SharedArrayBuffer>;
}

interface Exports {
  memory: WebAssembly.Memory;
  _initialize(): void;
  open(spec: number): void;
  run(batch: number): void;
}

const PRIMITIVE_TYPES = ['undefined', 'boolean', 'number', 'string'];

/** As `Value::Type` in native/binding/value.h. */
function typeOf(value: unknown): number {
  if (value !== Object(value)) return (PRIMITIVE_TYPES.indexOf(typeof value) + 5) % 5;
  return 6 + [Array, Int32Array, Float32Array].findIndex((type) => value instanceof type);
}

/** A network on this thread. An error skips C++'s destructors, so none may be used after one. */
export class Instance {
  private readonly exports: Exports;
  /** C++ knows each value by its place here. */
  private readonly values: unknown[] = [];
  private result = new Float32Array();

  constructor({ module, spec, files }: WasmNetwork) {
    const paths = [...files.keys()];
    const contents = [...files.values()];
    const { values } = this;
    // Addresses come as signed numbers.
    const bytesAt = (address: number, length?: number): Buffer =>
      Buffer.from(this.exports.memory.buffer, address >>> 0, length);
    const textAt = (address: number, length: number): string => bytesAt(address, length).toString();
    const viewOf = (handle: number): ArrayBufferView & { length: number } => {
      const value = values[handle];
      return typeof value === 'string' ? Buffer.from(value) : (value as Int32Array);
    };
    const host = {
      typeOf: (handle: number) => typeOf(values[handle]),
      get: (handle: number, name: number, length: number) =>
        this.hold(Object(values[handle])[textAt(name, length)]),
      keys: (handle: number) => this.hold(Object.keys(Object(values[handle]))),
      number: (handle: number) => Number(values[handle]),
      length: (handle: number) => viewOf(handle).length,
      copy(handle: number, to: number): void {
        const { buffer, byteOffset, byteLength } = viewOf(handle);
        bytesAt(to).set(new Uint8Array(buffer, byteOffset, byteLength));
      },
      findFile: (path: number, length: number) => paths.indexOf(textAt(path, length)),
      fileSize: (file: number) => contents[file]?.byteLength ?? 0,
      readFile: (file: number, offset: number, to: number, length: number) =>
        bytesAt(to).set(new Uint8Array(contents[file]!, offset, length)),
      answer: (address: number, count: number) => {
        this.result = new Float32Array(this.exports.memory.buffer, address >>> 0, count).slice();
      },
      fail(isDamage: number, message: number, length: number): never {
        const code = isDamage ? 'BAD_MODEL' : 'INVALID_ARGUMENT';
        throw new PolysemeError(code, textAt(message, length).replace(/^: /, ''));
      },
    };
    // The C library calls the system only to print why it aborts.
    const system = new Proxy({}, { get: () => outOfMemory });
    const imports = { host, wasi_snapshot_preview1: system };
    this.exports = new WebAssembly.Instance(module, imports).exports as Exports;
    this.exports._initialize();
    this.exports.open(this.hold(spec));
  }

  run(batch: Batch): Float32Array {
    this.values.length = 0;
    this.exports.run(this.hold(batch));
    return this.result;
  }

  private hold(value: unknown): number {
    return this.values.push(value) - 1;
  }
}

function outOfMemory(): never {
  throw new Error('WebAssembly ran out of memory. Use fewer threads or a smaller model.');
}
