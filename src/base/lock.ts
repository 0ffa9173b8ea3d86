import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { fileError, PolysemeError } from './errors.js';

const RETRY_MS = 250;

/** A run that stalls for long enough looks killed, and can lose its lock to another. */
export interface Lock {
  isHeld(): Promise<boolean>;
  /** Throws if the lock is lost. Call it before each change to what the lock protects. */
  check(): Promise<void>;
  /** Aborts within a second of the loss, so that long work can stop early. */
  readonly signal: AbortSignal;
  release(): Promise<void>;
}

/** Keeps other runs out of `output`'s work folder. A killed run's lock goes stale, and is waited out. */
export async function lockFolder(folder: string, output: string, staleMs: number): Promise<Lock> {
  const taken = (cause?: unknown): Error => {
    const message = `Another run is writing ${output}. Wait for it, or choose another output.`;
    return new PolysemeError('OUTPUT_EXISTS', message, { cause });
  };
  const path = `${resolve(folder)}.lock`;
  const owner = randomUUID();
  const lost = new AbortController();
  const isHeld = async (): Promise<boolean> =>
    !lost.signal.aborted && (await readFile(path, 'utf8').catch(() => '')) === owner;

  // It installs signal handlers, so a program that locks nothing should not load it.
  const { lock } = await import('proper-lockfile');
  const unlock = await lock(folder, {
    realpath: false,
    lockfilePath: path,
    fs: ownedLockFile(owner),
    stale: staleMs,
    update: 1000,
    retries: { retries: (staleMs + 2000) / RETRY_MS, factor: 1, minTimeout: RETRY_MS },
    onCompromised: (cause) => lost.abort(taken(cause)),
  }).catch((cause: NodeJS.ErrnoException) => {
    throw cause.code === 'ELOCKED' ? taken(cause) : fileError(output, cause);
  });
  return {
    signal: lost.signal,
    isHeld,
    async check() {
      if (!(await isHeld())) lost.abort(taken());
      lost.signal.throwIfAborted();
    },
    async release() {
      if (await isHeld()) await unlock().catch(() => {});
    },
  };
}

/** proper-lockfile's lock is an empty folder, which cannot tell whose it is. This makes it a file that can. */
function ownedLockFile(owner: string): object {
  return {
    ...fs,
    mkdir: (path: string, done: fs.NoParamCallback) =>
      // On a full disk the file is made but stays empty, and would then seem another run's.
      fs.writeFile(path, owner, { flag: 'wx' }, (error) =>
        error?.syscall === 'write' ? fs.unlink(path, () => done(error)) : done(error),
      ),
    rmdir: (path: string, done: fs.NoParamCallback) =>
      fs.unlink(path, (error) => (error ? fs.rmdir(path, done) : done(null))),
    // Called as the process ends.
    rmdirSync: (path: string) => fs.readFileSync(path, 'utf8') === owner && fs.unlinkSync(path),
  };
}
