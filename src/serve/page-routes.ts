import { readFile } from 'node:fs/promises';
import type { FastifyInstance } from 'fastify';
import { validate } from '../base/validate.js';
import { page, securityPolicy } from '../pages/page.js';
import { readerPage } from './page.js';
import { glossesFor } from './page-glosses.js';
import { glossQuestion } from './page-messages.js';
import type { RouteContext } from './respond.js';
import { bearerOf, tokenCheck } from './token.js';

const MAX_QUESTION_BYTES = 2 ** 14;

/** The page for people. Its script tags through /v1/tag, as any program does. */
export async function pageRoutes(app: FastifyInstance, context: RouteContext): Promise<void> {
  const { model, token } = context;
  const checkToken = tokenCheck(token);

  app.get('/', async (_request, reply) => {
    const script = await readFile(new URL('reader.js', import.meta.url), 'utf8');
    const reader = readerPage(model, token !== undefined, script);
    reply.headers({
      'content-type': 'text/html; charset=utf-8',
      'content-security-policy': `${securityPolicy(reader)}; frame-ancestors 'self'`,
      'cache-control': 'no-cache',
    });
    return page(reader);
  });

  // It is posted, which keeps the text's words out of any URL, and so out of access logs.
  app.addContentTypeParser(
    'application/json',
    { parseAs: 'string', bodyLimit: MAX_QUESTION_BYTES },
    app.getDefaultJsonParser('error', 'error'),
  );
  app.post(
    '/',
    { onRequest: async ({ headers }) => checkToken(bearerOf(headers.authorization)) },
    async ({ body }) => glossesFor(validate(glossQuestion, body, 'body', 'BAD_INPUT'), model),
  );
}
