import { createReadStream, createWriteStream, existsSync } from 'node:fs';
import { appendFile, mkdir, readdir, readFile, rm, rmdir, stat, truncate } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { range } from '../base/collections.js';
import { onFile } from '../base/errors.js';
import { type Lock, lockFolder } from '../base/lock.js';
import { refusal } from '../base/output-checks.js';
import { type OutputFile, type Pieces, writeWhole } from '../base/output-file.js';
import { onceFree } from '../base/windows.js';
import { z } from '../base/zod.js';
import { positionSchema } from './input.js';
import type { OutputPiece } from './run.js';
import { summarySchema } from './summary.js';

const SAVE_EVERY_MS = 1000;
const SAVE_EVERY_BYTES = 2 ** 24;
const STALE_LOCK_MS = 3000;
// A .gz is a row of members that each pack this much, so its bytes do not show where a run was broken.
const MEMBER_BYTES = 2 ** 19;

const FORMAT_VERSION = 2;
const FILES = ['output', 'rejects'] as const;
const CHECKPOINT = 'checkpoint.json';
const OWN_FILE = /^(?:output|rejects|checkpoint\.json|\.checkpoint\.json\..*\.partial)$/;

const checkpointSchema = z.object({
  /** The model and options, by the names that messages give them, and a hash of the files' sizes and dates. */
  origin: z.object({ options: z.record(z.string(), z.string()), files: z.string() }),
  position: positionSchema,
  summary: summarySchema,
  /** The length of each file. Whatever lies beyond was cut off in mid-write. */
  bytes: z.record(z.enum(FILES), z.int()),
  /** Output that does not yet fill a gzip member, in base64. */
  unpacked: z.string(),
});
export type OutputCheckpoint = z.output<typeof checkpointSchema>;

/** An output in the making, kept in `<output>.unfinished` with a checkpoint that is a second old at most. */
export class UnfinishedOutput {
  private saved: Partial<OutputCheckpoint> & Pick<OutputCheckpoint, 'bytes' | 'unpacked'> = {
    bytes: { output: 0, rejects: 0 },
    unpacked: '',
  };
  private readonly waiting: OutputPiece[] = [];
  private waitingBytes = 0;
  private saving = Promise.resolve();
  private timer?: NodeJS.Timeout;
  private failure?: unknown;

  private constructor(
    private readonly output: OutputFile,
    readonly folder: string,
    private readonly lock: Lock,
  ) {}

  /** Must be closed. */
  static async open(output: OutputFile): Promise<UnfinishedOutput> {
    const folder = `${output.realPath}.unfinished`;
    const names = await readdir(folder).catch(() => undefined);
    if (existsSync(folder) && !names?.every((name) => OWN_FILE.test(name)))
      throw refusal(folder, 'is in the way of the output');
    const lock = await lockFolder(folder, output.path, STALE_LOCK_MS);
    return new UnfinishedOutput(output, folder, lock);
  }

  /** Whether this run still holds the folder, and has a checkpoint in it. */
  async canResume(): Promise<boolean> {
    return (await this.lock.isHeld()) && existsSync(this.file(CHECKPOINT));
  }

  /** What an earlier run left, if it left anything; or what is wrong with that. */
  async lastCheckpoint(): Promise<OutputCheckpoint | string | undefined> {
    if (!(await this.canResume())) return undefined;
    try {
      const saved = JSON.parse(await readFile(this.file(CHECKPOINT), 'utf8'));
      if (saved.formatVersion !== FORMAT_VERSION) return 'is from another version of polyseme';
      const checkpoint = checkpointSchema.parse(saved);
      for (const name of FILES)
        if ((await stat(this.file(name))).size < checkpoint.bytes[name]) return 'is damaged';
      return checkpoint;
    } catch {
      return 'is damaged';
    }
  }

  /** Goes on from a checkpoint, or without one starts afresh. */
  async begin(origin: OutputCheckpoint['origin'], checkpoint?: OutputCheckpoint): Promise<void> {
    await (checkpoint ? this.lock.check() : this.remove());
    this.saved = { ...this.saved, ...checkpoint, origin };
    const { path, mode } = this.output;
    await onFile(path, mkdir(this.folder, { recursive: true }));
    for (const name of FILES) {
      await onFile(path, appendFile(this.file(name), '', { mode }));
      await onFile(path, truncate(this.file(name), this.saved.bytes[name]));
    }
  }

