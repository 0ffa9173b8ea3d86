import { Readable } from 'node:stream';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { PolysemeError } from '../base/errors.js';
import { failure } from './failures.js';
import { type FormFields, MAX_PAGE_CHARS, sensesTable, tryPage, warning } from './page.js';
import { type RouteContext, respond } from './respond.js';
import { tokenCheck } from './token.js';

const SHOWN = { top: 4, details: true };
const MAX_FORM_BYTES = 2 ** 15;
const HEADERS = { 'content-type': 'text/html; charset=utf-8', 'cache-control': 'no-store' };

/** The page for people. Its form is posted, which keeps the text and the token out of any URL. */
export async function pageRoutes(app: FastifyInstance, context: RouteContext): Promise<void> {
  const { model, token, onWarning } = context;
  const checkToken = tokenCheck(token);
  const formOf = ({ body }: FastifyRequest): FormFields => {
    const fields = new URLSearchParams(body as string | undefined);
    return { text: fields.get('text') ?? '', token: token && (fields.get('token') ?? '') };
  };
  app.addContentTypeParser(
    'application/x-www-form-urlencoded',
    { parseAs: 'string', bodyLimit: MAX_FORM_BYTES },
    (_request, body, done) => done(null, body),
  );
  app.setErrorHandler<Error>((error, request, reply) => {
    const { message } = failure(error, reply, onWarning).error;
    return reply.headers(HEADERS).send(tryPage(formOf(request), warning(message)));
  });

  app.get('/', (request, reply) => reply.headers(HEADERS).send(tryPage(formOf(request))));

  app.post('/', async (request, reply) => {
    const form = formOf(request);
    const { text } = form;
    checkToken(form.token);
    if (text.length > MAX_PAGE_CHARS) {
      const message = `This page takes ${MAX_PAGE_CHARS} characters. For more, use POST /v1/tag.`;
      throw new PolysemeError('TOO_LARGE', message);
    }
    await respond(context, reply, Readable.from([text]), SHOWN, async (writer, _body, options) => {
      const tagged = await model.tag(text, options);
      reply.headers(HEADERS);
      await writer.write(tryPage(form, sensesTable(tagged, model)));
      return 1;
    });
  });
}
