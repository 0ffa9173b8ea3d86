import { isIP } from 'node:net';
import type { Redis } from 'ioredis';
import { z } from 'zod';
import { messageOf, PolysemeError } from '../../base/errors.js';
import { optional } from '../../base/lazy.js';
import { notify, type Watch } from '../../base/watch.js';

const RECONNECT_MS = 500;

// Strict, as a password with a bare / or # would pass for the host, which messages show.
export const queueSchema = z
  .string()
  .refine(
    (url) => /^rediss?:\/\/(?:[^/?#]*@)?[^/?#@]+(?:\/\d*)?$/.test(url) && URL.canParse(url),
    'expected redis://[USER:PASSWORD@]HOST[:PORT][/DB] or rediss://…, with any password percent-encoded',
  );

/** The client's own option would lose to the empty password that it reads in `redis://alice@host`. */
function withPassword(url: string, password = ''): string {
  return Object.assign(new URL(url), { password: encodeURIComponent(password) }).href;
}

/** A connection to Redis that waits out any outage: commands are held until it is back. */
export class Connection {
  /** Its URL without the password. */
  readonly name: string;
  readonly redis: Redis;
  private isWanted = false;

  private constructor(
    url: string,
    Client: typeof Redis,
    readonly bullmq: typeof import('bullmq'),
  ) {
    const { protocol, host, hostname, pathname, password } = new URL(url);
    this.name = `${protocol}//${host}${pathname}`;
    const isAddress = hostname.startsWith('[') || isIP(hostname) !== 0;
    this.redis = new Client(
      password ? url : withPassword(url, process.env.POLYSEME_QUEUE_PASSWORD),
      {
        // Node sends no server name unless told to, and hosted servers route by it. It may not be an address.
        tls: protocol === 'rediss:' ? { servername: isAddress ? undefined : hostname } : undefined,
        lazyConnect: true,
        keepAlive: 10_000,
        maxRetriesPerRequest: null,
        // Its duplicates share this, so none of them holds the process once it is closed.
        retryStrategy: () => (this.isWanted ? RECONNECT_MS : null),
      },
    );
  }

  /** A Redis that does not answer at the start is an error, as its address is likely wrong. */
  static async open(url: string, watch: Watch): Promise<Connection> {
    const [{ Redis }, bullmq] = await optional(
      Promise.all([import('ioredis'), import('bullmq')]),
      'A queue',
      'bullmq ioredis',
    );
    const connection = new Connection(url, Redis, bullmq);
    const { redis, name } = connection;
    let fault: unknown;
    redis.on('error', (error) => (fault ??= error));
    await redis.connect().catch((error: unknown) => (fault ??= error));
    if (fault) {
      connection.close();
      throw connection.errorOf(fault);
    }

    connection.isWanted = true;
    const watchForOutage = (): void => {
      redis.once('reconnecting', () => {
        watch.onWarning?.(`Lost ${name}. Waiting for it to come back.`);
        redis.once('ready', () => {
          notify(watch, `${name} is back.`);
          watchForOutage();
        });
      });
    };
    watchForOutage();
    return connection;
  }

  /** Options for BullMQ. Its check of the server would print. */
  get shared(): { connection: Redis; skipVersionCheck: true } {
    return { connection: this.redis, skipVersionCheck: true };
  }

  /** It has no `cause`, as the client's errors hold their command, and AUTH holds the password. */
  errorOf(error: unknown): PolysemeError {
    if (error instanceof PolysemeError) return error;
    const reason = messageOf(error) || (error as NodeJS.ErrnoException).code;
    const message = `${this.name}: ${reason?.replace(/\.$/, '')}. Check that Redis runs there, the password, and its free memory.`;
    return new PolysemeError('QUEUE_FAILED', message);
  }

  /** For tidying up, which is not worth waiting out an outage for. */
  async whileUp(work: () => Promise<unknown>): Promise<void> {
    if (this.redis.status !== 'ready') return;
    const outage = new Promise((resolve) => this.redis.once('close', resolve));
    await Promise.race([work(), outage]).catch(() => {});
  }

  close(): void {
    this.isWanted = false;
    this.redis.disconnect();
  }
}
