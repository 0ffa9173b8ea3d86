import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { insideBundle } from './bundle.js';

/**
 * A bundler moves this code out of its package, and the folders around it are then someone else's.
 * That is refused on import, before the native dependencies fail in ways that name no remedy.
 */
function ownPackage(): { root: string; version: string } {
  try {
    const root = fileURLToPath(new URL('../..', import.meta.url));
    const { name, version } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
    if (basename(name) === 'polyseme' && import.meta.url.includes('/base/paths.js'))
      return { root, version };
  } catch {
    // A CommonJS bundle has no URL, and an ES one may have no package.json above it.
  }
  throw insideBundle();
}

const { root, version } = ownPackage();

export const packageRoot: string = root;

export function packageVersion(): string {
  return version;
}

/** A file that the build compiles from WordNet. */
export function lexiconPath(name: string): string {
  return join(packageRoot, 'lexicon', name);
}

export const shippedModelPath: string = join(packageRoot, 'models', 'english');
export const fastModelPath: string = join(packageRoot, 'models', 'english-fast');
export const supplementPath: string = join(packageRoot, 'models', 'supplement.tsv');
export const senseEncoderPath: string = join(packageRoot, 'models', 'multilingual.safetensors');

export function cachePath(...parts: string[]): string {
  const { POLYSEME_CACHE, XDG_CACHE_HOME } = process.env;
  const cache = POLYSEME_CACHE || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'polyseme');
  return join(cache, ...parts);
}
