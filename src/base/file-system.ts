// Questions about paths, answered the way the system sees them: through links, and by inode.
import { createHash } from 'node:crypto';
import { type BigIntStats, constants, fstatSync } from 'node:fs';
import { access, chmod, chown, open, readlink, realpath, stat } from 'node:fs/promises';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { onFile } from './errors.js';
import { isWindows } from './windows.js';

/** Of a path or a file descriptor. Undefined if there is nothing there. */
export async function statOf(file: string | number): Promise<BigIntStats | undefined> {
  try {
    const options = { bigint: true } as const;
    return typeof file === 'number' ? fstatSync(file, options) : await stat(file, options);
  } catch {
    return undefined;
  }
}

export function isSameFile(a?: BigIntStats, b?: BigIntStats): boolean {
  // On Windows, some drives number every file 0, and a path and a descriptor may give different devices.
  const mark = isWindows ? 'birthtimeNs' : 'dev';
  return a !== undefined && a[mark] === b?.[mark] && a.ino === b.ino;
}

/** Of real paths, where there may be no file yet. Most disks of Windows and macOS ignore letter case. */
export function isSamePath(a: string, b: string): boolean {
  return isWindows || process.platform === 'darwin' ? a.toLowerCase() === b.toLowerCase() : a === b;
}

export function isUnchanged(then?: BigIntStats, now?: BigIntStats): boolean {
  return isSameFile(then, now) && then?.size === now?.size && then?.mtimeNs === now?.mtimeNs;
}

/** Where a write to `path` would land. Unlike `realpath`, it needs nothing to be there yet. */
export async function realPathOf(path: string): Promise<string> {
  try {
    return await realpath(path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT' || dirname(path) === path) throw error;
    const folder = await realPathOf(dirname(path));
    const link = await readlink(join(folder, basename(path))).catch(() => undefined);
    return link ? realPathOf(resolve(folder, link)) : join(folder, basename(path));
  }
}

/** Whether `path` is the folder or lies anywhere under it. Both are real paths. */
export function isWithin(path: string, folder: string): boolean {
  return join(path, sep).startsWith(join(folder, sep));
}

export function isWritable(path: string): Promise<boolean> {
  return access(path, constants.W_OK).then(
    () => true,
    () => false,
  );
}

/** Gives a new file the mode and owner of the one that it replaces, as far as the system allows. */
export async function copyPermissions(
  { uid, gid, mode }: BigIntStats,
  path: string,
): Promise<void> {
  // Anyone may set a group of their own, but only root may give a file away.
  await chown(path, -1, Number(gid)).catch(() => {});
  await chmod(path, Number(mode) & 0o777).catch(() => {});
  await chown(path, Number(uid), -1).catch(() => {});
}

export function sha256OfFile(path: string): Promise<string> {
  const digest = async (): Promise<string> => {
    const hash = createHash('sha256');
    // A stream's new buffer for each piece would set off full collections.
    const [file, buffer] = [await open(path), Buffer.allocUnsafe(2 ** 20)];
    try {
      for (;;) {
        const { bytesRead } = await file.read(buffer);
        if (bytesRead === 0) return hash.digest('hex');
        hash.update(buffer.subarray(0, bytesRead));
      }
    } finally {
      await file.close();
    }
  };
  return onFile(path, digest());
}
