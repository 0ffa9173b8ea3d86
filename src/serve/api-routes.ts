import { Readable } from 'node:stream';
import type { FastifyInstance } from 'fastify';
import { validate } from '../base/validate.js';
import { writeAnswer } from './answer.js';
import type { Failure } from './failures.js';
import { documentsOf, optionsOf, type Query, sensesOptions } from './request.js';
import { type RouteContext, respond } from './respond.js';
import { bearerOf, tokenCheck } from './token.js';

/** The routes for programs, which all ask for the token if there is one. */
export async function apiRoutes(app: FastifyInstance, context: RouteContext): Promise<void> {
  const { model, metrics, token } = context;
  const checkToken = tokenCheck(token);
  app.addHook('onRequest', async ({ headers }) => checkToken(bearerOf(headers.authorization)));
  // A body is read only once it has a place in the queue, and is JSON whatever its type.
  app.addContentTypeParser('*', (_request, stream, done) => done(null, stream));

  app.post<{ Body?: Readable; Querystring: Query }>('/v1/tag', (request, reply) => {
    const { body = Readable.from([]), query } = request;
    return respond(context, reply, body, optionsOf(query), async (writer, json, options) => {
      reply.type('application/json; charset=utf-8');
      // It is parsed only in its turn, as JSON takes many times more memory once parsed.
      return writeAnswer(writer, model, await documentsOf(json, options.signal), options);
    });
  });

  app.get<{ Params: { word: string } }>('/v1/senses/:word', async (request, reply) => {
    const { word } = request.params;
    const { pos } = validate(sensesOptions, request.query, 'query');
    const senses = model.senses(word, pos);
    if (senses.length > 0) return senses;
    const message = `The model does not know "${word}"${pos ? ` as ${pos}` : ''}.`;
    reply.code(404);
    return { error: { code: 'UNKNOWN_WORD', message } } satisfies Failure;
  });

  app.get('/metrics', (_request, reply) => {
    const { registry } = metrics;
    reply.type(registry.contentType);
    return registry.metrics();
  });
}
