// Where Windows' files differ from other systems'.
import { devNull } from 'node:os';
import { setTimeout } from 'node:timers/promises';

export const isWindows: boolean = process.platform === 'win32';

const WAITS_MS = [10, 20, 40, 80, 160, 320, 640, 1280];

/** Whether the cause may be that another program has the file open. */
export function isInUse(error: unknown): boolean {
  return isWindows && /^(?:EBUSY|EPERM)$/.test((error as NodeJS.ErrnoException).code ?? '');
}

/** A virus scanner opens each new file for a moment, and meanwhile it cannot be renamed, replaced or removed. */
export async function onceFree(change: () => Promise<void>): Promise<void> {
  for (const waitMs of WAITS_MS) {
    try {
      return await change();
    } catch (error) {
      if (!isInUse(error)) throw error;
      await setTimeout(waitMs);
    }
  }
  return change();
}

/** Node would take NUL for the name of a file, and make one that Explorer cannot delete. */
export function namesNullDevice(path: string): boolean {
  return isWindows && (/^(?:nul|\/dev\/null)$/i.test(path) || path.toLowerCase() === devNull);
}
