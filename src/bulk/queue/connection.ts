import { isIP } from 'node:net';
import { setTimeout } from 'node:timers/promises';
import type { Redis } from 'ioredis';
import { messageOf, PolysemeError } from '../../base/errors.js';
import { optional } from '../../base/lazy.js';
import { notify, onAbort, type Watch } from '../../base/watch.js';
import { z } from '../../base/zod.js';
import { beat, leave, type Presence, type QueueSide } from './protocol.js';

const RECONNECT_MS = 500;
const BEAT_MS = 1000;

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

/** A run's or a worker's link to Redis. It waits out any outage: commands are held until that ends. */
export class Connection {
  /** Its URL without the password. */
  readonly name: string;
  readonly redis: Redis;
  /** Aborts with the caller's signal, on the first failure, or on closing. */
  readonly ended = new AbortController();
  private isWanted = false;

  private constructor(
    url: string,
    Client: typeof Redis,
    readonly bullmq: typeof import('bullmq'),
    private readonly side: QueueSide,
    readonly self: Presence,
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
  static async open(
    url: string,
    side: QueueSide,
    self: Presence,
    watch: Watch,
  ): Promise<Connection> {
    const [{ Redis }, bullmq] = await optional(
      Promise.all([import('ioredis'), import('bullmq')]),
      'A queue',
      'bullmq ioredis',
    );
    const connection = new Connection(url, Redis, bullmq, side, self);
    const { redis, name, ended } = connection;
    let fault: unknown;
    redis.on('error', (error) => (fault ??= error));
    await redis.connect().catch((error: unknown) => (fault ??= error));
    if (fault) {
      redis.disconnect();
      throw connection.errorOf(fault);
    }

    connection.isWanted = true;
    const stopListening = onAbort(watch.signal, () => ended.abort(watch.signal!.reason));
    onAbort(ended.signal, stopListening);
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
  private errorOf(error: unknown): PolysemeError {
    if (error instanceof PolysemeError) return error;
    const reason = messageOf(error) || (error as NodeJS.ErrnoException).code;
    const message = `${this.name}: ${reason?.replace(/\.$/, '')}. Check that Redis runs there, the password, and its free memory.`;
    return new PolysemeError('QUEUE_FAILED', message);
  }

  endOnFailure(work: Promise<unknown>): void {
    work.catch((error: unknown) => this.ended.abort(this.errorOf(error)));
  }

  /** Repeats who this is until the end, and tells `visit` who is on the other side. */
  stayPresent(visit: (others: Presence[]) => unknown): void {
    const beating = async (): Promise<never> => {
      for (;;) {
        await visit(await beat(this.redis, this.side, this.self));
        await setTimeout(BEAT_MS, undefined, { signal: this.ended.signal });
      }
    };
    this.endOnFailure(beating());
  }

  /** Tidying up is not worth waiting out an outage for, so `tidy` may be skipped or cut short. */
  async close(tidy: () => Promise<unknown>): Promise<void> {
    const { redis, side, self } = this;
    this.ended.abort(new PolysemeError('CLOSED', 'The run has ended.'));
    if (redis.status === 'ready') {
      const outage = new Promise((resolve) => redis.once('close', resolve));
      await Promise.race([tidy().then(() => leave(redis, side, self)), outage]).catch(() => {});
    }
    this.isWanted = false;
    redis.disconnect();
  }
}
