// What the scripts and benchmarks share. It uses no package, as it runs before any is installed.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));
export const python = process.env.PYTHON || 'python3';

export function cachePath(...parts) {
  const { POLYSEME_CACHE, XDG_CACHE_HOME } = process.env;
  return join(
    POLYSEME_CACHE || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'polyseme'),
    ...parts,
  );
}

/** Runs a command with its output on standard error, and returns whether it succeeded. */
export function attempt(command, args, options) {
  const { status, error } = spawnSync(command, args, {
    cwd: root,
    stdio: ['ignore', 2, 2],
    ...options,
  });
  if (error) fail(`Cannot run ${command} (${error.code}). Install it, and try again.`);
  return status === 0;
}

export function run(command, args, options) {
  if (!attempt(command, args, options)) fail(`Failed: ${command} ${args.join(' ')}`);
}

export function fail(message) {
  console.error(message);
  process.exit(1);
}

/** Does `work` unless the file at `stampPath` says that it was last done for the same `state`. */
export function unlessDone(stampPath, state, message, work) {
  if (existsSync(stampPath) && readFileSync(stampPath, 'utf8') === state) return;
  console.error(message);
  work();
  mkdirSync(dirname(stampPath), { recursive: true });
  writeFileSync(stampPath, state);
}