  /** Saving goes on in the background; this waits only where the disk is the slower. */
  async add(piece: OutputPiece): Promise<void> {
    if (this.failure) throw this.failure;
    this.waiting.push(piece);
    this.waitingBytes += piece.output.length;
    if (piece.position) this.timer ??= setTimeout(() => this.save(), SAVE_EVERY_MS);
    if (!piece.position || this.waitingBytes < SAVE_EVERY_BYTES) return;
    const earlier = this.saving;
    this.save();
    await earlier;
  }

  /**
   * Gives the output its name. The rejects, if only an empty list, go to `rejects`. With `pack`, the
   * output is what that makes of the file.
   */
  async finish(rejects?: OutputFile, pack?: (path: string) => Pieces): Promise<void> {
    await this.save(true);
    if (this.failure) throw this.failure;
    await rejects?.write(createReadStream(this.file('rejects')));
    await this.lock.check();
    if (pack) {
      await this.output.write(pack(this.file('output')));
      return this.remove();
    }
    // An output that has been kept under another name is gone from the folder too.
    await this.output.replaceWith(this.file('output')).finally(async () => {
      if (!existsSync(this.file('output'))) await this.remove();
    });
  }

  /** A run that stops before its first checkpoint leaves nothing behind. */
  async close(): Promise<void> {
    const hasUnsaved = this.timer !== undefined;
    clearTimeout(this.timer);
    await this.saving;
    if (!(await this.lock.isHeld())) return;
    if (!(await this.canResume())) await this.remove();
    else if (hasUnsaved) await this.save();
    await this.lock.release();
  }

  /** Never rejects: a failure waits in `failure` for the next call. */
  private save(isLast = false): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.waitingBytes = 0;
    const pieces = this.waiting.splice(0);
    const write = async (): Promise<void> => {
      if (this.failure) return;
      await this.append('output', await this.packed(pieces, isLast));
      await this.append('rejects', Buffer.from(pieces.map(({ rejects }) => rejects).join('')));
      if (isLast) return;
      const { position, summary } = pieces.at(-1)!;
      const checkpoint = { formatVersion: FORMAT_VERSION, ...this.saved, position, summary };
      await this.lock.check();
      await writeWhole(this.file(CHECKPOINT), [JSON.stringify(checkpoint)], this.output.mode);
    };
    this.saving = this.saving.then(write).catch((error: unknown) => {
      this.failure = error;
    });
    return this.saving;
  }

  private async append(name: (typeof FILES)[number], bytes: Buffer): Promise<void> {
    if (bytes.length === 0) return;
    await this.lock.check();
    // At a set place, so that a run which stalls just here can only repeat what its successor wrote.
    const options = { flags: 'r+', start: this.saved.bytes[name], flush: true };
    await onFile(this.output.path, pipeline([bytes], createWriteStream(this.file(name), options)));
    this.saved.bytes[name] += bytes.length;
  }

  private async packed(pieces: readonly OutputPiece[], isLast: boolean): Promise<Buffer> {
    const unpacked = Buffer.from(this.saved.unpacked, 'base64');
    const all = Buffer.concat([unpacked, ...pieces.map(({ output }) => output)]);
    if (!/\.gz$/i.test(this.output.path)) return all;
    const count = Math.floor(all.length / MEMBER_BYTES) + Number(isLast);
    this.saved.unpacked = all.toString('base64', count * MEMBER_BYTES);
    const members = range(count).map((i) =>
      promisify(gzip)(all.subarray(i * MEMBER_BYTES, (i + 1) * MEMBER_BYTES)),
    );
    return Buffer.concat(await Promise.all(members));
  }

  private file(name: string): string {
    return join(this.folder, name);
  }

  /** Whatever someone else has saved in the folder stays. */
  private async remove(): Promise<void> {
    await this.lock.check();
    const names = await readdir(this.folder).catch(() => []);
    // In this order the checkpoint goes before the files that it describes.
    for (const name of names.filter((other) => OWN_FILE.test(other)).sort())
      await onFile(
        this.folder,
        onceFree(() => rm(this.file(name))),
      );
    await rmdir(this.folder).catch(() => {});
  }
}
