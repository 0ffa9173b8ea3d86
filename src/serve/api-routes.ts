import { Readable } from 'node:stream';
import type { FastifyInstance } from 'fastify';
import { validate } from '../base/validate.js';
import { serialised } from './answer.js';
import type { Desk } from './desk.js';
import type { Failure } from './failures.js';
import { documentsOf, optionsOf, type Query, readBody, sensesOptions } from './request.js';
import { bearerOf, tokenCheck } from './token.js';

/** The routes for programs, which all ask for the token if there is one. */
export async function apiRoutes(
  app: FastifyInstance,
  { desk, token }: { desk: Desk; token?: string },
): Promise<void> {
  const checkToken = tokenCheck(token);
  app.addHook('onRequest', async ({ headers }) => checkToken(bearerOf(headers.authorization)));
  // A body is read only once it has a place in the queue, and is JSON whatever it is labelled.
  app.addContentTypeParser('*', (_request, stream, done) => done(null, stream));

  app.post<{ Body?: Readable; Querystring: Query }>('/v1/tag', (request, reply) =>
    desk.attend(reply, Number(request.headers['content-length'] ?? 0), async (place, signal) => {
      const options = optionsOf(request.query);
      signal.throwIfAborted();
      const body = await readBody(request.body ?? Readable.from([]), (bytes) =>
        desk.queue.grow(place, bytes),
      );
      const tagged = await desk.tag(place, await documentsOf(body, signal), { ...options, signal });
      reply.type('application/json; charset=utf-8');
      return serialised(tagged);
    }),
  );

  app.get<{ Params: { word: string } }>('/v1/senses/:word', async (request, reply) => {
    const { word } = request.params;
    const { pos } = validate(sensesOptions, request.query, 'query');
    const senses = desk.model.senses(word, pos);
    if (senses.length > 0) return senses;
    const message = `The model does not know "${word}"${pos ? ` as ${pos}` : ''}.`;
    reply.code(404);
    return { error: { code: 'UNKNOWN_WORD', message } } satisfies Failure;
  });

  app.get('/metrics', (_request, reply) => {
    const { registry } = desk.metrics;
    reply.type(registry.contentType);
    return registry.metrics();
  });
}
