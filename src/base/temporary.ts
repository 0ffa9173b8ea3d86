import { createHash, randomBytes } from 'node:crypto';
import { mkdir, readdir, rm } from 'node:fs/promises';
import { hostname, tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { onFile } from './errors.js';
import { onceFree } from './windows.js';

// A process's number means something only on its own machine, and disks may be shared.
function prefixOf(path: string): string {
  return `.${basename(path)}.${createHash('sha256').update(hostname()).digest('hex').slice(0, 6)}-`;
}

/** Removes what killed processes left under `path`'s temporary names. */
export async function clearLeftovers(path: string): Promise<void> {
  const prefix = prefixOf(path);
  for (const name of await readdir(dirname(path)).catch(() => [])) {
    const owner =
      name.startsWith(prefix) && /^(\d+)-\w{8}\.partial$/.exec(name.slice(prefix.length));
    if (!owner || isRunning(Number(owner[1]))) continue;
    // It may be another user's, which is no reason to stop.
    await rm(join(dirname(path), name), { recursive: true }).catch(() => {});
  }
}

/** Gives `work` a hidden name beside `path` that tells its process, and removes what is left under it. */
export async function withTemporary<T>(
  path: string,
  work: (name: string) => Promise<T>,
): Promise<T> {
  const unique = `${process.pid}-${randomBytes(4).toString('hex')}`;
  const name = join(dirname(path), `${prefixOf(path)}${unique}.partial`);
  try {
    return await work(name);
  } finally {
    await onceFree(() => rm(name, { recursive: true, force: true }));
  }
}

export async function withScratchFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const stem = join(tmpdir(), 'polyseme');
  await clearLeftovers(stem);
  return withTemporary(stem, async (folder) => {
    await onFile(folder, mkdir(folder, { mode: 0o700 }));
    return work(folder);
  });
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}
