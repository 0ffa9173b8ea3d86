import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { appendFile, open, readFile, rm, stat } from 'node:fs/promises';
import { setTimeout } from 'node:timers/promises';
import { EnvHttpProxyAgent, fetch, type Response } from 'undici';
import { z } from 'zod';
import { messageOf, onFile, PolysemeError } from '../base/errors.js';
import type { HubSettings } from '../base/hub-settings.js';
import { notify, type Watch } from '../base/watch.js';

const RETRIES = 5;
const FIRST_WAIT_MS = 250;
const LONGEST_WAIT_MS = 300_000; // the hub counts requests over five minutes
const DROPPED =
  /^(?:ECONNRESET|ECONNREFUSED|EPIPE|ETIMEDOUT|EAI_AGAIN|UND_ERR_(?:SOCKET|RES_\w+|\w+_TIMEOUT))$/;

// These become file names. A mirror may leave them out, and the hub hides those of a gated model.
const checksum = z
  .string()
  .regex(/^(?:[\da-f]{40}|[\da-f]{64})$/)
  .optional()
  .catch(undefined);
const revisionSchema = z.object({ sha: checksum }).catch({});
const treeSchema = z.array(
  z.object({
    path: z.string(),
    size: z.int().nonnegative().default(0),
    oid: checksum,
    lfs: z.object({ oid: checksum }).nullish(),
  }),
);

export interface HubFile {
  path: string;
  size: number;
  /** The SHA-256 of a large file, or Git's SHA-1 of a small one. */
  checksum?: string;
  /** Names its contents. */
  id: string;
}

class StatusError extends Error {
  constructor(readonly response: Response) {
    super(`HTTP ${response.status}`);
  }
}

/** Lists and downloads one repository's files, through the proxy that the environment names. */
export class HubClient {
  private constructor(
    readonly name: string,
    readonly settings: HubSettings,
    readonly watch: Watch,
    private readonly token: string,
    private readonly dispatcher: EnvHttpProxyAgent,
  ) {}

  static async open(name: string, settings: HubSettings, watch: Watch): Promise<HubClient> {
    const { token, tokenFile, timeoutMs } = settings;
    const given = token || (tokenFile && (await readFile(tokenFile, 'utf8').catch(() => ''))) || '';
    try {
      // Without proxyTunnel, plain HTTP is forwarded: many proxies allow tunnels only for HTTPS.
      const options = { headersTimeout: timeoutMs, bodyTimeout: timeoutMs, proxyTunnel: false };
      const dispatcher = new EnvHttpProxyAgent(options);
      return new HubClient(name, settings, watch, given.replace(/\p{Cc}/gu, '').trim(), dispatcher);
    } catch (cause) {
      const remedy = 'Give HTTPS_PROXY and HTTP_PROXY as URLs, such as http://proxy:3128.';
      throw failure(name, messageOf(cause), remedy);
    }
  }

  close(): Promise<void> {
    return this.dispatcher.destroy();
  }

  /** The files at the top of the main branch. */
  async list(): Promise<{ commit: string; files: HubFile[] }> {
    const api = async (route: string): Promise<unknown> =>
      (await this.get(`api/models/${this.name}/${route}/main`)).json();
    const tree = await this.retrying(async () => treeSchema.parse(await api('tree')));
    // Some mirrors do not say which commit they hold.
    const revision = await this.retrying(() => api('revision')).catch(() => ({}));
    const commit = revisionSchema.parse(revision).sha ?? sha1(JSON.stringify(tree));
    const files = tree.map(({ path, size, oid, lfs }) => {
      const checksum = lfs ? lfs.oid : oid;
      return { path, size, checksum, id: checksum ?? sha1(`${commit}/${path}`) };
    });
    return { commit, files };
  }

