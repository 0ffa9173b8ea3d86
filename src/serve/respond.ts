import type { Readable } from 'node:stream';
import type { FastifyReply } from 'fastify';
import type { TagOptions } from '../tag/decide.js';
import type { Model } from '../tag/model.js';
import { mostHeapBytes } from './answer-size.js';
import { ResponseWriter } from './connection.js';
import { logLineOf } from './failures.js';
import type { Metrics } from './metrics.js';
import type { Queue } from './queue.js';
import { readBody } from './request.js';

/** What the routes share. */
export interface RouteContext {
  model: Model;
  queue: Queue;
  metrics: Metrics;
  token?: string;
  onWarning(message: string): void;
}

/**
 * Holds a place in the queue while a request is read and answered. A caller that has gone gets no
 * answer. `answer` runs in the request's turn, and gives the number of documents that it tagged.
 */
export async function respond(
  { queue, metrics, onWarning }: RouteContext,
  reply: FastifyReply,
  source: Readable,
  options: TagOptions,
  answer: (writer: ResponseWriter, body: Buffer, options: TagOptions) => Promise<number>,
): Promise<void> {
  const statedBytes = Number(reply.request.headers['content-length'] ?? 0);
  const writer = new ResponseWriter(reply, queue);
  const { hangUp } = writer;
  queue.checkOpen();
  let lane = queue.takePlace(statedBytes);
  // A body of no stated length changes lanes as it arrives.
  const roomFor = (bytes: number): number => {
    if (bytes > lane.maxBytes) {
      const wider = queue.takePlace(bytes);
      lane.held--;
      lane = wider;
    }
    return bytes <= statedBytes ? statedBytes : lane.maxBytes;
  };
  try {
    hangUp.throwIfAborted();
    const body = await readBody(source, roomFor);
    const endWait = metrics.queueSeconds.startTimer({ lane: lane.name });
    await lane.run(mostHeapBytes(body.length, options), hangUp, async () => {
      endWait();
      const endWork = metrics.computeSeconds.startTimer({ lane: lane.name });
      metrics.documents.inc(await answer(writer, body, { ...options, signal: hangUp }));
      endWork();
    });
    await writer.end();
  } catch (error) {
    const isAbandoned = hangUp.aborted || writer.socket.destroyed;
    if (!isAbandoned && !writer.hasBegun) throw error;
    if (isAbandoned) metrics.abandoned.inc();
    else onWarning(logLineOf(error as Error, reply));
    // Once the status has gone, only a broken connection tells that the answer is not whole.
    reply.hijack().raw.destroy();
  } finally {
    lane.held--;
  }
}
