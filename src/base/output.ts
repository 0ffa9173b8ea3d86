import { createWriteStream, existsSync, type Stats } from 'node:fs';
import { mkdir, readdir, rename, rm, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { fileError, onFile, PolysemeError } from './errors.js';
import { clearLeftovers, temporaryName } from './temporary.js';

export function outputExists(path: string): PolysemeError {
  return new PolysemeError(
    'OUTPUT_EXISTS',
    `${path} exists already. Choose another name, or give --force.`,
  );
}

/** Called before any long work, so that a bad output path costs nothing. */
export async function checkOutputFile(
  path: string,
  force: boolean,
  inputs: readonly string[],
): Promise<void> {
  if (/\.zst$/i.test(path))
    throw new PolysemeError('INVALID_ARGUMENT', `${path}: cannot write .zst. Use .gz.`);
  await clearLeftovers(path);
  const statOf = (name: string): Promise<Stats | undefined> => stat(name).catch(() => undefined);
  const found = await statOf(path);
  for (const input of found?.isFile() ? inputs : []) {
    const other = await statOf(input);
    if (other?.ino === found?.ino && other?.dev === found?.dev) {
      throw new PolysemeError(
        'OUTPUT_EXISTS',
        `${path} is also an input, and would be lost. Choose another name.`,
      );
    }
  }
  if (found?.isDirectory())
    throw new PolysemeError('OUTPUT_EXISTS', `${path} is a folder; expected a file's name.`);
  if (found?.isFile() && !force) throw outputExists(path);
  await onFile(path, mkdir(dirname(path), { recursive: true }));
}

/** Such as /dev/null or a named pipe, which must never be replaced. */
export async function namesDevice(path: string): Promise<boolean> {
  return (await stat(path).catch(() => undefined))?.isFile() === false;
}

type Pieces = Iterable<string | Uint8Array> | AsyncIterable<string | Uint8Array>;

/** The file gets its name only when it is whole. It is compressed if the name ends in .gz. */
export async function writeWhole(path: string, pieces: Pieces): Promise<void> {
  const isDevice = await namesDevice(path);
  const partial = isDevice ? path : temporaryName(path);
  try {
    const file = createWriteStream(partial, { flush: !isDevice });
    await (/\.gz$/i.test(path) ? pipeline(pieces, createGzip(), file) : pipeline(pieces, file));
    if (!isDevice) await rename(partial, path);
  } catch (error) {
    if (!isDevice) await rm(partial, { force: true });
    throw (error as NodeJS.ErrnoException).syscall ? fileError(path, error) : error;
  }
}

/** Fills a folder under a temporary name, then puts it in the place of whatever was at `path`. */
export async function writeWholeFolder(
  path: string,
  fill: (folder: string) => Promise<void>,
): Promise<void> {
  const partial = temporaryName(path);
  const previous = temporaryName(path);
  try {
    await onFile(path, mkdir(partial, { recursive: true }));
    await fill(partial);
    if (existsSync(path)) await onFile(path, rename(path, previous));
    await onFile(path, rename(partial, path));
    await rm(previous, { recursive: true, force: true });
  } finally {
    await rm(partial, { recursive: true, force: true });
  }
}

/** `--force` may replace a folder that polyseme wrote, which holds only its `files`, and no other. */
export async function checkOutputFolder(
  path: string,
  files: readonly string[],
  force: boolean,
): Promise<void> {
  await clearLeftovers(path);
  if (!existsSync(path)) return;
  const names = await readdir(path).catch(() => undefined);
  if (names?.length === 0) return;
  if (!names?.every((name) => files.includes(name) || name === '.DS_Store')) {
    throw new PolysemeError(
      'OUTPUT_EXISTS',
      `${path} exists, and holds more than a model, so it is never replaced. Choose another name.`,
    );
  }
  if (!force) throw outputExists(path);
}

export { withScratchFolder } from './temporary.js';
