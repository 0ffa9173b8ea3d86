import { parentPort, workerData } from 'node:worker_threads';
import { type ErrorCode, PolysemeError } from '../../base/errors.js';
import { type PublishedElmo, readPublished } from './published.js';

/** An error loses its class between threads, so its fields are sent. */
export type Answer = PublishedElmo | { code: ErrorCode; message: string };

try {
  const model = await readPublished(workerData);
  const buffers = Object.values(model.tensors).map(({ values }) => values.buffer as ArrayBuffer);
  parentPort!.postMessage(model, buffers);
} catch (error) {
  if (!(error instanceof PolysemeError)) throw error;
  parentPort!.postMessage({ code: error.code, message: error.message } satisfies Answer);
}
