import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import type { Job } from 'bullmq';
import { z } from 'zod';
import { PolysemeError } from '../../base/errors.js';
import { validate } from '../../base/validate.js';
import { notify, watchOptions } from '../../base/watch.js';
import { checkModel, type Model } from '../../tag/model.js';
import { charsToKeepBusy } from '../../tag/read-ahead.js';
import { tagLocally } from '../../tag/tag-chunk.js';
import { Connection, queueSchema } from './connection.js';
import {
  BEAT_MS,
  beat,
  CHUNK_CHARS,
  type ChunkJob,
  leave,
  type Member,
  queueName,
  sendResult,
} from './protocol.js';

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
  const { queue, signal, ...watch } = validate(workerOptions, options, 'worker');
  const connection = await Connection.open(queue, watch);
  const capacity = CHUNKS_IN_TRANSIT + Math.ceil(charsToKeepBusy(model) / CHUNK_CHARS);
  const member = { id: randomUUID(), model: model.fingerprint, capacity };
  const failure = new AbortController();
  const ended = AbortSignal.any([failure.signal, ...(signal ? [signal] : [])]);

  let documents = 0;
  const tag = async ({ id, data: { run, settings, chunk } }: Job<ChunkJob>): Promise<void> => {
    const tagged = await tagLocally(model, chunk, settings).catch((error: unknown) => {
      failure.abort(error); // or a worker with a broken GPU would fail every chunk
      throw error;
    });
    await sendResult(connection.redis, run, id!, tagged);
    documents += tagged.documents;
  };
  const consumer = new connection.bullmq.Worker(queueName(member.model), tag, {
    ...connection.shared,
    ...TIMING,
    concurrency: capacity,
  });
  consumer.on('error', () => {}); // an outage or a lost lock, for both of which the run makes up
  notify(watch, `Working for ${connection.name} with the model ${member.model}.`);

  stayPresent(connection, member, ended).catch((error: unknown) => {
    if (!ended.aborted) failure.abort(connection.errorOf(error));
  });
  if (!ended.aborted) await once(ended, 'abort');
  await connection.whileUp(async () => {
    await consumer.close();
    await leave(connection.redis, 'workers', member);
  });
  void consumer.close(true);
  connection.close();
  failure.signal.throwIfAborted();
  return documents;
}

/** Throws once there are runs, and none of them has the worker's model. */
async function stayPresent(
  { redis, name }: Connection,
  member: Member,
  signal: AbortSignal,
): Promise<never> {
  for (let beatsUnwanted = 0; ; await setTimeout(BEAT_MS, undefined, { signal })) {
    const runs = await beat(redis, 'workers', member);
    const isUnwanted = runs.length > 0 && runs.every(({ model }) => model !== member.model);
    beatsUnwanted = isUnwanted ? beatsUnwanted + 1 : 0;
    if (beatsUnwanted < BEATS_BEFORE_REFUSAL) continue;
    throw new PolysemeError(
      'MODEL_MISMATCH',
      `Refused: the run on ${name} has the model ${runs[0]!.model}, and this worker a different one, ${member.model}. Give both the same --model, --precision and version of polyseme.`,
    );
  }
}
