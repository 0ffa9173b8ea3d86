import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import {
  mkdir,
  open,
  readdir,
  readFile,
  rm,
  rmdir,
  stat,
  truncate,
  writeFile,
} from 'node:fs/promises';
import { basename, join } from 'node:path';
import { unique } from '../base/collections.js';
import { onFile, PolysemeError } from '../base/errors.js';
import { type Lock, lockFolder } from '../base/lock.js';
import { notify, type Watch } from '../base/watch.js';
import type { FileTensor } from '../engine/tensors.js';
import { readCheckedFile, writeCheckedFile } from './checked-file.js';

// It opens the identity file. Raise it when stages or checkpoints change their form.
const FORMAT = 'polyseme run 4';
const IDENTITY_FILE = 'run.txt';
const SCRATCH = 'scratch';
const STALE_LOCK_MS = 10_000;

/** A run's finished stages and checkpoints, kept until its output is written. */
export class RunFolder {
  /** For files that no later attempt needs. It exists once the run has begun. */
  readonly scratch: string;
  private hasBegun = false;

  private constructor(
    readonly path: string,
    readonly lock: Lock,
    private readonly watch: Watch,
  ) {
    this.scratch = join(path, SCRATCH);
  }

  /** If the work fails, what it has finished stays for the next attempt. */
  static async use<T>(
    path: string,
    output: string,
    watch: Watch,
    work: (folder: RunFolder) => Promise<T>,
  ): Promise<T> {
    const folder = new RunFolder(path, await lockFolder(path, output, STALE_LOCK_MS), watch);
    try {
      const result = await work(folder);
      await folder.tidy(false);
      return result;
    } catch (error) {
      await folder.tidy(true).catch(() => {});
      throw error;
    } finally {
      await folder.lock.release();
    }
  }

  /**
   * `inputs` is all that the result depends on. Stages that were made from other inputs are dropped,
   * so this is called only when the options have proved sound.
   */
  async begin(inputs: unknown): Promise<void> {
    const identity = `${FORMAT}\n${createHash('sha256').update(JSON.stringify(inputs)).digest('hex')}`;
    const path = join(this.path, IDENTITY_FILE);
    await this.lock.check();
    await onFile(this.path, mkdir(this.path, { recursive: true }));
    const names = await readdir(this.path);
    const earlier = names.includes(IDENTITY_FILE) ? await readFile(path, 'utf8') : undefined;
    if (
      names.length > 0 &&
      (earlier === undefined || (earlier && !earlier.startsWith(`${FORMAT}\n`)))
    ) {
      const message = `${this.path} is not an unfinished run of this version of polyseme. Finish it with the version that began it, delete it, or choose another output.`;
      throw new PolysemeError('OUTPUT_EXISTS', message);
    }
    this.hasBegun = true;
    if (earlier !== identity) {
      if (earlier && names.some(isSaved))
        this.watch.onWarning?.(
          'The unfinished run had other inputs or settings, so this one starts afresh.',
        );
      await this.remove((name) => name !== IDENTITY_FILE);
      await onFile(path, writeFile(path, identity));
    }
    await this.remove((name) => name === SCRATCH);
    await onFile(this.scratch, mkdir(this.scratch));
  }

  /** Computes a list, unless an earlier attempt saved it. Checkpoints named `NAME-…` then go. */
  async stage<T>(name: string, compute: () => Promise<T[]>): Promise<T[]> {
    const saved = await this.read<T>(name, `Resuming: the stage "${name}" is already done.`);
    if (saved) return saved;
    const values = await compute();
    await this.write(name, values);
    await this.remove((other) => other.startsWith(`${name}-`));
    return values;
  }

  /** Where to write tensors that the checkpoint `name` will refer to. */
  async fileFor(name: string, part: string): Promise<string> {
    await this.lock.check();
    return join(this.path, `${name}.${part}.bin`);
  }

  /** Replaces a checkpoint, and removes the files of that name which it no longer needs. */
  async save(name: string, checkpoint: unknown): Promise<void> {
    const files = unique(fileTensorsIn(checkpoint).map(({ path }) => path));
    for (const path of files) {
      const file = await onFile(path, open(path, 'r+'));
      await onFile(
        path,
        file.sync().finally(() => file.close()),
      );
    }
    await this.write(name, [checkpoint]);
    const isOwn = (other: string): boolean => other.startsWith(`${name}.`) && !isSaved(other);
    await this.remove((other) => isOwn(other) && !files.includes(join(this.path, other)));
  }

  async restore<T>(name: string): Promise<T | undefined> {
    const [checkpoint] =
      (await this.read<T>(name, `Resuming "${name}" from its checkpoint.`)) ?? [];
    for (const tensor of fileTensorsIn(checkpoint)) {
      // The folder may have been moved since, and a checkpoint may name no file outside it.
      tensor.path = join(this.path, basename(tensor.path));
      const { size = -1 } = (await stat(tensor.path).catch(() => undefined)) ?? {};
      if (size < tensor.byteOffset + tensor.byteLength) throw this.damaged(tensor.path);
    }
    return checkpoint;
  }

  private async write(name: string, values: readonly unknown[]): Promise<void> {
    await this.lock.check();
    await writeCheckedFile(join(this.path, `${name}.saved`), values);
  }

  private async read<T>(name: string, notice: string): Promise<T[] | undefined> {
    const path = join(this.path, `${name}.saved`);
    if (!existsSync(path)) return undefined;
    notify(this.watch, notice);
    const values = await readCheckedFile<T>(path);
    if (!values) throw this.damaged(path);
    return values;
  }

  private damaged(path: string): PolysemeError {
    const message = `${path}: damaged or missing. Delete ${this.path} to start afresh.`;
    return new PolysemeError('BAD_INPUT', message);
  }

  private async tidy(keepsStages: boolean): Promise<void> {
    if (!this.hasBegun) return;
    await this.remove((name) => name === SCRATCH);
    if (keepsStages && (await readdir(this.path)).some(isSaved)) return;
    // If it is killed midway, the emptied identity tells the next run to clear away the rest.
    await onFile(this.path, truncate(join(this.path, IDENTITY_FILE)));
    await this.remove((name) => name !== IDENTITY_FILE);
    await this.remove(() => true);
    await rmdir(this.path);
  }

  private async remove(isWanted: (name: string) => boolean): Promise<void> {
    await this.lock.check();
    for (const name of (await readdir(this.path)).filter(isWanted))
      await rm(join(this.path, name), { recursive: true, force: true });
  }
}

function isSaved(name: string): boolean {
  return name.endsWith('.saved');
}

function fileTensorsIn(value: unknown): FileTensor[] {
  if (Object(value).constructor !== Object || !value) return [];
  const isTensor = 'byteOffset' in Object(value);
  return isTensor ? [value as FileTensor] : Object.values(value).flatMap(fileTensorsIn);
}
