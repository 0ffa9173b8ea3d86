import { readdir, stat } from 'node:fs/promises';
import { join, sep } from 'node:path';
import { onFile, PolysemeError } from '../base/errors.js';
import { STANDARD_INPUT } from '../base/files.js';
import { checkOutputFile } from '../base/output.js';
import type { Watch } from '../base/watch.js';
import { FORMAT_OF_EXTENSION, formatOfName } from './input-formats.js';
import { isKeyFile } from './unified.js';

// Hidden files, and the stages of a bootstrap whose output lies within its corpus's folder.
const NOT_INPUT = /^\.|\.unfinished$/;

export interface InputFile {
  path: string;
  bytes: number;
  modifiedMs: number;
  /** Its size is unknown, and it can be read only once. */
  isPipe?: boolean;
  /** It was found, and not named. */
  isInFolder?: boolean;
}

/** Opens up folders. It runs before any reading, so that a missing file is reported at once. */
export async function listFiles(paths: readonly string[], watch: Watch = {}): Promise<InputFile[]> {
  const files: InputFile[] = [];
  for (const path of paths) {
    const stats = path === STANDARD_INPUT ? undefined : await onFile(path, stat(path));
    if (!stats?.isDirectory()) {
      files.push({
        path,
        bytes: stats?.size ?? 0,
        modifiedMs: stats?.mtimeMs ?? Date.now(),
        isPipe: !stats?.isFile(),
      });
      continue;
    }
    for (const file of await listFolder(path, watch)) files.push(file);
  }
  return files;
}

async function listFolder(folder: string, watch: Watch): Promise<InputFile[]> {
  const names = await onFile(folder, readdir(folder, { recursive: true }));
  const files: InputFile[] = [];
  const skipped: string[] = [];
  for (const name of names.sort()) {
    if (name.split(sep).some((part) => NOT_INPUT.test(part))) continue;
    const path = join(folder, name);
    const stats = await onFile(path, stat(path));
    if (!stats.isFile() || isKeyFile(name)) continue;
    if (formatOfName(name))
      files.push({ path, bytes: stats.size, modifiedMs: stats.mtimeMs, isInFolder: true });
    else skipped.push(name);
  }
  const readable = [...FORMAT_OF_EXTENSION.keys(), 'data.xml']
    .map((extension) => `.${extension}`)
    .join(', ');
  if (files.length === 0)
    throw new PolysemeError('EMPTY_CORPUS', `${folder}: the folder holds no ${readable} file.`);
  if (skipped.length > 0) {
    watch.onWarning?.(
      `${folder}: skipped ${skipped.length} file(s) that are not ${readable}, such as ${skipped[0]}.`,
    );
  }
  return files;
}

/** As `checkOutputFile`, for a command that reads these files and folders. */
export async function checkOutputBeside(
  paths: readonly string[],
  output: string,
  force = false,
): Promise<void> {
  await checkOutputFile(
    output,
    force,
    (await listFiles(paths)).map(({ path }) => path),
  );
}
