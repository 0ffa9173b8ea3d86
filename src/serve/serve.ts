import { type AddressInfo, isIPv6 } from 'node:net';
import type { FastifyInstance, FastifyReply } from 'fastify';
import { messageOf, PolysemeError } from '../base/errors.js';
import { optional } from '../base/lazy.js';
import { validate } from '../base/validate.js';
import { z } from '../base/zod.js';
import { pathsSchema } from '../corpus/read.js';
import { load, loadOptions } from '../tag/model.js';
import { PATIENCE_MS } from './connection.js';
import { failure } from './failures.js';
import { routeOptions } from './options.js';
import { isLoopback } from './origins.js';
import { polyseme } from './plugin.js';

const serveOptions = z.strictObject({
  ...loadOptions.shape,
  ...routeOptions.shape,
  /** Model folders, as `load` takes them. */
  model: pathsSchema.optional(),
  host: z.string().min(1, 'expected an address').default('127.0.0.1'),
  /** 0 takes any free one. */
  port: z.int().min(0).max(65_535).default(8080),
  /** False asks for no token, whatever the address. */
  auth: z.boolean().default(true),
});
export type ServeOptions = z.input<typeof serveOptions>;

export interface Service {
  url: string;
  /** Refuses new work, answers the requests in hand, and then frees the port and the model. */
  close(): Promise<void>;
}

/** Loads a model and serves it over HTTP. Resolves when it is listening. */
export async function serve(options: ServeOptions = {}): Promise<Service> {
  const settings = validate(serveOptions, options, 'serve');
  const { model: folders, host, port, auth, device, threads, precision, ...routes } = settings;
  const token = auth ? routes.token : undefined;
  if (auth && !token && !isLoopback(host)) {
    throw new PolysemeError(
      'INVALID_ARGUMENT',
      `Other machines may reach ${host}, so callers need a token. Set POLYSEME_TOKEN (in the API, token), or give --no-auth.`,
    );
  }

  const app = await application();
  const model = await load(folders, { device, threads, precision, onWarning: routes.onWarning });
  app.addHook('onClose', () => model.close());
  // A token keeps other sites' pages out by itself. Off loopback, the service's names are unknown.
  const allowHost = routes.allowHost ?? (!token && isLoopback(host) ? [] : undefined);
  const allowOrigin = routes.allowOrigin ?? (token ? undefined : []);
  app.register(polyseme, { ...routes, model, token, allowHost, allowOrigin });
  try {
    await app.listen({ host, port });
  } catch (cause) {
    await app.close();
    if (cause instanceof PolysemeError) throw cause;
    const message = `${messageOf(cause)}. Choose another --host or --port.`;
    throw new PolysemeError('IO_FAILED', message, { cause });
  }
  const address = app.server.address() as AddressInfo;
  return {
    url: `http://${isIPv6(host) ? `[${host}]` : host}:${address.port}`,
    close: async () => app.close(),
  };
}

async function application(): Promise<FastifyInstance> {
  const { fastify } = await optional(import('fastify'), 'The service', 'fastify prom-client');
  const app = fastify({
    requestTimeout: PATIENCE_MS,
    http: { connectionsCheckingInterval: 250 }, // by default a late request is noticed up to 30 s later
    routerOptions: { maxParamLength: 1000 },
    frameworkErrors: (error, _request, reply: FastifyReply) => reply.send(failure(error, reply)),
    // While it drains, for however long, it still answers its probes. Then only idle callers are left.
    pluginTimeout: 0,
    return503OnClosing: false,
    forceCloseConnections: true,
  });
  app.setNotFoundHandler(({ method }, reply) => {
    const message = `No ${method} route has this path. Tagging is POST /v1/tag, and /openapi.json lists the other routes.`;
    return reply.send(failure(new PolysemeError('UNKNOWN_ROUTE', message), reply));
  });
  return app;
}
