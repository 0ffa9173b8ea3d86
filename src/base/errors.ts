import { isInUse, isWindows } from './windows.js';

export type ErrorCode =
  | 'INVALID_ARGUMENT'
  | 'FILE_NOT_FOUND'
  | 'IO_FAILED'
  | 'BAD_INPUT'
  | 'TOO_LARGE'
  | 'EMPTY_CORPUS'
  | 'TOO_FEW_USES'
  | 'UNKNOWN_WORD'
  | 'UNKNOWN_SYNSET'
  | 'BAD_MODEL'
  | 'MODEL_TOO_NEW'
  | 'MODEL_MISMATCH'
  | 'OUTPUT_EXISTS'
  | 'DOWNLOAD_FAILED'
  | 'QUEUE_FAILED'
  | 'MISSING_PACKAGE'
  | 'ADDON_UNAVAILABLE'
  | 'DEVICE_UNAVAILABLE'
  | 'COMPUTE_FAILED'
  | 'QUEUE_FULL'
  | 'BAD_TOKEN'
  | 'FORBIDDEN'
  | 'UNKNOWN_ROUTE'
  | 'CLOSED';

/** An error whose message names the place, the cause and the remedy. Its `code` is stable. */
export class PolysemeError extends Error {
  override readonly name = 'PolysemeError';

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

const NO_ROOM: Record<string, string> = {
  ENOSPC: 'ENOSPC: no space left on device. Make room, and run again.',
  EDQUOT: 'EDQUOT: disk quota exceeded. Make room, and run again.',
  EFBIG: 'EFBIG: file too large. Raise the limit on file size or use another disk, and run again.',
};
const IN_USE = 'it is read-only, or open in another program. Close it, or choose another name.';
const NO_WILDCARDS = " Windows' shells do not expand *, so name the files or their folder.";

/** Turns a failure to read or write `path` into a PolysemeError. */
export function fileError(path: string, cause: unknown): Error {
  if (cause instanceof PolysemeError || (cause as Error).name === 'AbortError')
    return cause as Error;
  const { code = '' } = cause as NodeJS.ErrnoException;
  if (code === 'ENOENT') {
    const hint = isWindows && path.includes('*') ? NO_WILDCARDS : '';
    return new PolysemeError('FILE_NOT_FOUND', `${path}: no such file or folder.${hint}`, {
      cause,
    });
  }
  const reason = isInUse(cause) ? `${code}: ${IN_USE}` : (NO_ROOM[code] ?? messageOf(cause));
  return new PolysemeError('IO_FAILED', `${path}: ${reason}`, { cause });
}

/** Awaits work on a file, naming the file if it fails. */
export function onFile<T>(path: string, work: Promise<T>): Promise<T> {
  return work.catch((cause: unknown) => {
    throw fileError(path, cause);
  });
}
