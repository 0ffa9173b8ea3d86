import { createReadStream, createWriteStream, existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rm, rmdir, stat, truncate, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { z } from 'zod';
import { range } from '../base/collections.js';
import { onFile } from '../base/errors.js';
import { type Lock, lockFolder } from '../base/lock.js';
import { type OutputFile, refusal, writeWhole } from '../base/output-file.js';
import { toJsonLine } from '../corpus/jsonl.js';
import type { TaggedChunk } from '../tag/chunk.js';
import { type Position, positionSchema } from './input.js';
import { addTo, emptySummary, summarySchema, type TagSummary } from './summary.js';

const SAVE_EVERY_MS = 1000;
const SAVE_EVERY_BYTES = 2 ** 24;
const STALE_LOCK_MS = 3000;
// A .gz is a row of members that each pack this much, so its bytes do not show where a run was broken.
const MEMBER_BYTES = 2 ** 19;

const FORMAT_VERSION = 2;
const PARTS = ['output', 'rejects'] as const;
const CHECKPOINT = 'checkpoint.json';
const OWN_FILE = /^(?:output|rejects|checkpoint\.json|\.checkpoint\.json\..*\.partial)$/;

const checkpointSchema = z.object({
  formatVersion: z.literal(FORMAT_VERSION),
  /** The model and options, by the names that messages give them, and a hash of the files' sizes and dates. */
  origin: z.object({ options: z.record(z.string(), z.string()), files: z.string() }),
  position: positionSchema,
  summary: summarySchema,
  /** The length of each part. Whatever lies beyond was cut off in mid-write. */
  bytes: z.record(z.enum(PARTS), z.int()),
  /** Output that does not yet fill a gzip member, in base64. */
  unpacked: z.string(),
});
export type Checkpoint = z.output<typeof checkpointSchema>;

/** An output in the making, kept in `<output>.unfinished` with a checkpoint that is a second old at most. */
export class UnfinishedOutput {
  summary: TagSummary = emptySummary();
  /** How far into the input it reaches. */
  position?: Position;
  private origin?: Checkpoint['origin'];
  private readonly waiting = { output: [] as Uint8Array[], rejects: '', bytes: 0 };
  private bytes = { output: 0, rejects: 0 };
  private unpacked: Buffer = Buffer.alloc(0);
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
    return new UnfinishedOutput(
      output,
      folder,
      await lockFolder(folder, output.path, STALE_LOCK_MS),
    );
  }

  /** Whether this run still holds the folder, and has a checkpoint in it. */
  async canResume(): Promise<boolean> {
    return (await this.lock.isHeld()) && this.hasCheckpoint;
  }

  private get hasCheckpoint(): boolean {
    return existsSync(this.file(CHECKPOINT));
  }

  /** What an earlier run left, if it left anything; or what is wrong with that. */
  async lastCheckpoint(): Promise<Checkpoint | string | undefined> {
    if (!this.hasCheckpoint) return undefined;
    try {
      const saved = JSON.parse(await readFile(this.file(CHECKPOINT), 'utf8'));
      if (saved.formatVersion !== FORMAT_VERSION) return 'is from another version of polyseme';
      const checkpoint = checkpointSchema.parse(saved);
      for (const part of PARTS)
        if ((await stat(this.file(part))).size < checkpoint.bytes[part]) return 'is damaged';
      return checkpoint;
    } catch {
      return 'is damaged';
    }
  }

  async startAfresh(origin: Checkpoint['origin'], header: string): Promise<void> {
    await this.remove();
    await onFile(this.output.path, mkdir(this.folder, { recursive: true }));
    const { mode } = this.output;
    for (const part of PARTS)
      await onFile(this.output.path, writeFile(this.file(part), '', { mode }));
    this.origin = origin;
    this.waiting.output.push(Buffer.from(header));
  }

  async resume({ origin, position, summary, bytes, unpacked }: Checkpoint): Promise<void> {
    await this.lock.check();
    for (const part of PARTS)
      await onFile(this.output.path, truncate(this.file(part), bytes[part]));
    this.origin = origin;
    this.position = position;
    this.summary = summary;
    this.bytes = bytes;
    this.unpacked = Buffer.from(unpacked, 'base64');
  }

  /** Saving goes on in the background; this waits only where the disk is the slower. */
  async add(tagged: TaggedChunk, end: Position): Promise<void> {
    if (this.failure) throw this.failure;
    this.waiting.output.push(tagged.output);
    this.waiting.rejects += tagged.rejects.map(toJsonLine).join('');
    this.waiting.bytes += tagged.output.length;
    this.position = end;
    addTo(this.summary, tagged);
    this.timer ??= setTimeout(() => this.save(), SAVE_EVERY_MS);
    if (this.waiting.bytes < SAVE_EVERY_BYTES) return;
    const earlier = this.saving;
    this.save();
    await earlier;
  }

  /** Gives the output its name. The rejects, if only an empty list, go to `rejects`. */
  async finish(rejects?: OutputFile): Promise<void> {
    this.save(true);
    await this.saving;
    if (this.failure) throw this.failure;
    await rejects?.write(createReadStream(this.file('rejects')));
    await this.lock.check();
    // Even if it fails, it has moved the output out of the folder, unless the disk is at fault.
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
    if (!this.hasCheckpoint) await this.remove();
    else if (hasUnsaved) this.save();
    await this.saving;
    await this.lock.release();
  }

  private save(isLast = false): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    const { output, rejects } = this.waiting;
    Object.assign(this.waiting, { output: [], rejects: '', bytes: 0 });
    const reached = { origin: this.origin, position: this.position, summary: { ...this.summary } };
    const write = async (): Promise<void> => {
      if (this.failure) return;
      await this.append('output', await this.packed(output, isLast));
      await this.append('rejects', Buffer.from(rejects));
      if (isLast) return;
      const checkpoint = {
        formatVersion: FORMAT_VERSION,
        ...reached,
        bytes: this.bytes,
        unpacked: this.unpacked.toString('base64'),
      };
      await this.lock.check();
      await writeWhole(this.file(CHECKPOINT), [JSON.stringify(checkpoint)], this.output.mode);
    };
    this.saving = this.saving.then(write).catch((error: unknown) => {
      this.failure = error;
    });
  }

  private async append(part: (typeof PARTS)[number], bytes: Buffer): Promise<void> {
    if (bytes.length === 0) return;
    await this.lock.check();
    // At a set place, so that a run which stalls just here can only repeat what its successor wrote.
    const options = { flags: 'r+', start: this.bytes[part], flush: true };
    await onFile(this.output.path, pipeline([bytes], createWriteStream(this.file(part), options)));
    this.bytes[part] += bytes.length;
  }

  private async packed(pieces: readonly Uint8Array[], isLast: boolean): Promise<Buffer> {
    const all = Buffer.concat([this.unpacked, ...pieces]);
    if (!/\.gz$/i.test(this.output.path)) return all;
    const count = Math.floor(all.length / MEMBER_BYTES) + Number(isLast);
    this.unpacked = Buffer.from(all.subarray(count * MEMBER_BYTES));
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
      await onFile(this.folder, rm(this.file(name)));
    await rmdir(this.folder).catch(() => {});
  }
}
