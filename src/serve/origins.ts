// Any web page can make its visitor's browser call a service on loopback: directly, when the browser
// sends the page's Origin, or under a name that the page's owner points there, which is then the Host.
import { BlockList, isIP, isIPv6 } from 'node:net';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { PolysemeError } from '../base/errors.js';
import { z } from '../base/zod.js';

const ANY = '*';
const LOOPBACK = new BlockList();
LOOPBACK.addSubnet('127.0.0.0', 8);
LOOPBACK.addAddress('::1', 'ipv6');

const PREFLIGHT_HEADERS = {
  'access-control-allow-headers': 'authorization, content-type',
  'access-control-max-age': 600,
};

export const hostSchema = z
  .string()
  .refine(
    (host) => host === ANY || (!/[*/]/.test(host) && nameIn(host) !== ''),
    'expected a name such as wsd.example.com, or *',
  )
  .transform((host) => (host === ANY ? ANY : nameIn(host)));

export const originSchema = z
  .string()
  .regex(/^(?:\*|[\w+.-]+:\/\/[^\s*/?#]+\/?)$/, 'expected one such as https://example.com, or *')
  .transform((origin) => origin.toLowerCase().replace(/\/$/, ''));

export function isLoopback(host: string): boolean {
  if (!isIP(host)) return /(?:^|\.)localhost$/i.test(host);
  return LOOPBACK.check(host, isIPv6(host) ? 'ipv6' : 'ipv4');
}

/** Refuses any Host but these, loopback's names and the address that was called. */
export function allowHosts(app: FastifyInstance, allowed: readonly string[]): void {
  if (allowed.includes(ANY)) return;
  // A connection's requests nearly always repeat one Host, which is then parsed once.
  let lastAllowed: string | undefined;
  app.addHook('onRequest', (request, _reply, done) => {
    const host = hostOf(request);
    if (host === undefined || host === lastAllowed) return done();
    const name = nameIn(host);
    const address = request.socket.localAddress?.replace(/^::ffff:/, '');
    if (!isLoopback(name) && name !== address && !allowed.includes(name))
      return done(forbidden('Host', '--allow-host (in the API, allowHost)'));
    lastAllowed = host;
    done();
  });
}

/** Refuses any Origin but the service's own and these, which may also read its answers (CORS). */
export function allowOrigins(app: FastifyInstance, allowed: readonly string[]): void {
  app.addHook('onRequest', (request, reply, done) => {
    const { origin } = request.headers;
    if (allowed.length > 0) reply.header('vary', 'origin');
    if (origin === undefined || origin.split('://')[1] === hostOf(request)) return done();
    if (!allowed.includes(origin) && !allowed.includes(ANY))
      return done(forbidden('Origin', '--allow-origin (in the API, allowOrigin)'));
    reply.header('access-control-allow-origin', origin);
    reply.header('access-control-expose-headers', 'retry-after');
    done();
  });
  app.options('/v1/*', (_request, reply) => reply.code(204).headers(PREFLIGHT_HEADERS).send());
}

/** Not `request.host`, which may come from X-Forwarded-Host: a page can set that. */
function hostOf({ headers }: FastifyRequest): string | undefined {
  return headers.host ?? (headers[':authority'] as string | undefined);
}

/** In lower case and without port or brackets; empty if it is no host. */
function nameIn(host: string): string {
  const url = `http://${host}`;
  return URL.canParse(url) ? new URL(url).hostname.replace(/^\[|\]$/g, '') : '';
}

function forbidden(header: string, option: string): PolysemeError {
  const message = `The service does not answer this ${header}. To allow it, start the service with ${option}.`;
  return new PolysemeError('FORBIDDEN', message);
}
