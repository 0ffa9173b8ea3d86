// What each of session.ts's threads runs.
import { workerData } from 'node:worker_threads';
import { answerOrders } from '../../base/threads.js';
import type { Batch } from '../batch.js';
import { Instance } from './instance.js';

let sound: Instance | undefined;

/** With no batch, it only opens the network. */
function run(batch: Batch | undefined): Float32Array {
  const instance = sound ?? new Instance(workerData);
  sound = undefined;
  const values = batch ? instance.run(batch) : new Float32Array();
  sound = instance;
  return values;
}

answerOrders(run, (values) => [values.buffer]);
