import { createHash, subtle } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, open, readdir, readFile, rm, stat, truncate, writeFile } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { chunks } from '../base/collections.js';
import { onFile, PolysemeError } from '../base/errors.js';
import { lockWorkFolder } from '../base/lock.js';
import { writeWhole } from '../base/output.js';
import { pace } from '../base/pacing.js';
import type { Watch } from '../base/watch.js';
import type { FileTensor } from '../engine/tensors.js';

// Part of each run's identity, so that stages in another layout are never read.
const STAGE_FORMAT_VERSION = 3;
const IDENTITY_FILE = 'run.txt';
const CHECKSUM_CHARS = 64;
const ITEMS_A_PART = 64;
const STALE_LOCK_MS = 10_000;

/** The finished stages of a run, kept in `<output>.unfinished` until the model is written. */
export class RunFolder {
  private constructor(
    readonly path: string,
    private readonly watch: Watch,
  ) {}

  /** `inputs` is all that the result depends on. Stages that were made from other inputs are dropped. */
  static async use<T>(
    output: string,
    inputs: unknown,
    watch: Watch,
    work: (run: RunFolder) => Promise<T>,
  ): Promise<T> {
    const run = new RunFolder(`${resolve(output)}.unfinished`, watch);
    await onFile(output, mkdir(run.path, { recursive: true }));
    const unlock = await lockWorkFolder(run.path, output, STALE_LOCK_MS);
    try {
      await run.claim(
        createHash('sha256')
          .update(JSON.stringify([STAGE_FORMAT_VERSION, inputs]))
          .digest('hex'),
      );
      try {
        const result = await work(run);
        await run.discard();
        return result;
      } catch (error) {
        const hasStages = (await readdir(run.path)).some((name) => /\.(?:jsonl|saved)$/.test(name));
        await (hasStages ? run.remove('scratch') : run.discard());
        throw error;
      }
    } finally {
      await unlock().catch(() => {});
    }
  }

  /** Computes a list, one record a word, unless an earlier attempt saved it. */
  async stage<T>(name: string, compute: (scratch: string) => Promise<T[]>): Promise<T[]> {
    const path = join(this.path, `${name}.jsonl`);
    if (existsSync(path)) {
      this.watch.onWarning?.(`Resuming: the stage "${name}" is already done.`);
      const records: T[] = [];
      for (const line of (await this.readChecked(path)).toString().split('\n').slice(0, -1)) {
        records.push(JSON.parse(line));
        await pace(this.watch.signal);
      }
      return records;
    }
    await this.remove('scratch');
    await onFile(this.path, mkdir(join(this.path, 'scratch')));
    const records = await compute(join(this.path, 'scratch'));
    await writeWhole(path, withChecksum(jsonLines(records)));
    await this.remove('scratch');
    return records;
  }

  /** Where to write a file that the value saved under `name` will refer to. */
  fileFor(name: string, part: string): string {
    return join(this.path, `${name}.${part}.bin`);
  }

  /** Replaces a saved value, and removes the files of that name which it no longer needs. */
  async save(name: string, value: unknown, files: readonly string[] = []): Promise<void> {
    for (const path of files) {
      const file = await onFile(path, open(path, 'r+'));
      await onFile(
        path,
        file.sync().finally(() => file.close()),
      );
    }
    await writeWhole(join(this.path, `${name}.saved`), withChecksum([serialize(value)]));
    for (const other of await readdir(this.path)) {
      const isStale =
        other.startsWith(`${name}.`) &&
        other.endsWith('.bin') &&
        !files.includes(join(this.path, other));
      if (isStale) await this.remove(other);
    }
  }

  async restore<T>(name: string): Promise<T | undefined> {
    if (!existsSync(join(this.path, `${name}.saved`))) return undefined;
    this.watch.onWarning?.(`Resuming "${name}" from its checkpoint.`);
    return this.read(name);
  }

  /** Computes a long list of typed arrays and the like, unless an earlier attempt saved it. */
  async list<T>(name: string, compute: () => Promise<T[]>): Promise<T[]> {
    const partCount = await this.restore<number>(name);
    if (partCount !== undefined) {
      const parts: T[][] = [];
      for (let part = 0; part < partCount; part++) parts.push(await this.read(`${name}-${part}`));
      return parts.flat();
    }
    const items = await compute();
    const parts = [...chunks(items, ITEMS_A_PART)];
    for (const [part, some] of parts.entries()) await this.save(`${name}-${part}`, some);
    await this.save(name, parts.length);
    return items;
  }

  private async read<T>(name: string): Promise<T> {
    const path = join(this.path, `${name}.saved`);
    const value = deserialize(await this.readChecked(path));
    for (const tensor of fileTensorsIn(value)) {
      // The folder may have been moved since, and a checkpoint may name no file outside it.
      tensor.path = join(this.path, basename(tensor.path));
      const found = await stat(tensor.path).catch(() => undefined);
      if (!found || found.size < tensor.byteOffset + tensor.byteLength)
        throw this.damaged(tensor.path);
    }
    return value;
  }

  private async readChecked(path: string): Promise<Buffer> {
    if (!existsSync(path)) throw this.damaged(path);
    const bytes = await onFile(path, readFile(path));
    const contents = bytes.subarray(0, -CHECKSUM_CHARS);
    const checksum = Buffer.from(await subtle.digest('SHA-256', contents)).toString('hex');
    if (bytes.toString('latin1', contents.length) !== checksum) throw this.damaged(path);
    return contents;
  }

  private damaged(path: string): PolysemeError {
    const message = `${path}: damaged or missing. Delete ${this.path} to start afresh.`;
    return new PolysemeError('BAD_INPUT', message);
  }

  private async claim(identity: string): Promise<void> {
    const path = join(this.path, IDENTITY_FILE);
    const names = await readdir(this.path);
    if (names.length > 0 && !names.includes(IDENTITY_FILE)) {
      throw new PolysemeError(
        'OUTPUT_EXISTS',
        `${this.path} is in the way. Move it, or choose another output.`,
      );
    }
    if (names.length > 0 && (await onFile(path, readFile(path, 'utf8'))) === identity) return;
    if (names.length > 1) {
      this.watch.onWarning?.(
        'The unfinished run had other inputs or settings, so this one starts afresh.',
      );
      await this.removeStages();
    }
    await onFile(path, writeFile(path, identity));
  }

  /** If it is killed midway, the emptied identity tells the next run to clear away the rest. */
  private async discard(): Promise<void> {
    await onFile(this.path, truncate(join(this.path, IDENTITY_FILE)));
    await this.removeStages();
    await this.remove();
  }

  private async removeStages(): Promise<void> {
    for (const name of await readdir(this.path))
      if (name !== IDENTITY_FILE) await this.remove(name);
  }

  private remove(name = ''): Promise<void> {
    return rm(join(this.path, name), { recursive: true, force: true });
  }
}

function* jsonLines(records: readonly unknown[]): Generator<string> {
  for (const record of records) yield `${JSON.stringify(record)}\n`;
}

function* withChecksum(pieces: Iterable<string | Buffer>): Generator<string | Buffer> {
  const hash = createHash('sha256');
  for (const piece of pieces) {
    hash.update(piece);
    yield piece;
  }
  yield hash.digest('hex');
}

/** Checkpoints hold them in records; lists hold only data. */
function fileTensorsIn(value: unknown): FileTensor[] {
  if (Object(value).constructor !== Object || !value) return [];
  const isTensor = 'byteOffset' in Object(value);
  return isTensor ? [value as FileTensor] : Object.values(value).flatMap(fileTensorsIn);
}
