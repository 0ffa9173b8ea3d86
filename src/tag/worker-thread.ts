// What each of workers.ts's threads runs.
import { workerData } from 'node:worker_threads';
import { answerOrders } from '../base/threads.js';
import { Model } from './model.js';
import type { Order } from './workers.js';

const { folders, placement, fingerprint }: Pick<Model, 'folders' | 'placement' | 'fingerprint'> =
  workerData;
const model = await Model.open(folders, placement, 1);
// The folder may have been replaced since the model was opened. This thread then takes no work.
if (model.fingerprint !== fingerprint) throw new Error('The model has changed.');

answerOrders(async ({ module, name, args }: Order) => (await import(module))[name](model, ...args));
