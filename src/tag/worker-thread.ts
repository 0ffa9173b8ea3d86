// What each of workers.ts's threads runs.
import { workerData } from 'node:worker_threads';
import { answerOrders } from '../base/threads.js';
import { Model } from './model.js';
import { tagChunk } from './tag-chunk.js';
import type { ChunkOrder, ModelIdentity } from './workers.js';

const { folders, placement, fingerprint }: ModelIdentity = workerData;
const model = await Model.open(folders, placement, 1);
// The folder may have been replaced since the model was opened. This thread then takes no work.
if (model.fingerprint !== fingerprint) throw new Error('The model has changed.');

answerOrders(([chunk, settings]: ChunkOrder, signal) => tagChunk(model, chunk, settings, signal));
