import { availableParallelism } from 'node:os';
import type { FastifyReply } from 'fastify';
import { mapInOrder } from '../base/streams.js';
import type { Document, TaggedDocument } from '../corpus/document.js';
import type { TagOptions } from '../tag/decide.js';
import type { Model } from '../tag/model.js';
import type { Tagged } from './answer.js';
import { deliver, hangUpOf } from './connection.js';
import type { Metrics } from './metrics.js';
import type { Place, Queue } from './queue.js';

// A list is fed to the model bit by bit: enough to keep it busy, and little for others to wait behind.
const LIST_CHARS_AHEAD = 4096 * availableParallelism();
const MIN_DOCUMENT_CHARS = 128;

type Options = TagOptions & { signal: AbortSignal };

/** Takes requests through the queue to the model, and times them. */
export class Desk {
  constructor(
    readonly model: Model,
    readonly queue: Queue,
    readonly metrics: Metrics,
  ) {}

  /** Holds a place in the queue while an answer is made and sent. A caller that has gone gets none. */
  async attend(
    reply: FastifyReply,
    bytes: number,
    answer: (place: Place, hangUp: AbortSignal) => Promise<unknown>,
  ): Promise<void> {
    const hangUp = hangUpOf(reply.request);
    const place = this.queue.enter(bytes);
    try {
      await deliver(reply, await answer(place, hangUp), hangUp);
    } catch (error) {
      if (!hangUp.aborted && !reply.request.raw.socket.destroyed) throw error;
      this.metrics.abandoned.inc();
      reply.hijack();
    } finally {
      this.queue.leave(place);
    }
  }

  tag({ lane }: Place, input: Document | Document[], options: Options): Promise<Tagged> {
    const { queueSeconds, computeSeconds, documents } = this.metrics;
    const labels = { lane: lane.name };
    const arrivalMs = performance.now();
    return lane.run(async () => {
      const startMs = performance.now();
      queueSeconds.observe(labels, (startMs - arrivalMs) / 1000);
      const tagged = await (Array.isArray(input)
        ? this.tagList(input, options)
        : this.model.tag(input, options));
      computeSeconds.observe(labels, (performance.now() - startMs) / 1000);
      documents.inc(Array.isArray(input) ? input.length : 1);
      return tagged;
    }, options.signal);
  }

  private async tagList(documents: Document[], options: Options): Promise<TaggedDocument[]> {
    const tagged: TaggedDocument[] = [];
    const results = mapInOrder(
      documents,
      (document) => this.model.tag(document, options),
      LIST_CHARS_AHEAD,
      ({ text }) => Math.max(MIN_DOCUMENT_CHARS, text.length),
    );
    for await (const document of results) tagged.push(document);
    return tagged;
  }
}
