import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import type { Job } from 'bullmq';
import { PolysemeError } from '../../base/errors.js';
import { validate } from '../../base/validate.js';
import { notify, watchOptions } from '../../base/watch.js';
import { z } from '../../base/zod.js';
import { checkModel, type Model } from '../../tag/model.js';
import { charsToKeepBusy } from '../../tag/read-ahead.js';
import { tagLocally } from '../../tag/tag-chunk.js';
import { Connection, queueSchema } from './connection.js';
import { type ChunkJob, JOB_CHARS, queueName, sendResult } from './protocol.js';

// A killed worker's chunks go to another after about ten seconds.
const TIMING = {
  lockDuration: 8000,
  lockRenewTime: 2000,
  stalledInterval: 1000,
  maxStalledCount: 3,
  runRetryDelay: 1000,
  drainDelay: 1,
};
// After a restart of Redis, the right run may speak up later than another.
const BEATS_BEFORE_REFUSAL = 3;
// One on its way from Redis and one on its way back, beside those that are being tagged.
const CHUNKS_IN_TRANSIT = 2;

const workerOptions = z.strictObject({
  ...watchOptions.shape,
  /** The URL of the Redis on which runs hand out chunks. */
  queue: queueSchema,
});
export type WorkerOptions = z.input<typeof workerOptions>;

/**
 * Tags the chunks of every run that has this model. When `signal` aborts, it finishes those in
 * hand and resolves with the number of documents that it tagged.
 */
export async function worker(model: Model, options: WorkerOptions): Promise<number> {
  checkModel(model, 'worker');
  const { queue, ...watch } = validate(workerOptions, options, 'worker');
  const capacity = CHUNKS_IN_TRANSIT + Math.ceil(charsToKeepBusy(model) / JOB_CHARS);
  const self = { id: randomUUID(), model: model.fingerprint, capacity };
  const connection = await Connection.open(queue, 'workers', self, watch);
  const { ended, name } = connection;

  let documents = 0;
  let failure: unknown;
  const tag = async ({ id, data: { run, settings, chunk } }: Job<ChunkJob>): Promise<void> => {
    const tagged = await tagLocally(model, chunk, settings).catch((error: unknown) => {
      failure ??= error;
      ended.abort(error); // or a worker with a broken GPU would fail every chunk
      throw error;
    });
    await sendResult(connection.redis, run, id!, tagged);
    documents += tagged.documents;
  };
  const consumer = new connection.bullmq.Worker(queueName(self.model), tag, {
    ...connection.shared,
    ...TIMING,
    concurrency: capacity,
  });
  consumer.on('error', () => {}); // an outage or a lost lock, for both of which the run makes up
  notify(watch, `Working for ${name} with the model ${self.model}.`);

  let beatsUnwanted = 0;
  connection.stayPresent((runs) => {
    const isUnwanted = runs.length > 0 && runs.every((run) => run.model !== self.model);
    beatsUnwanted = isUnwanted ? beatsUnwanted + 1 : 0;
    if (beatsUnwanted < BEATS_BEFORE_REFUSAL) return;
    throw new PolysemeError(
      'MODEL_MISMATCH',
      `Refused: the run on ${name} has the model ${runs[0]!.model}, and this worker a different one, ${self.model}. Give both the same --model, --precision and version of polyseme.`,
    );
  });
  if (!ended.signal.aborted) await once(ended.signal, 'abort');
  await connection.close(() => consumer.close());
  void consumer.close(true);
  if (ended.signal.reason !== watch.signal?.reason) throw ended.signal.reason;
  if (failure) throw failure; // it came while the last chunks were being finished
  return documents;
}
