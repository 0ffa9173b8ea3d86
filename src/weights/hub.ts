import { createHash } from 'node:crypto';
import { createWriteStream, existsSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { downloadFile, HUB_URL, listFiles } from '@huggingface/hub';
import { lock } from 'proper-lockfile';
import { messageOf, PolysemeError } from '../base/errors.js';
import { cachePath } from '../base/paths.js';
import type { Watch } from '../base/watch.js';

const HUB_NAME = /^(?:\w[\w.-]*\/)?\w[\w.-]*$/;

/** From each group, the first file that the repository has is fetched. */
type Wanted = readonly (readonly string[])[];

/**
 * The folder that holds a Hugging Face repository's wanted files, downloading them the first time.
 * The folder gets its name only when every file is whole, so a cut download is never used.
 */
export async function fetchRepository(name: string, wanted: Wanted, watch: Watch): Promise<string> {
  if (!HUB_NAME.test(name)) throw new PolysemeError('FILE_NOT_FOUND', `${name}: no such folder.`);
  const folder = cachePath('encoders', name.replace('/', '--'));
  if (existsSync(folder)) return folder;
  if (/^(?:1|true|yes|on)$/i.test(process.env.HF_HUB_OFFLINE ?? '')) {
    throw new PolysemeError(
      'DOWNLOAD_FAILED',
      `${name} is not in the cache, and HF_HUB_OFFLINE is set.`,
    );
  }

  await mkdir(cachePath('encoders'), { recursive: true });
  const unlock = await lock(folder, {
    realpath: false,
    retries: { retries: 7200, factor: 1, minTimeout: 500 },
    onCompromised: () => {}, // at worst the files are fetched twice
  });
  const partial = `${folder}.partial-${process.pid}`;
  try {
    if (existsSync(folder)) return folder; // another process held the lock
    await mkdir(partial, { recursive: true });
    await download(name, wanted, partial, watch);
    await rename(partial, folder);
    return folder;
  } catch (cause) {
    watch.signal?.throwIfAborted();
    const reason = messageOf((cause as Error).cause ?? cause).split(/\.? URL: |\n/)[0];
    throw new PolysemeError(
      'DOWNLOAD_FAILED',
      `Cannot download the encoder ${name} (${reason}). Check the name and the network, or give a folder.`,
      { cause },
    );
  } finally {
    await rm(partial, { recursive: true, force: true });
    await unlock().catch(() => {});
  }
}

async function download(name: string, wanted: Wanted, folder: string, watch: Watch): Promise<void> {
  const hub = {
    repo: name,
    hubUrl: process.env.HF_ENDPOINT?.replace(/\/$/, '') || HUB_URL,
    accessToken: process.env.HF_TOKEN || undefined,
    fetch: ((url, init) => fetch(url, { ...init, signal: watch.signal })) as typeof fetch,
  };
  const listed = new Map<string, { size: number; sha256?: string }>();
  for await (const { path, size, lfs } of listFiles(hub))
    listed.set(path, { size, sha256: lfs?.oid });

  for (const choices of wanted) {
    const path = choices.find((choice) => listed.has(choice));
    if (!path) continue;
    const { size, sha256 } = listed.get(path)!;
    // The client would ask for these itself, with headers that some mirrors do not answer.
    const downloadInfo = { size, etag: '', url: `${hub.hubUrl}/${name}/resolve/main/${path}` };
    const blob = await downloadFile({ ...hub, path, downloadInfo });
    if (!blob) throw new Error(`${path} is listed but missing`);
    const hash = createHash('sha256');
    let done = 0;
    async function* counted(source: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
      for await (const bytes of source) {
        hash.update(bytes);
        done += bytes.length;
        watch.onProgress?.({ stage: `Downloading ${name}`, done, total: size, unit: 'bytes' });
        yield bytes;
      }
    }
    await pipeline(counted(blob.stream()), createWriteStream(join(folder, path), { flush: true }));
    if (done !== size || (sha256 && sha256 !== hash.digest('hex')))
      throw new Error(`${path} arrived damaged`);
  }
}
