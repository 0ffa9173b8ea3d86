import { setMaxListeners } from 'node:events';
import { z } from './zod.js';

/** How far one stage of a long call has come. `total` is missing where it cannot be known. */
export interface Progress {
  stage: string;
  done: number;
  total?: number;
  unit: string;
  /** Only in a notice, such as where a file was written. A notice counts nothing. */
  message?: string;
}

function callback<T>(): z.ZodOptional<z.ZodCustom<(value: T) => void, (value: T) => void>> {
  const isFunction = (value: unknown): boolean => typeof value === 'function';
  return z.custom<(value: T) => void>(isFunction, 'expected a function').optional();
}

/** The options by which a caller follows and cancels a long call. The library never prints. */
export const watchOptions = z.object({
  signal: z.instanceof(AbortSignal).optional(),
  onProgress: callback<Progress>(),
  onWarning: callback<string>(),
});

export type Watch = z.output<typeof watchOptions>;

/** Tells of something that is no cause for worry. What is goes to `onWarning`. */
export function notify({ onProgress }: Watch, message: string): void {
  onProgress?.({ stage: 'Notice', done: 0, unit: '', message });
}

/** Gives a watch's progress reports the name of the stage that they belong to. */
export function inStage({ onProgress, ...watch }: Watch, stage: string): Watch {
  return { ...watch, onProgress: onProgress && ((progress) => onProgress({ ...progress, stage })) };
}

/** For work that counts no items. `share` runs from 0 to 1. */
export function shareDone(stage: string, share: number): Progress {
  return { stage, done: 100 * share, total: 100, unit: '%' };
}

/** Calls `listener` on an abort, at once if that is past. Gives a function that stops listening. */
export function onAbort(signal: AbortSignal | undefined, listener: () => void): () => void {
  if (signal?.aborted) listener();
  // Any number of calls may share a signal, and Node would print a warning at the eleventh.
  if (signal) setMaxListeners(0, signal);
  signal?.addEventListener('abort', listener);
  return () => signal?.removeEventListener('abort', listener);
}
