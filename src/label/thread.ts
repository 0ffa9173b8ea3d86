// What each of threads.ts's workers runs.
import { workerData } from 'node:worker_threads';
import { answerOrders } from '../base/threads.js';
import { Model } from '../tag/model.js';
import { labelChunk } from './chunk.js';
import type { Order } from './threads.js';

const { folders, placement, fingerprint }: Pick<Model, 'folders' | 'placement' | 'fingerprint'> =
  workerData;
const model = await Model.open(folders, placement, 1);
// The folder may have been replaced since the model was opened. This thread then takes no work.
if (model.fingerprint !== fingerprint) throw new Error('The model has changed.');

answerOrders(
  ({ chunk, settings }: Order) => labelChunk(model, chunk, settings),
  ({ output }) => [output.buffer],
);
