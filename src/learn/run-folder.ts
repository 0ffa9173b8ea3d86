import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { lock } from 'proper-lockfile';
import { onFile, PolysemeError } from '../base/errors.js';
import { writeWhole } from '../base/output.js';
import { pace } from '../base/pacing.js';
import { parseJson } from '../base/validate.js';
import type { Watch } from '../base/watch.js';

// Part of each run's identity, so that stages in another layout are never read.
const STAGE_FORMAT_VERSION = 1;
const IDENTITY_FILE = 'run.txt';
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
    const unlock = await run.lock(output);
    try {
      await run.claim(
        createHash('sha256')
          .update(JSON.stringify([STAGE_FORMAT_VERSION, inputs]))
          .digest('hex'),
      );
      try {
        const result = await work(run);
        await run.remove();
        return result;
      } catch (error) {
        const hasStages = (await readdir(run.path)).some((name) => name.endsWith('.jsonl'));
        await (hasStages ? run.remove('scratch') : run.remove());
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
      for (const line of (await readFile(path, 'utf8')).trimEnd().split('\n')) {
        records.push(parseJson(line, path, 'BAD_INPUT') as T);
        await pace(this.watch.signal);
      }
      return records;
    }
    await this.remove('scratch');
    await mkdir(join(this.path, 'scratch'));
    const records = await compute(join(this.path, 'scratch'));
    await writeWhole(path, jsonLines(records));
    await this.remove('scratch');
    return records;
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
    if (names.length > 0 && (await readFile(path, 'utf8')) !== identity) {
      this.watch.onWarning?.(
        'The unfinished run had other inputs or settings, so this one starts afresh.',
      );
      for (const name of names) if (name !== IDENTITY_FILE) await this.remove(name);
    }
    await onFile(path, writeFile(path, identity));
  }

  private async lock(output: string): Promise<() => Promise<void>> {
    // A killed run's lock goes stale, and is waited out.
    const retries = { retries: STALE_LOCK_MS / 500 + 4, factor: 1, minTimeout: 500 };
    return lock(this.path, {
      stale: STALE_LOCK_MS,
      update: 2000,
      retries,
      onCompromised: () => {},
    }).catch((cause: unknown) => {
      throw new PolysemeError(
        'OUTPUT_EXISTS',
        `Another run is writing ${output}. Wait for it, or choose another output.`,
        { cause },
      );
    });
  }

  private remove(name = ''): Promise<void> {
    return rm(join(this.path, name), { recursive: true, force: true });
  }
}

async function* jsonLines(records: readonly unknown[]): AsyncGenerator<string> {
  for (const record of records) yield `${JSON.stringify(record)}\n`;
}
