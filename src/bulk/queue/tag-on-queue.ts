import { randomUUID } from 'node:crypto';
import { sum } from '../../base/collections.js';
import { PolysemeError } from '../../base/errors.js';
import { validate } from '../../base/validate.js';
import { notify, onAbort, type Watch } from '../../base/watch.js';
import { placeOf } from '../../corpus/record.js';
import type { Chunk, ChunkSettings, TaggedChunk } from '../../tag/chunk.js';
import type { Model } from '../../tag/model.js';
import type { ChunkTagger } from '../chunk-tagger.js';
import type { TagFilesOptions } from '../options.js';
import type { TagSummary } from '../summary.js';
import { tagThrough } from '../tag-files.js';
import { Connection, queueSchema } from './connection.js';
import { type ChunkJob, dropResults, JOB_CHARS, queueName, takeResults } from './protocol.js';

// Three times what the workers hold lets the fast ones run on past a slow one.
const IN_FLIGHT = { perCapacity: 3, least: 8, most: 1024 };
// A chunk that one long document makes larger than this counts as several in flight.
const LARGE_CHUNK_CHARS = 2 ** 19;
const JOB_OPTIONS = {
  attempts: 3,
  removeOnComplete: true,
  removeOnFail: { count: 32 },
  stackTraceLimit: 0,
};

export type TagOnQueueOptions = TagFilesOptions & {
  /** The URL of the Redis on which workers wait. */
  queue: string;
};

/** As `tagFiles`, but workers do the tagging. `model` only tells which model they must have. */
export async function tagOnQueue(
  model: Model,
  paths: string | string[],
  options: TagOnQueueOptions,
): Promise<TagSummary> {
  const { queue, ...rest } = { ...options };
  const url = validate(queueSchema, queue, 'queue');
  return tagThrough((...args) => queueChunkTagger(url, ...args), model, paths, rest);
}

interface PendingChunk {
  chunk: Chunk;
  resolve(tagged: TaggedChunk): void;
  reject(error: unknown): void;
}

/** A chunk may be tagged twice, but only its first result is taken. */
async function queueChunkTagger(
  url: string,
  { fingerprint: model }: Model,
  settings: ChunkSettings,
  watch: Watch,
): Promise<ChunkTagger> {
  const run = randomUUID();
  const connection = await Connection.open(url, 'runs', { id: run, model }, watch);
  const queue = new connection.bullmq.Queue<ChunkJob>(queueName(model), {
    ...connection.shared,
    streams: { events: { maxLen: 100 } },
  });
  const listener = connection.redis.duplicate();
  // The connection reports an outage, and a failed command throws.
  queue.on('error', () => {});
  listener.on('error', () => {});

  const pending = new Map<string, PendingChunk>();
  const ended = connection.ended.signal;
  onAbort(ended, () => {
    for (const { reject } of pending.values()) reject(ended.reason);
  });
  const send = (jobId: string, chunk: Chunk): Promise<unknown> =>
    queue.add('tag', { run, settings, chunk }, { ...JOB_OPTIONS, jobId });
  const listen = async (): Promise<never> => {
    for (;;) {
      for (const { jobId, ...tagged } of await takeResults(listener, run)) {
        pending.get(jobId)?.resolve(tagged);
        pending.delete(jobId);
      }
    }
  };
  connection.endOnFailure(listen());

  /** BullMQ hands a dead worker's chunks on; this makes up for what a restart of Redis loses. */
  const resend = async (jobId: string): Promise<unknown> => {
    const chunk = pending.get(jobId)?.chunk;
    if (!chunk) return;
    const job = await queue.getJob(jobId);
    if (!job?.finishedOn) return send(jobId, chunk);
    const message = `${placeOf(chunk.records[0]!)}: several workers failed on the ${chunk.records.length} record(s) from here: ${job.failedReason}`;
    throw new PolysemeError('COMPUTE_FAILED', message);
  };

  let chunksInFlight = IN_FLIGHT.least;
  let hadWorkers = true;
  let missing: string[] = [];
  connection.stayPresent(async (everyone) => {
    const workers = everyone.filter((worker) => worker.model === model);
    const wanted = IN_FLIGHT.perCapacity * sum(workers.map(({ capacity = 0 }) => capacity));
    chunksInFlight = Math.min(IN_FLIGHT.most, Math.max(IN_FLIGHT.least, wanted));
    if (workers.length === 0 && hadWorkers)
      notify(watch, `Waiting for a worker with the model ${model} on ${connection.name}.`);
    hadWorkers = workers.length > 0;

    // They have had a beat, in case their results were on the way.
    await Promise.all(missing.map(resend));
    const sent = [...pending.keys()];
    const queued = new Set(await queue.getRanges(['waiting', 'active'], 0, -1));
    missing = sent.filter((jobId) => !queued.has(jobId));
  });

  return {
    chunkChars: JOB_CHARS,
    shareOf: (chars) => Math.max(1, chars / LARGE_CHUNK_CHARS) / chunksInFlight,
    tag: (chunk) =>
      new Promise((resolve, reject) => {
        ended.throwIfAborted();
        const jobId = `${run}-${chunk.first}-${chunk.part?.start ?? 0}`;
        pending.set(jobId, { chunk, resolve, reject });
        connection.endOnFailure(send(jobId, chunk));
      }),
    close() {
      listener.disconnect();
      return connection.close(async () => {
        await Promise.all([...pending.keys()].map((jobId) => queue.remove(jobId)));
        await dropResults(connection.redis, run);
        await queue.close();
      });
    },
  };
}
