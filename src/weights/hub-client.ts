import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { appendFile, open, readFile, rm, stat } from 'node:fs/promises';
import type { EnvHttpProxyAgent, Response } from 'undici';
import { messageOf, onFile, PolysemeError } from '../base/errors.js';
import { fetchOk, proxyAgent, reasonFor, retrying, StatusError } from '../base/http.js';
import type { HubSettings } from '../base/hub-settings.js';
import type { Watch } from '../base/watch.js';
import { z } from '../base/zod.js';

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
      const dispatcher = proxyAgent(timeoutMs);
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
  private get(route: string, headers?: Record<string, string>): Promise<Response> {
    return fetchOk(`${this.settings.endpoint}/${route}`, {
      headers: { ...headers, ...(this.token && { authorization: `Bearer ${this.token}` }) },
      dispatcher: this.dispatcher,
      signal: this.watch.signal,
    });
  }

  private retrying<T>(work: () => Promise<T>, progress?: () => Promise<number>): Promise<T> {
    return retrying(this.name, work, this.watch, progress).catch((error: unknown) => {
      this.watch.signal?.throwIfAborted();
      if (error instanceof PolysemeError) throw error;
      const isUnreadable = error instanceof z.ZodError || error instanceof SyntaxError;
      const reason = isUnreadable ? 'the answer is not a list of files' : reasonFor(error);
      throw failure(this.name, reason, this.remedyFor(error), error);
    });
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
