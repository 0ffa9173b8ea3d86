import type { FastifyInstance } from 'fastify';
import { optional } from '../base/lazy.js';
import { validate } from '../base/validate.js';
import type { z } from '../base/zod.js';
import { checkModel, type Model } from '../tag/model.js';
import { apiRoutes } from './api-routes.js';
import { failure } from './failures.js';
import { openApi } from './openapi.js';
import { routeOptions } from './options.js';
import { allowHosts, allowOrigins } from './origins.js';
import { pageRoutes } from './page-routes.js';
import { Queue } from './queue.js';

export interface PluginOptions extends z.input<typeof routeOptions> {
  /** Whoever loaded it closes it, after the application. */
  model: Model;
}

/** The service's routes, as a fastify plug-in. Its parsers, hooks and error handler stay inside it. */
export async function polyseme(app: FastifyInstance, options: PluginOptions): Promise<void> {
  checkModel(options.model, 'polyseme/fastify: model');
  const {
    token,
    allowHost,
    allowOrigin,
    maxQueue,
    onWarning = (message: string): void => app.log.error(message),
  } = validate(routeOptions, options, 'polyseme/fastify');
  const queue = new Queue(maxQueue);
  const { Metrics } = await optional(import('./metrics.js'), 'The service', 'fastify prom-client');
  const metrics = new Metrics(queue);
  const context = { model: options.model, queue, metrics, token, onWarning };

  app.removeAllContentTypeParsers();
  app.setErrorHandler<Error>((error, _request, reply) =>
    reply.send(failure(error, reply, onWarning)),
  );
  app.addHook('onResponse', (request, reply, done) => {
    metrics.requests.inc({ route: request.routeOptions.url, status: reply.statusCode });
    done();
  });
  app.addHook('preClose', () => queue.drain());
  if (allowHost) allowHosts(app, allowHost);
  if (allowOrigin) allowOrigins(app, allowOrigin);

  app.get('/healthz', () => 'ok\n');
  app.get('/readyz', () => {
    queue.checkOpen();
    return 'ok\n';
  });
  const description = JSON.stringify(openApi(app.prefix, token !== undefined));
  app.get('/openapi.json', (_request, reply) => reply.type('application/json').send(description));
  app.register(apiRoutes, context);
  app.register(pageRoutes, context);
}

export default polyseme;
