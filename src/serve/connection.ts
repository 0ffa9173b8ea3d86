import { type EventEmitter, once, setMaxListeners } from 'node:events';
import type { Socket } from 'node:net';
import { PassThrough } from 'node:stream';
import type { FastifyReply } from 'fastify';

/** How long a caller may take to send its request, or leave its answer unread. */
export const PATIENCE_MS = 60_000;
// A caller that reads as fast as it is answered never needs more.
const LEAST_PATIENCE_MS = 1000;
const WRITE_SIZE = 2 ** 16;

const hangUps = new WeakMap<Socket, AbortSignal>();

/** Aborts when the caller has gone. All requests of a connection share it. */
function hangUpOf(socket: Socket): AbortSignal {
  const known = hangUps.get(socket);
  if (known) return known;
  const controller = new AbortController();
  if (socket.destroyed) controller.abort();
  else socket.once('close', () => controller.abort());
  setMaxListeners(0, controller.signal); // a caller may pipeline any number
  hangUps.set(socket, controller.signal);
  return controller.signal;
}

/** Sends a short answer whole, and a long one as fast as it is read. Throws if the caller has gone. */
export class ResponseWriter {
  private unsent = '';
  private stream?: PassThrough;
  readonly socket: Socket;
  readonly hangUp: AbortSignal;

  /** Once the service is closing, all callers together have `PATIENCE_MS`. */
  constructor(
    private readonly reply: FastifyReply,
    private readonly service: { closingSinceMs?: number },
  ) {
    this.socket = reply.request.raw.socket;
    this.hangUp = hangUpOf(this.socket);
  }

  get hasBegun(): boolean {
    return this.stream !== undefined;
  }

  async write(text: string): Promise<void> {
    this.unsent += text;
    if (this.unsent.length < WRITE_SIZE) return;
    const bytes = Buffer.from(this.unsent);
    this.unsent = '';
    if (!this.stream) {
      this.hangUp.throwIfAborted();
      this.stream = new PassThrough();
      this.reply.send(this.stream);
    }
    for (let start = 0; start < bytes.length; start += WRITE_SIZE) {
      const hasRoom = this.stream.write(bytes.subarray(start, start + WRITE_SIZE));
      if (!hasRoom) await this.untilRead(this.stream, 'drain');
    }
  }

  /** Resolves when the answer has left this process. */
  async end(): Promise<void> {
    const { raw } = this.reply;
    this.hangUp.throwIfAborted();
    // An earlier answer on the connection may still be in the making, which is not the caller's fault.
    if (!raw.socket) await once(raw, 'socket', { signal: this.hangUp });
    if (this.stream) this.stream.end(this.unsent);
    else this.reply.send(this.unsent);
    if (!raw.writableFinished) await this.untilRead(raw, 'finish');
  }

  // A socket's own timeout would not do: it lets a second period pass if a write is pending.
  private async untilRead(emitter: EventEmitter, event: string): Promise<void> {
    const now = performance.now();
    const leftMs = (this.service.closingSinceMs ?? now) + PATIENCE_MS - now;
    const timer = setTimeout(() => this.socket.destroy(), Math.max(LEAST_PATIENCE_MS, leftMs));
    try {
      await once(emitter, event, { signal: this.hangUp });
    } finally {
      clearTimeout(timer);
    }
  }
}
