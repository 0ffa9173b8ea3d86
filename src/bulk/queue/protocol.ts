// What a run and its workers keep in Redis. None of it has to last: the run holds each chunk until
// its result is in, and everyone repeats who they are once a second.
import { createHash } from 'node:crypto';
import { promisify } from 'node:util';
import { constants, gunzip, gzip } from 'node:zlib';
import type { Redis } from 'ioredis';
import type { Chunk, ChunkSettings, TaggedChunk } from '../../tag/chunk.js';

export const JOB_CHARS = 2 ** 15;
const PRESENCE_SECONDS = 10;
const RESULT_SECONDS = 60;

/** A BullMQ job's data. */
export interface ChunkJob {
  run: string;
  settings: ChunkSettings;
  chunk: Chunk;
}

/** What a run or a worker says of itself. */
export interface Presence {
  id: string;
  /** Its model's fingerprint. */
  model: string;
  /** How many chunks a worker takes at once. */
  capacity?: number;
}
export type QueueSide = 'runs' | 'workers';

/** A queue for each model, so that no chunk can reach a worker with another. */
export function queueName(model: string): string {
  return `polyseme-${createHash('sha256').update(model).digest('hex').slice(0, 16)}`;
}

/** Says that `self` is alive, and lists those of the other side that are. */
export async function beat(redis: Redis, side: QueueSide, self: Presence): Promise<Presence[]> {
  const now = Number((await redis.time())[0]); // the machines' own clocks may differ
  const [others] = await Promise.all([
    redis.zrangebyscore(`polyseme:${side === 'runs' ? 'workers' : 'runs'}`, now, '+inf'),
    redis.zadd(`polyseme:${side}`, now + PRESENCE_SECONDS, JSON.stringify(self)),
    redis.zremrangebyscore(`polyseme:${side}`, '-inf', now),
    redis.expire(`polyseme:${side}`, PRESENCE_SECONDS),
  ]);
  return others.map((other) => JSON.parse(other));
}

export function leave(redis: Redis, side: QueueSide, self: Presence): Promise<unknown> {
  return redis.zrem(`polyseme:${side}`, JSON.stringify(self));
}

// Results are no jobs' return values, as BullMQ would keep a copy of each in its log of events.
const resultsOf = (run: string): string => `polyseme:results:${run}`;

export async function sendResult(
  redis: Redis,
  run: string,
  jobId: string,
  { output, ...rest }: TaggedChunk,
): Promise<void> {
  const heading = Buffer.from(`${JSON.stringify({ jobId, ...rest })}\n`);
  const packed = await promisify(gzip)(Buffer.concat([heading, output]), {
    level: constants.Z_BEST_SPEED,
  });
  // Those of a run that was killed expire.
  await Promise.all([
    redis.rpush(resultsOf(run), packed),
    redis.expire(resultsOf(run), RESULT_SECONDS),
  ]);
}

/** Waits for a result, and takes it with a few more if they are there. It blocks its connection. */
export async function takeResults(
  redis: Redis,
  run: string,
): Promise<(TaggedChunk & { jobId: string })[]> {
  const [first, more] = await Promise.all([
    redis.blpopBuffer(resultsOf(run), 0),
    redis.lpopBuffer(resultsOf(run), 63),
  ]);
  return Promise.all([first![1], ...(more ?? [])].map(unpackResult));
}

async function unpackResult(packed: Buffer): Promise<TaggedChunk & { jobId: string }> {
  const bytes = await promisify(gunzip)(packed, { chunkSize: 2 ** 18 });
  const end = bytes.indexOf('\n');
  return { ...JSON.parse(bytes.toString('utf8', 0, end)), output: bytes.subarray(end + 1) };
}

export function dropResults(redis: Redis, run: string): Promise<unknown> {
  return redis.del(resultsOf(run));
}
