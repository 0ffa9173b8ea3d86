import { createReadStream, existsSync } from 'node:fs';
import {
  appendFile,
  mkdir,
  readdir,
  readFile,
  rename,
  rm,
  stat,
  truncate,
  writeFile,
} from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { z } from 'zod';
import { range } from '../base/collections.js';
import { onFile, PolysemeError } from '../base/errors.js';
import { lockWorkFolder } from '../base/lock.js';
import { writeWhole } from '../base/output.js';
import { toJsonLine } from '../corpus/jsonl.js';
import type { TaggedChunk } from '../tag/chunk.js';
import { type Position, positionSchema } from './input.js';
import { addTo, emptySummary, summarySchema, type TagSummary } from './summary.js';

const SAVE_EVERY_MS = 1000;
const SAVE_EVERY_BYTES = 2 ** 24;
const STALE_LOCK_MS = 3000;
// A .gz is a row of members that each pack this much, so its bytes do not show where a run was broken.
const MEMBER_BYTES = 2 ** 19;

const PARTS = ['output', 'rejects'] as const;
const CHECKPOINT = 'checkpoint.json';
const OWN_FILE = /^\.?(?:output|rejects|checkpoint\.json)/;

const checkpointSchema = z.object({
  formatVersion: z.literal(1),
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
  readonly folder: string;
  private origin?: Checkpoint['origin'];
  private readonly waiting = { output: [] as Uint8Array[], rejects: '', bytes: 0 };
  private bytes = { output: 0, rejects: 0 };
  private unpacked: Buffer = Buffer.alloc(0);
  private saving = Promise.resolve();
  private timer?: NodeJS.Timeout;
  private failure?: unknown;
  private unlock?: () => Promise<void>;

  private constructor(private readonly path: string) {
    this.folder = `${path}.unfinished`;
  }

  /** Must be closed. */
  static async open(path: string): Promise<UnfinishedOutput> {
    const output = new UnfinishedOutput(path);
    const names = await readdir(output.folder).catch(() => []);
    if (!names.every((name) => OWN_FILE.test(name))) {
      const message = `${output.folder} is in the way. Move it, or choose another output.`;
      throw new PolysemeError('OUTPUT_EXISTS', message);
    }
    output.unlock = await lockWorkFolder(resolve(output.folder), path, STALE_LOCK_MS, (error) => {
      output.failure = error;
    });
    return output;
  }

  get hasCheckpoint(): boolean {
    return existsSync(this.file(CHECKPOINT));
  }

  /** What an earlier run left, if it left anything. */
  async lastCheckpoint(): Promise<Checkpoint | 'damaged' | undefined> {
    if (!this.hasCheckpoint) return undefined;
    try {
      const checkpoint = checkpointSchema.parse(
        JSON.parse(await readFile(this.file(CHECKPOINT), 'utf8')),
      );
      for (const part of PARTS)
        if ((await stat(this.file(part))).size < checkpoint.bytes[part]) return 'damaged';
      return checkpoint;
    } catch {
      return 'damaged';
    }
  }

  async startAfresh(origin: Checkpoint['origin'], header: string): Promise<void> {
    await this.remove();
    await onFile(this.path, mkdir(this.folder));
    for (const part of PARTS) await onFile(this.path, writeFile(this.file(part), ''));
    this.origin = origin;
    this.waiting.output.push(Buffer.from(header));
  }

  async resume({ origin, position, summary, bytes, unpacked }: Checkpoint): Promise<void> {
    for (const part of PARTS) await onFile(this.path, truncate(this.file(part), bytes[part]));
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

  /** Gives the output its name. The rejects, if only an empty list, go to `rejectsPath`. */
  async finish(rejectsPath?: string): Promise<void> {
    this.save(true);
    await this.saving;
    if (this.failure) throw this.failure;
    if (rejectsPath) await writeWhole(rejectsPath, createReadStream(this.file('rejects')));
    await onFile(this.path, rename(this.file('output'), this.path));
    await this.remove();
  }

  /** A run that stops before its first checkpoint leaves nothing behind. */
  async close(): Promise<void> {
    const hasUnsaved = this.timer !== undefined;
    clearTimeout(this.timer);
    await this.saving;
    if (!this.hasCheckpoint) await this.remove();
    else if (hasUnsaved) this.save();
    await this.saving;
    await this.unlock?.().catch(() => {});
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
        formatVersion: 1,
        ...reached,
        bytes: this.bytes,
        unpacked: this.unpacked.toString('base64'),
      };
      await writeWhole(this.file(CHECKPOINT), [JSON.stringify(checkpoint)]);
    };
    this.saving = this.saving.then(write).catch((error: unknown) => {
      this.failure = error;
    });
  }

  private async append(part: (typeof PARTS)[number], bytes: Buffer): Promise<void> {
    if (bytes.length === 0) return;
    await onFile(this.path, appendFile(this.file(part), bytes, { flush: true }));
    this.bytes[part] += bytes.length;
  }

  private async packed(pieces: readonly Uint8Array[], isLast: boolean): Promise<Buffer> {
    const all = Buffer.concat([this.unpacked, ...pieces]);
    if (!/\.gz$/i.test(this.path)) return all;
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

  private remove(): Promise<void> {
    return onFile(this.folder, rm(this.folder, { recursive: true, force: true }));
  }
}
