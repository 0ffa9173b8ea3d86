import { lock } from 'proper-lockfile';
import { fileError, PolysemeError } from './errors.js';

const RETRY_MS = 250;

/** Keeps other runs out of `output`'s work folder. A killed run's lock goes stale, and is waited out. */
export function lockWorkFolder(
  folder: string,
  output: string,
  staleMs: number,
  onLost: (error: Error) => void = () => {},
): Promise<() => Promise<void>> {
  const taken = (cause: unknown): Error => {
    const message = `Another run is writing ${output}. Wait for it, or choose another output.`;
    return new PolysemeError('OUTPUT_EXISTS', message, { cause });
  };
  return lock(folder, {
    realpath: false,
    stale: staleMs,
    update: 1000,
    retries: { retries: (staleMs + 2000) / RETRY_MS, factor: 1, minTimeout: RETRY_MS },
    onCompromised: (cause) => onLost(taken(cause)),
  }).catch((cause: NodeJS.ErrnoException) => {
    throw cause.code === 'ELOCKED' ? taken(cause) : fileError(output, cause);
  });
}
