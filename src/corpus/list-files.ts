import { readdir, realpath, stat } from 'node:fs/promises';
import { join, relative, sep } from 'node:path';
import { fileError, onFile, PolysemeError } from '../base/errors.js';
import { STANDARD_INPUT } from '../base/files.js';
import type { Watch } from '../base/watch.js';
import { FORMAT_OF_EXTENSION, formatOfName } from './input-formats.js';
import { isKeyFile } from './unified.js';

// Hidden files, and the stages and report of a bootstrap whose output lies within its corpus's folder.
const NOT_INPUT = /^\.|\.unfinished(?:\.lock)?$|\.report\.html$/;
const DANGLING = /^(?:ENOENT|ENOTDIR|ELOOP)$/;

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

// So that a folder has the same order, and the same shards, on Windows.
const withSlashes = (path: string): string => path.replaceAll(sep, '/');

async function listFolder(folder: string, watch: Watch): Promise<InputFile[]> {
  const found = (await filesUnder(folder, [], watch))
    .filter(({ path }) => !isKeyFile(path))
    .sort((a, b) => (withSlashes(a.path) < withSlashes(b.path) ? -1 : 1));
  const files = found.filter(({ path }) => formatOfName(path));
  const skipped = found.filter(({ path }) => !formatOfName(path));
  const readable = [...FORMAT_OF_EXTENSION.keys(), 'data.xml']
    .map((extension) => `.${extension}`)
    .join(', ');
  if (files.length === 0)
    throw new PolysemeError('EMPTY_CORPUS', `${folder}: the folder holds no ${readable} file.`);
  if (skipped.length > 0) {
    watch.onWarning?.(
      `${folder}: skipped ${skipped.length} file(s) that are not ${readable}, such as ${relative(folder, skipped[0]!.path)}.`,
    );
  }
  return files;
}

/** Follows links, but not one that leads back to a folder `above`, whose files would come twice. */
async function filesUnder(folder: string, above: string[], watch: Watch): Promise<InputFile[]> {
  const real = await onFile(folder, realpath(folder));
  if (above.includes(real)) return [];
  const found: (InputFile | InputFile[])[] = [];
  for (const name of await onFile(folder, readdir(folder))) {
    if (NOT_INPUT.test(name)) continue;
    const path = join(folder, name);
    const stats = await stat(path).catch((cause: NodeJS.ErrnoException) => {
      if (!DANGLING.test(cause.code ?? '')) throw fileError(path, cause);
      watch.onWarning?.(`Skipped ${path}: it is a link that leads nowhere.`);
    });
    if (stats?.isDirectory()) found.push(await filesUnder(path, [...above, real], watch));
    else if (stats?.isFile())
      found.push({ path, bytes: stats.size, modifiedMs: stats.mtimeMs, isInFolder: true });
  }
  return found.flat();
}
