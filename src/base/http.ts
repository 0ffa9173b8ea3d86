// What every download shares: the environment's proxy, and trying again.
import { setTimeout } from 'node:timers/promises';
import { EnvHttpProxyAgent, fetch, type RequestInit, type Response } from 'undici';
import { PolysemeError } from './errors.js';
import { notify, type Watch } from './watch.js';

const RETRIES = 5;
const FIRST_WAIT_MS = 250;
const LONGEST_WAIT_MS = 300_000; // the hub counts requests over five minutes
const DROPPED =
  /^(?:ECONNRESET|ECONNREFUSED|EPIPE|ETIMEDOUT|EAI_AGAIN|UND_ERR_(?:SOCKET|RES_\w+|\w+_TIMEOUT))$/;

export class StatusError extends Error {
  constructor(readonly response: Response) {
    super(`HTTP ${response.status}`);
  }
}

export function proxyAgent(timeoutMs: number): EnvHttpProxyAgent {
  // Without proxyTunnel, plain HTTP is forwarded: many proxies allow tunnels only for HTTPS.
  const options = { headersTimeout: timeoutMs, bodyTimeout: timeoutMs, proxyTunnel: false };
  return new EnvHttpProxyAgent(options);
}

export async function fetchOk(url: string | URL, request: RequestInit): Promise<Response> {
  const response = await fetch(url, request);
  if (response.ok) return response;
  await response.body?.cancel();
  throw new StatusError(response);
}

/** Throws the last failure. One does not count if `progress` has reached a new height. */
export async function retrying<T>(
  name: string,
  work: () => Promise<T>,
  watch: Watch,
  progress = async (): Promise<number> => 0,
): Promise<T> {
  for (let failures = 0, best = 0; ; failures++) {
    try {
      return await work();
    } catch (error) {
      watch.signal?.throwIfAborted();
      if (error instanceof PolysemeError) throw error;
      const reached = await progress();
      if (reached > best) [best, failures] = [reached, 0];
      const waitMs = waitAfter(error, FIRST_WAIT_MS * 2 ** failures);
      if (failures === RETRIES || waitMs > LONGEST_WAIT_MS) throw error;
      const seconds = Math.ceil(waitMs / 1000);
      notify(watch, `${name}: ${reasonFor(error)}. Trying again in ${seconds} s.`);
      await setTimeout(waitMs, undefined, { signal: watch.signal });
    }
  }
}

/** The milliseconds to wait before another try. Infinity where trying again cannot help. */
function waitAfter(error: unknown, usualMs: number): number {
  if (!(error instanceof StatusError))
    return DROPPED.test(rootCause(error).code ?? '') ? usualMs : Infinity;
  const { status, headers } = error.response;
  if (status !== 408 && status !== 429 && status < 500) return Infinity;
  // The hub's own limit says `RateLimit: "api";r=0;t=SECONDS`. Retry-After has seconds or a date.
  const asked =
    headers.get('retry-after') ?? headers.get('ratelimit')?.match(/r=0;\s*t=(\d+)/)?.[1];
  if (!asked) return usualMs;
  const askedMs = /^\d+$/.test(asked) ? 1000 * Number(asked) : Date.parse(asked) - Date.now();
  return askedMs >= 0 ? askedMs : usualMs;
}

/** fetch itself says only "fetch failed". */
function rootCause(error: unknown): NodeJS.ErrnoException {
  const { cause } = error as Error;
  return cause instanceof Error ? rootCause(cause) : (error as Error);
}

export function reasonFor(error: unknown): string {
  const { message, code } = rootCause(error);
  return message || String(code);
}
