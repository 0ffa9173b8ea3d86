import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const packageRoot: string = fileURLToPath(new URL('../..', import.meta.url));

export function packageVersion(): string {
  return createRequire(import.meta.url)('../../package.json').version;
}

/** A file that the build compiles from WordNet. */
export function lexiconPath(name: string): string {
  return join(packageRoot, 'lexicon', name);
}

export const shippedModelPath: string = join(packageRoot, 'models', 'english');

export function cachePath(...parts: string[]): string {
  const { POLYSEME_CACHE, XDG_CACHE_HOME } = process.env;
  const root = POLYSEME_CACHE || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'polyseme');
  return join(root, ...parts);
}
