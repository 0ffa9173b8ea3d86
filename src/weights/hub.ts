// The cache of encoders. It has the layout of Hugging Face's, so that Python and polyseme can share one:
// blobs/CHECKSUM holds a file, snapshots/COMMIT/NAME links to it, and refs/main names the commit.
import { existsSync } from 'node:fs';
import { copyFile, mkdir, readFile, rename, rm, symlink, writeFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { lock } from 'proper-lockfile';
import { onFile, PolysemeError } from '../base/errors.js';
import { type HubSettings, hubSettings } from '../base/hub-settings.js';
import { cachePath } from '../base/paths.js';
import type { Watch } from '../base/watch.js';
import type { HubClient, HubFile } from './hub-client.js';

const HUB_NAME = /^(?:\w[\w.-]*\/)?\w[\w.-]*$/;
const LOCK_RETRY_MS = 250;

/** One file of each group is needed. A group is in order of preference. */
type Wanted = readonly (readonly string[])[];

/**
 * A folder that holds the wanted files of a Hugging Face repository. Unless a cache has them all, the
 * missing ones are downloaded, with any `optional` files that the repository has. So a caller may ask
 * for a small file first, and for the large ones once it has read that.
 */
export async function fetchRepository(
  name: string,
  wanted: Wanted,
  watch: Watch,
  optional: readonly string[] = [],
): Promise<string> {
  if (!HUB_NAME.test(name)) throw new PolysemeError('FILE_NOT_FOUND', `${name}: no such folder.`);
  const settings = hubSettings();
  const cached = (await cachedFolders(name, settings)).find((folder) =>
    wanted.every((group) => group.some((file) => existsSync(join(folder, file)))),
  );
  if (cached) return cached;
  if (settings.isOffline) {
    throw new PolysemeError(
      'DOWNLOAD_FAILED',
      `${name} is not in the cache, and HF_HUB_OFFLINE is set. Unset it, or give a folder.`,
    );
  }

  const { HubClient } = await import('./hub-client.js');
  const hub = await HubClient.open(name, settings, watch);
  try {
    const folder = repositoryIn(settings.cache, name);
    return await onFile(folder, fillSnapshot(hub, folder, wanted, optional));
  } catch (error) {
    watch.signal?.throwIfAborted();
    throw error;
  } finally {
    await hub.close();
  }
}

function repositoryIn(cache: string, name: string): string {
  return join(cache, `models--${name.replace('/', '--')}`);
}

/** The folders where the repository's files may be. */
async function cachedFolders(name: string, { pythonCache }: HubSettings): Promise<string[]> {
  const folders = [cachePath('encoders', name.replace('/', '--'))]; // as version 0.1 stored them
  for (const cache of [cachePath('encoders'), pythonCache]) {
    const repository = repositoryIn(cache, name);
    const commit = await readFile(join(repository, 'refs', 'main'), 'utf8').catch(() => '');
    if (commit) folders.push(join(repository, 'snapshots', commit.trim()));
  }
  return folders;
}

async function fillSnapshot(
  hub: HubClient,
  repository: string,
  wanted: Wanted,
  optional: readonly string[],
): Promise<string> {
  const { commit, files } = await hub.list();
  const listed = (names: readonly string[]): HubFile[] =>
    names.flatMap((name) => files.filter(({ path }) => path === name));
  const needed = wanted.map((group) => {
    const [file] = listed(group);
    if (file) return file;
    throw new PolysemeError(
      'BAD_MODEL',
      `The repository ${hub.name} has no ${group.join(' or ')}. Choose another encoder, or give a folder that has one.`,
    );
  });

  const snapshot = join(repository, 'snapshots', commit);
  for (const folder of [snapshot, join(repository, 'blobs'), join(repository, 'refs')])
    await mkdir(folder, { recursive: true });
  // The optional files come first, so that a snapshot with all the needed ones is complete.
  for (const file of [...listed(optional), ...needed]) {
    const link = join(snapshot, file.path);
    const blob = join(repository, 'blobs', file.id);
    await withLock(blob, hub.watch.signal, async () => {
      if (existsSync(link)) return;
      if (!existsSync(blob)) await fetchBlob(hub, file, blob);
      await rm(link, { force: true }); // its blob may have been deleted
      // Some file systems have no links.
      await symlink(relative(snapshot, blob), link).catch(() => rename(blob, link));
    });
  }
  await writeFile(join(repository, 'refs', 'main'), commit);
  return snapshot;
}

/** A blob gets its name only when it is whole. Until then, any process can carry it on. */
async function fetchBlob(hub: HubClient, file: HubFile, blob: string): Promise<void> {
  const partial = `${blob}.partial`;
  const pythons = join(repositoryIn(hub.settings.pythonCache, hub.name), 'blobs', file.id);
  if (existsSync(pythons)) await copyFile(pythons, partial);
  await hub.download(file, partial);
  await rename(partial, blob);
}

/** Waits for as long as another process holds the lock. A killed process's lock goes stale. */
async function withLock(
  path: string,
  signal: AbortSignal | undefined,
  work: () => Promise<void>,
): Promise<void> {
  // If the lock is lost and two processes write at once, the checksum catches it.
  const options = { realpath: false, onCompromised: () => {} };
  for (; ; await setTimeout(LOCK_RETRY_MS, undefined, { signal })) {
    const unlock = await lock(path, options).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== 'ELOCKED') throw error;
    });
    if (unlock) return work().finally(() => unlock().catch(() => {}));
  }
}
