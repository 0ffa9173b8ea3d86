import type { FastifyReply } from 'fastify';
import type { Model } from '../tag/model.js';
import { ResponseWriter } from './connection.js';
import { logLineOf } from './failures.js';
import type { Metrics } from './metrics.js';
import type { Queue } from './queue.js';

/** What the routes share. */
export interface RouteContext {
  model: Model;
  queue: Queue;
  metrics: Metrics;
  token?: string;
  onWarning(message: string): void;
}

/** What a request asks of the model. */
interface ModelRequest {
  /** The most memory that its spans could take. */
  heapBytes: number;
  /** Writes the answer, and gives the number of documents that it tagged. */
  run(writer: ResponseWriter): Promise<number>;
}

/** Holds a place in the queue while a request is read and answered. A caller that has gone gets no answer. */
export async function respond(
  { queue, metrics, onWarning }: RouteContext,
  reply: FastifyReply,
  statedBytes: number,
  read: (
    hangUp: AbortSignal,
    roomFor: (bytes: number) => number,
  ) => ModelRequest | Promise<ModelRequest>,
): Promise<void> {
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
    const { heapBytes, run } = await read(hangUp, roomFor);
    const endWait = metrics.queueSeconds.startTimer({ lane: lane.name });
    await lane.run(heapBytes, hangUp, async () => {
      endWait();
      const endWork = metrics.computeSeconds.startTimer({ lane: lane.name });
      metrics.documents.inc(await run(writer));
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
