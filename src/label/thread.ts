// What each of threads.ts's workers runs.
import { parentPort, workerData } from 'node:worker_threads';
import { messageOf, PolysemeError } from '../base/errors.js';
import { Model } from '../tag/model.js';
import { labelChunk } from './chunk.js';
import { type Order, READY, type Reply } from './threads.js';

const port = parentPort!;
const { folders, placement, fingerprint }: Pick<Model, 'folders' | 'placement' | 'fingerprint'> =
  workerData;
const model = await Model.open(folders, placement, 1);
// The folder may have been replaced since the model was opened. This thread then takes no work.
if (model.fingerprint !== fingerprint) throw new Error('The model has changed.');

port.on('message', async ({ id, chunk, settings }: Order) => {
  try {
    const labelled = await labelChunk(model, chunk, settings);
    port.postMessage({ id, labelled } satisfies Reply, [labelled.output.buffer as ArrayBuffer]);
  } catch (error) {
    const code = error instanceof PolysemeError ? error.code : 'COMPUTE_FAILED';
    port.postMessage({ id, code, message: messageOf(error) } satisfies Reply);
  }
});
port.postMessage(READY);
