// Every command claims its outputs before its long work, so that a bad path costs nothing, and
// looks again at the moment of replacing, since hours may have passed.
import { type BigIntStats, createReadStream, createWriteStream } from 'node:fs';
import { copyFile, rename, rm } from 'node:fs/promises';
import { devNull } from 'node:os';
import { basename, dirname, join, sep } from 'node:path';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { fileError, onFile, PolysemeError } from './errors.js';
import { copyPermissions, isUnchanged, realPathOf, statOf } from './file-system.js';
import {
  changedMeanwhile,
  checkExtension,
  checkNotInput,
  type Inputs,
  keptAs,
  needsForce,
  prepareParent,
  refusal,
  spareName,
} from './output-checks.js';
import { withTemporary } from './temporary.js';
import { isWindows, namesNullDevice, onceFree } from './windows.js';

export type { Inputs };

export interface FileClaim {
  /** What will be written, such as `jsonl` or `html`. A name that promises another format is refused. */
  format: string;
  force: boolean;
  inputs: Inputs;
  /** Why the file that is there must be kept even with `force`, as in "is not a report". */
  whyKeep?(path: string): Promise<string | undefined>;
}

export type Pieces = Iterable<string | Uint8Array> | AsyncIterable<string | Uint8Array>;

// It may lead to a file, but one that the shell has opened, and perhaps for appending.
const DESCRIPTOR = /^\/(?:dev\/(?:stdout|stderr|fd\/\d+)|proc\/self\/fd\/\d+)$/;

export class OutputFile {
  private constructor(
    /** As it was given. */
    readonly path: string,
    /** Where its symbolic links lead. */
    readonly realPath: string,
    private readonly found: BigIntStats | undefined,
    /** Such as /dev/null or a named pipe, which is written to and never replaced. */
    readonly isDevice = false,
  ) {}

  static async claim(path: string, claim: FileClaim): Promise<OutputFile> {
    checkExtension(path, claim.format);
    if (namesNullDevice(path)) return new OutputFile(devNull, devNull, undefined, true);
    if (isWindows && DESCRIPTOR.test(path))
      throw new PolysemeError('INVALID_ARGUMENT', `Windows has no ${path}. Name a file.`);
    const found = await statOf(path);
    if (found?.isDirectory() || path.endsWith(sep) || path.endsWith('/'))
      throw refusal(path, 'is a folder, where a file is to be written');
    if (found) await checkNotInput(path, claim.inputs);
    if (found && (!found.isFile() || DESCRIPTOR.test(path)))
      return new OutputFile(path, path, found, true);

    const realPath = await onFile(path, realPathOf(path));
    const linkPath = join(await realPathOf(dirname(path)), basename(path));
    const corpus =
      claim.inputs.corpusThatReads?.(realPath) ?? claim.inputs.corpusThatReads?.(linkPath);
    if (corpus) {
      const message = `${path} lies in ${corpus}, so later runs would read it as input. Write it outside that folder.`;
      throw new PolysemeError('INVALID_ARGUMENT', message);
    }
    const reason = found && (await claim.whyKeep?.(path));
    if (reason) throw refusal(path, `${reason}, so it is never replaced`);
    if (found && !claim.force) throw needsForce(path);
    await prepareParent(path, realPath);
    return new OutputFile(path, realPath, found);
  }

  /** For files that hold this output's contents meanwhile, so that a private one stays private. */
  get mode(): number {
    return this.found ? (Number(this.found.mode) & 0o666) | 0o600 : 0o666;
  }

  /** The file gets its name only when it is whole. It is compressed if the name ends in .gz. */
  write(pieces: Pieces): Promise<void> {
    const bytes = /\.gz$/i.test(this.path) ? gzipped(pieces) : pieces;
    if (this.isDevice) return writeTo(this.path, this.path, bytes, { flags: 'a' });
    return withTemporary(this.realPath, async (partial) => {
      await writeTo(this.path, partial, bytes, { flush: true, mode: this.mode });
      await this.replaceWith(partial);
    });
  }

  /** Throws if someone has written the file since it was claimed. */
  async checkUnchanged(): Promise<void> {
    const now = await statOf(this.realPath);
    if (now && !isUnchanged(this.found, now)) throw changedMeanwhile(this.path);
  }

  /** Moves a finished file into place. If that would lose something, it gets another name. */
  async replaceWith(finished: string): Promise<void> {
    const spare = spareName(this.realPath);
    try {
      await this.checkUnchanged();
      const now = await statOf(this.realPath);
      if (now) await copyPermissions(now, finished);
      await onceFree(() => rename(finished, this.realPath));
    } catch (error) {
      await onFile(
        this.path,
        onceFree(() => rename(finished, spare)),
      );
      if ((error as NodeJS.ErrnoException).code !== 'EBUSY') throw keptAs(spare, this.path, error);
      // A file that is a mount point can only be overwritten. The spare is whole meanwhile.
      await copyFile(spare, this.realPath).catch((cause: unknown) => {
        throw keptAs(spare, this.path, cause);
      });
      await rm(spare);
    }
  }
}

/** For polyseme's own work files, which need no claim. The file gets its name only when it is whole. */
export function writeWhole(path: string, pieces: Pieces, mode?: number): Promise<void> {
  return withTemporary(path, async (partial) => {
    await writeTo(path, partial, pieces, { flush: true, mode });
    await onFile(
      path,
      onceFree(() => rename(partial, path)),
    );
  });
}

/** The first kilobyte, which is enough to tell whether polyseme wrote a file. */
export function openingOf(path: string): Promise<string> {
  return onFile(path, text(createReadStream(path, { end: 1023 })));
}

async function* gzipped(pieces: Pieces): AsyncGenerator<Uint8Array> {
  const gzip = createGzip();
  pipeline(pieces, gzip).catch(() => {}); // the error reaches whoever reads `gzip`
  yield* gzip;
}

async function writeTo(
  name: string,
  path: string,
  pieces: Pieces,
  options: { flags?: string; flush?: boolean; mode?: number },
): Promise<void> {
  await pipeline(pieces, createWriteStream(path, options)).catch((error: NodeJS.ErrnoException) => {
    throw error.syscall ? fileError(name, error) : error;
  });
}
