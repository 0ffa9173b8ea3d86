import type { FastifyReply } from 'fastify';
import type { Model } from '../tag/model.js';
import { hangUpOf, ResponseWriter } from './connection.js';
import { logLineOf } from './failures.js';
import type { Metrics } from './metrics.js';
import type { Place, Queue } from './queue.js';

/** What the routes share. */
export interface RouteContext {
  model: Model;
  dispatcher: Dispatcher;
  queue: Queue;
  metrics: Metrics;
  token?: string;
  onWarning(message: string): void;
}

/** What a request asks of the model. */
export interface Job {
  /** The most memory that its spans could take. */
  heapBytes: number;
  /** Writes the answer, and gives the number of documents that it tagged. */
  run(writer: ResponseWriter): Promise<number>;
}

/** Takes requests through the queue, and times them. */
export class Dispatcher {
  constructor(
    private readonly queue: Queue,
    private readonly metrics: Metrics,
    private readonly onWarning: (message: string) => void,
  ) {}

  /** Holds a place in the queue while a request is read and answered. A caller that has gone gets no answer. */
  async respond(
    reply: FastifyReply,
    bytes: number,
    read: (place: Place, hangUp: AbortSignal) => Job | Promise<Job>,
  ): Promise<void> {
    const { socket } = reply.request.raw;
    const hangUp = hangUpOf(socket);
    const place = this.queue.enter(bytes);
    const writer = new ResponseWriter(reply, () => this.queue.closingSinceMs);
    try {
      hangUp.throwIfAborted();
      await this.runInTurn(await read(place, hangUp), place, writer, hangUp);
      await writer.end();
    } catch (error) {
      const isAbandoned = hangUp.aborted || socket.destroyed;
      if (!isAbandoned && !writer.hasBegun) throw error;
      if (isAbandoned) this.metrics.abandoned.inc();
      else this.onWarning(logLineOf(error as Error, reply));
      // Once the status has gone, only a broken connection tells that the answer is not whole.
      reply.hijack().raw.destroy();
    } finally {
      this.queue.leave(place);
    }
  }

  private runInTurn(
    job: Job,
    { lane }: Place,
    writer: ResponseWriter,
    hangUp: AbortSignal,
  ): Promise<void> {
    const { queueSeconds, computeSeconds, documents } = this.metrics;
    const endWait = queueSeconds.startTimer({ lane: lane.name });
    const run = async (): Promise<void> => {
      endWait();
      const endWork = computeSeconds.startTimer({ lane: lane.name });
      documents.inc(await job.run(writer));
      endWork();
    };
    return lane.run(run, job.heapBytes, hangUp);
  }
}
