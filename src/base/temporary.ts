import { createHash, randomBytes } from 'node:crypto';
import { readdir, rm } from 'node:fs/promises';
import { hostname } from 'node:os';
import { basename, dirname, join } from 'node:path';

// A process's number means something only on its own machine, and disks may be shared.
function prefixOf(path: string): string {
  return `.${basename(path)}.${createHash('sha256').update(hostname()).digest('hex').slice(0, 6)}-`;
}

/** A hidden name beside `path`, which tells the process that it belongs to. */
export function temporaryName(path: string): string {
  const unique = `${process.pid}-${randomBytes(4).toString('hex')}`;
  return join(dirname(path), `${prefixOf(path)}${unique}.partial`);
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

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}
