import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import type { Queue } from 'bullmq';
import type { Redis } from 'ioredis';
import { sum } from '../../base/collections.js';
import { PolysemeError } from '../../base/errors.js';
import { validate } from '../../base/validate.js';
import { notify, type Watch } from '../../base/watch.js';
import { placeOf } from '../../corpus/record.js';
import type { Chunk, ChunkSettings, TaggedChunk } from '../../tag/chunk.js';
import type { Model } from '../../tag/model.js';
import type { ChunkTagger, OpenChunkTagger } from '../chunk-tagger.js';
import type { TagFilesOptions } from '../options.js';
import type { TagSummary } from '../summary.js';
import { tagThrough } from '../tag-files.js';
import { Connection, queueSchema } from './connection.js';
import {
  BEAT_MS,
  beat,
  CHUNK_CHARS,
  type ChunkJob,
  dropResults,
  leave,
  type Member,
  queueName,
  takeResults,
} from './protocol.js';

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
  const open: OpenChunkTagger = async ({ fingerprint }, settings, watch) =>
    new QueueChunkTagger(await Connection.open(url, watch), fingerprint, settings, watch);
  return tagThrough(open, model, paths, rest);
}

interface Pending {
  chunk: Chunk;
  resolve(tagged: TaggedChunk): void;
  reject(error: unknown): void;
  wasMissing?: boolean;
}

/** A chunk may be tagged twice, but only its first result is taken. */
class QueueChunkTagger implements ChunkTagger {
  readonly chunkChars = CHUNK_CHARS;
  private chunksInFlight = IN_FLIGHT.least;
  private readonly run: Member;
  private readonly queue: Queue<ChunkJob>;
  private readonly listener: Redis;
  private readonly pending = new Map<string, Pending>();
  /** Its reason is why. */
  private readonly ended = new AbortController();
  private workerCount?: number;

  constructor(
    private readonly connection: Connection,
    model: string,
    private readonly settings: ChunkSettings,
    private readonly watch: Watch,
  ) {
    this.run = { id: randomUUID(), model };
    this.queue = new connection.bullmq.Queue(queueName(model), {
      ...connection.shared,
      streams: { events: { maxLen: 100 } },
    });
    this.listener = connection.redis.duplicate();
    // The connection reports an outage, and a failed command throws.
    this.queue.on('error', () => {});
    this.listener.on('error', () => {});
    watch.signal?.addEventListener('abort', () => this.end(watch.signal!.reason), {
      signal: this.ended.signal,
    });
    this.endOnFailure(this.listen());
    this.endOnFailure(this.supervise());
  }

  shareOf(chars: number): number {
    return Math.max(1, chars / LARGE_CHUNK_CHARS) / this.chunksInFlight;
  }

  tag(chunk: Chunk): Promise<TaggedChunk> {
    return new Promise((resolve, reject) => {
      this.ended.signal.throwIfAborted();
      const jobId = `${this.run.id}-${chunk.first}-${chunk.part?.start ?? 0}`;
      this.pending.set(jobId, { chunk, resolve, reject });
      this.endOnFailure(this.send(jobId, chunk));
    });
  }

  async close(): Promise<void> {
    this.end(new PolysemeError('CLOSED', 'The run has ended.'));
    const { connection, queue, run } = this;
    this.listener.disconnect();
    await connection.whileUp(async () => {
      await Promise.all([...this.pending.keys()].map((jobId) => queue.remove(jobId)));
      await Promise.all([
        leave(connection.redis, 'runs', run),
        dropResults(connection.redis, run.id),
      ]);
      await queue.close();
    });
    connection.close();
  }

  private send(jobId: string, chunk: Chunk): Promise<unknown> {
    const job = { run: this.run.id, settings: this.settings, chunk };
    return this.queue.add('tag', job, { ...JOB_OPTIONS, jobId });
  }

  private async listen(): Promise<never> {
    for (;;) {
      for (const { jobId, ...tagged } of await takeResults(this.listener, this.run.id)) {
        this.pending.get(jobId)?.resolve(tagged);
        this.pending.delete(jobId);
      }
    }
  }

  private async supervise(): Promise<never> {
    for (;;) {
      this.fitTo(await beat(this.connection.redis, 'runs', this.run));
      await this.resendLost();
      await setTimeout(BEAT_MS, undefined, { signal: this.ended.signal });
    }
  }

  private fitTo(everyone: readonly Member[]): void {
    const workers = everyone.filter(({ model }) => model === this.run.model);
    const wanted = IN_FLIGHT.perCapacity * sum(workers.map(({ capacity = 0 }) => capacity));
    this.chunksInFlight = Math.min(IN_FLIGHT.most, Math.max(IN_FLIGHT.least, wanted));
    if (workers.length === 0 && this.workerCount !== 0) {
      const message = `Waiting for a worker with the model ${this.run.model} on ${this.connection.name}.`;
      notify(this.watch, message);
    }
    this.workerCount = workers.length;
  }

  /** BullMQ hands a dead worker's chunks on; this makes up for what a restart of Redis loses. */
  private async resendLost(): Promise<void> {
    const sent = [...this.pending];
    const queued = new Set(await this.queue.getRanges(['waiting', 'active'], 0, -1));
    const lost = sent.filter(([jobId, pending]) => {
      // The first time, its result may be on the way.
      const isLost = pending.wasMissing && !queued.has(jobId);
      pending.wasMissing = !isLost && !queued.has(jobId);
      return isLost && this.pending.has(jobId);
    });
    await Promise.all(
      lost.map(async ([jobId, { chunk }]) => {
        const job = await this.queue.getJob(jobId);
        if (!job?.finishedOn) return this.send(jobId, chunk);
        const message = `${placeOf(chunk.records[0]!)}: several workers failed on the ${chunk.records.length} record(s) from here: ${job.failedReason}`;
        throw new PolysemeError('COMPUTE_FAILED', message);
      }),
    );
  }

  private endOnFailure(work: Promise<unknown>): void {
    work.catch((error: unknown) => this.end(this.connection.errorOf(error)));
  }

  private end(reason: unknown): void {
    this.ended.abort(reason);
    for (const { reject } of this.pending.values()) reject(reason);
  }
}
