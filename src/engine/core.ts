// Finds the int8 core, which needs no LibTorch: an addon for this platform, or else WebAssembly.
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { messageOf, PolysemeError } from '../base/errors.js';
import { packageRoot } from '../base/paths.js';
import type { Inference } from './addon.js';
import { howToRestore } from './load-failure.js';

export interface CoreAddon extends Inference {
  /** The instruction sets that this CPU has kernels for, fastest first. */
  engines: string[];
}

/** Fastest first. Each is also the name of its file. */
const WASM_ENGINES = ['wasm-relaxed', 'wasm'];

/** A clone's own build comes before a package's. node-gyp-build reads the same variable. */
function coreFile(name: string): string | undefined {
  const root = process.env.POLYSEME_PREBUILD || packageRoot;
  return ['build', 'prebuilds'].map((folder) => join(root, folder, 'core', name)).find(existsSync);
}

let tried: { addon?: CoreAddon; whyNone?: string } | undefined;

export function coreAddon(): NonNullable<typeof tried> {
  if (tried) return tried;
  const platform = `${process.platform}-${process.arch}`;
  try {
    const path = coreFile(`${platform}.node`);
    if (!path) throw new Error(`there is no addon for ${platform}`);
    const addon: CoreAddon = createRequire(import.meta.url)(path);
    process.once('exit', addon.stopAllThreads);
    tried = { addon };
  } catch (cause) {
    tried = { whyNone: messageOf(cause).split('\n')[0]!.replace(/\.$/, '') };
  }
  return tried;
}

export function isWasm(engine: string | undefined): boolean {
  return WASM_ENGINES.includes(engine!);
}

/** Undefined if it was not built, or if this version of Node lacks its instructions. */
export function wasmCode(engine: string): Uint8Array | undefined {
  const path = coreFile(`${engine}.wasm`);
  const code = path ? readFileSync(path) : undefined;
  // Some flags of Node's, such as --jitless, take WebAssembly away.
  return code && globalThis.WebAssembly?.validate(code) ? code : undefined;
}

/** All that can run here, fastest first. */
export function* int8Engines(): Generator<string> {
  yield* coreAddon().addon?.engines ?? [];
  for (const engine of WASM_ENGINES) if (wasmCode(engine)) yield engine;
}

/** The one that POLYSEME_ENGINE names, or else the fastest. */
export function int8Engine(): string {
  const wanted = process.env.POLYSEME_ENGINE;
  for (const engine of int8Engines()) if (!wanted || engine === wanted) return engine;
  const usable = [...int8Engines()].join(', ');
  if (usable) {
    throw new PolysemeError(
      'DEVICE_UNAVAILABLE',
      `POLYSEME_ENGINE is "${wanted}", which cannot run here. Unset it, or name one of ${usable}.`,
    );
  }
  throw new PolysemeError(
    'ADDON_UNAVAILABLE',
    `The int8 core did not load, as an addon (${coreAddon().whyNone}) or as WebAssembly. ${howToRestore()}`,
  );
}