  /** Adds to `partial` whatever it lacks of the file, and checks the whole. */
  async download(file: HubFile, partial: string): Promise<void> {
    const received = async (): Promise<number> => (await stat(partial)).size;
    for (let attempt = 0; attempt < 2; attempt++) {
      await appendFile(partial, '');
      await this.retrying(async () => this.resume(file, partial, await received()), received);
      if ((await received()) === file.size && (await matchesChecksum(file, partial))) return;
      await rm(partial);
    }
    throw failure(this.name, `${file.path} arrived damaged`, 'Check the mirror or the proxy.');
  }

  private async resume({ path, size }: HubFile, partial: string, start: number): Promise<void> {
    if (start >= size) return;
    const range = start > 0 ? { range: `bytes=${start}-` } : undefined;
    const response = await this.get(`${this.name}/resolve/main/${path}`, range);
    let done = response.status === 206 ? start : 0; // a server may ignore the range
    const output = await onFile(partial, open(partial, done > 0 ? 'a' : 'w'));
    try {
      for await (const bytes of response.body ?? []) {
        await onFile(partial, output.appendFile(bytes));
        done += bytes.length;
        if (done > size) return;
        const stage = `Downloading ${this.name}`;
        this.watch.onProgress?.({ stage, done, total: size, unit: 'bytes' });
      }
      await onFile(partial, output.sync());
    } finally {
      await output.close();
    }
  }

  /** fetch drops the token when it is redirected to another origin. */
  private async get(route: string, headers?: Record<string, string>): Promise<Response> {
    const response = await fetch(`${this.settings.endpoint}/${route}`, {
      headers: { ...headers, ...(this.token && { authorization: `Bearer ${this.token}` }) },
      dispatcher: this.dispatcher,
      signal: this.watch.signal,
    });
    if (response.ok) return response;
    await response.body?.cancel();
    throw new StatusError(response);
  }

  /** A failure does not count if `progress` has reached a new height. */
  private async retrying<T>(work: () => Promise<T>, progress = async () => 0): Promise<T> {
    for (let failures = 0, best = 0; ; failures++) {
      try {
        return await work();
      } catch (error) {
        this.watch.signal?.throwIfAborted();
        if (error instanceof PolysemeError) throw error;
        const reached = await progress();
        if (reached > best) [best, failures] = [reached, 0];
        const waitMs = waitAfter(error, FIRST_WAIT_MS * 2 ** failures);
        if (failures === RETRIES || waitMs > LONGEST_WAIT_MS)
          throw failure(this.name, reasonFor(error), this.remedyFor(error), error);
        const seconds = Math.ceil(waitMs / 1000);
        notify(this.watch, `${this.name}: ${reasonFor(error)}. Trying again in ${seconds} s.`);
        await setTimeout(waitMs, undefined, { signal: this.watch.signal });
      }
    }
  }

  private remedyFor(error: unknown): string {
    const status = error instanceof StatusError ? error.response.status : 0;
    if (status === 429) return 'Wait and run again, or set HF_TOKEN for a higher rate limit.';
    if (![401, 403, 404].includes(status))
      return 'Check the network and any proxy, and run again to resume. Or give a folder.';
    const token = this.token ? 'check that HF_TOKEN has access' : 'set HF_TOKEN';
    return `Check the name, or give a folder. For a gated or private model, accept its terms on the hub and ${token}.`;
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

function reasonFor(error: unknown): string {
  if (error instanceof z.ZodError || error instanceof SyntaxError)
    return 'the answer is not a list of files';
  const { message, code } = rootCause(error);
  return message || String(code);
}

function failure(name: string, reason: string, remedy: string, cause?: unknown): Error {
  const message = `Cannot download the encoder ${name} (${reason}). ${remedy}`;
  return new PolysemeError('DOWNLOAD_FAILED', message, { cause });
}

async function matchesChecksum({ checksum, size }: HubFile, path: string): Promise<boolean> {
  if (!checksum) return true;
  const hash =
    checksum.length === 64 ? createHash('sha256') : createHash('sha1').update(`blob ${size}\0`);
  for await (const bytes of createReadStream(path)) hash.update(bytes);
  return hash.digest('hex') === checksum;
}

function sha1(text: string): string {
  return createHash('sha1').update(text).digest('hex');
}
