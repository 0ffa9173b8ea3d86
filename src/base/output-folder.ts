// A folder that exists is never renamed or removed: only polyseme's files in it are swapped. That
// keeps its mode, the links to it and anyone else's files, and works for `.` and for a mount point.
import { type BigIntStats, constants, existsSync } from 'node:fs';
import { access, mkdir, mkdtemp, readdir, rename, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { onFile } from './errors.js';
import {
  copyPermissions,
  isUnchanged,
  isWithin,
  isWritable,
  realPathOf,
  statOf,
} from './file-system.js';
import { lockFolder } from './lock.js';
import {
  changedMeanwhile,
  checkNotInput,
  type Inputs,
  keptAs,
  needsForce,
  prepareParent,
  refusal,
  spareName,
} from './output-checks.js';
import { clearLeftovers, withTemporary } from './temporary.js';

export interface FolderClaim {
  force: boolean;
  inputs: Inputs;
  /** The names of the files in `folder` that polyseme provably wrote. If it throws, there are none. */
  ownFiles(folder: string): Promise<readonly string[]>;
}

const SWAP_FOLDER = '.polyseme.swap';
// A folder that holds only these counts as empty: polyseme's work in progress, and the system's own.
const IGNORED = /^(?:\.polyseme\..*|\.DS_Store|lost\+found)$/;
const STALE_LOCK_MS = 3000;

export class OutputFolder {
  /** The files that may be replaced, as they were when the folder was claimed. */
  private readonly replaceable = new Map<string, BigIntStats | undefined>();

  private constructor(
    /** As it was given. */
    readonly path: string,
    /** Where its symbolic links lead. */
    readonly realPath: string,
  ) {}

  static async claim(path: string, claim: FolderClaim): Promise<OutputFolder> {
    const output = new OutputFolder(path, await onFile(path, realPathOf(path)));
    const found = await statOf(path);
    if (!found) await prepareParent(path, output.realPath);
    else if (found.isDirectory()) await onFile(path, output.claimContents(claim));
    else throw refusal(path, 'is a file, where a folder is to be written');
    return output;
  }

  /**
   * Where a run keeps its checkpoints: `OUTPUT.unfinished`. It is hidden in the output instead if
   * the parent is read-only, or is another file system, which may vanish with its container.
   */
  async workFolder(): Promise<string> {
    const parent = dirname(this.realPath);
    const [own, above] = [await statOf(this.realPath), await statOf(parent)];
    const staysInside = own && (own.dev !== above?.dev || !(await isWritable(parent)));
    return staysInside ? this.inside('.polyseme.unfinished') : `${this.realPath}.unfinished`;
  }

  /**
   * `OUTPUT` + `suffix`, for a file that must never lie in the folder. If the parent is read-only,
   * that name in the current folder, or failing that in a new temporary one.
   */
  async beside(suffix: string): Promise<string> {
    const named = resolve(this.path);
    const name = basename(named) + suffix;
    for (const folder of [dirname(named), process.cwd()]) {
      const isOutside = !isWithin(await realPathOf(folder), this.realPath);
      if (isOutside && (await isWritable(folder))) return join(folder, name);
    }
    return join(await onFile(tmpdir(), mkdtemp(join(tmpdir(), 'polyseme-'))), name);
  }

  /** `fill` writes into an empty folder. If its files would replace someone's, they get another place. */
  async write(fill: (folder: string) => Promise<void>): Promise<void> {
    // Within a mount point, only a folder inside it can be renamed into place.
    const isFolder = (await statOf(this.realPath))?.isDirectory();
    await withTemporary(isFolder ? this.inside('polyseme') : this.realPath, async (partial) => {
      await onFile(this.path, mkdir(partial, { recursive: true }));
      await fill(partial);
      try {
        if (!existsSync(this.realPath)) await rename(partial, this.realPath);
        else await this.swapping(() => this.swapIn(partial));
      } catch (error) {
        throw existsSync(partial) ? keptAs(await this.setAside(partial), this.path, error) : error;
      }
    });
  }

  private async claimContents({ force, inputs, ownFiles }: FolderClaim): Promise<void> {
    await access(this.realPath, constants.W_OK);
    await clearLeftovers(this.inside('polyseme'));
    const swap = this.inside(SWAP_FOLDER);
    if (existsSync(swap) || existsSync(`${swap}.lock`)) await this.swapping(async () => {});

    const entries = await readdir(this.realPath, { withFileTypes: true });
    const contents = entries.filter(({ name }) => !IGNORED.test(name));
    if (contents.length === 0) return;
    for (const { name } of contents) this.replaceable.set(name, await statOf(this.inside(name)));
    const own = await ownFiles(this.realPath).catch((): string[] => []);
    const other = contents.find((entry) => !entry.isFile() || !own.includes(entry.name));
    if (other) {
      const reason = `holds ${other.name}, which polyseme cannot tell is its own, so it is never replaced`;
      throw refusal(this.path, reason);
    }
    for (const { name } of contents) {
      // A model may lie in its corpus's folder, where its JSON files are listed but hold no text.
      if (!inputs.corpusThatReads?.(this.inside(name)))
        await checkNotInput(join(this.path, name), inputs);
    }
    if (!force) throw needsForce(this.path);
  }

  /** Moves the old files to `old`, and then the new ones to `new`, which is the point of no return. */
  private async swapIn(partial: string): Promise<void> {
    const old = new Map<string, BigIntStats>();
    for (const [name, then] of this.replaceable) {
      const now = await statOf(this.inside(name));
      if (now && isUnchanged(then, now)) old.set(name, now);
    }
    const present = await readdir(this.realPath);
    for (const name of await readdir(partial)) {
      const replaced = old.get(name);
      if (replaced) await copyPermissions(replaced, join(partial, name));
      else if (present.includes(name)) throw changedMeanwhile(join(this.path, name));
    }
    await mkdir(this.inside(SWAP_FOLDER, 'old'), { recursive: true });
    for (const name of old.keys())
      await rename(this.inside(name), this.inside(SWAP_FOLDER, 'old', name));
    await rename(partial, this.inside(SWAP_FOLDER, 'new'));
  }

  /** Completes a swap that has its `new`, and undoes any other, whether this run's or a killed one's. */
  private async settleSwap(): Promise<void> {
    const [old, fresh] = [this.inside(SWAP_FOLDER, 'old'), this.inside(SWAP_FOLDER, 'new')];
    const kept = existsSync(fresh) ? fresh : old;
    for (const name of existsSync(kept) ? await readdir(kept) : []) {
      if (existsSync(this.inside(name)))
        throw refusal(this.path, `holds ${name}, and so does ${kept}, left by a killed run`);
      await rename(join(kept, name), this.inside(name));
    }
    await rm(old, { recursive: true, force: true });
    await rm(this.inside(SWAP_FOLDER), { recursive: true, force: true });
  }

  private async swapping(work: () => Promise<void>): Promise<void> {
    const lock = await lockFolder(this.inside(SWAP_FOLDER), this.path, STALE_LOCK_MS);
    try {
      await this.settleSwap();
      await work().finally(() => onFile(this.path, this.settleSwap()));
    } finally {
      await lock.release();
    }
  }

  /** Beside the output if that can be done by renaming, and otherwise in it. */
  private async setAside(partial: string): Promise<string> {
    const moveTo = (path: string): Promise<string> => rename(partial, path).then(() => path);
    const spare = spareName(this.realPath);
    return onFile(
      this.path,
      moveTo(spare).catch(() => moveTo(this.inside(basename(spare)))),
    );
  }

  private inside(...names: string[]): string {
    return join(this.realPath, ...names);
  }
}
