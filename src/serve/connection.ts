import { setMaxListeners } from 'node:events';
import type { Socket } from 'node:net';
import type { FastifyReply, FastifyRequest } from 'fastify';

/** How long a caller may take to send its request, or leave its answer unread. */
export const PATIENCE_MS = 60_000;

const hangUps = new WeakMap<Socket, AbortSignal>();

/** Aborts when the caller has gone. All requests of a connection share it. */
export function hangUpOf({ raw: { socket } }: FastifyRequest): AbortSignal {
  const known = hangUps.get(socket);
  if (known) return known;
  const controller = new AbortController();
  if (socket.destroyed) controller.abort();
  else socket.once('close', () => controller.abort());
  setMaxListeners(0, controller.signal); // a caller may pipeline any number
  hangUps.set(socket, controller.signal);
  return controller.signal;
}

/** Resolves when the answer has left this process, or the caller has gone. */
export function deliver(reply: FastifyReply, payload: unknown, hangUp: AbortSignal): Promise<void> {
  hangUp.throwIfAborted();
  return new Promise((resolve) => {
    const done = (): void => {
      hangUp.removeEventListener('abort', done);
      resolve();
    };
    hangUp.addEventListener('abort', done);
    reply.raw.on('finish', done).setTimeout(PATIENCE_MS, () => reply.raw.destroy());
    reply.send(payload);
  });
}
