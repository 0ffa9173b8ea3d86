import { type FileHandle, open } from 'node:fs/promises';
import { fileError, messageOf, onFile, PolysemeError } from '../base/errors.js';

export interface ByteRange {
  start: number;
  length: number;
}

/** Reads at offsets that a file itself supplies, and that therefore cannot be trusted. */
export class BinaryFile {
  private constructor(
    private readonly handle: FileHandle,
    readonly size: number,
  ) {}

  /** Opens a file of weights for `work`. A plain Error from it says how the file is damaged. */
  static async use<T>(path: string, work: (file: BinaryFile) => Promise<T>): Promise<T> {
    const handle = await onFile(path, open(path));
    try {
      const file = new BinaryFile(handle, (await handle.stat()).size);
      refuseLfsPointer(path, await file.read(0, Math.min(32, file.size)));
      return await work(file);
    } catch (cause) {
      const isKnown = cause instanceof PolysemeError || 'syscall' in Object(cause);
      throw isKnown ? fileError(path, cause) : damaged(path, messageOf(cause));
    } finally {
      await handle.close();
    }
  }

  check(range: ByteRange): ByteRange {
    if (range.start < 0 || range.start + range.length > this.size) {
      throw new Error('the file is cut short');
    }
    return range;
  }

  async read(start: number, length: number): Promise<Buffer> {
    this.check({ start, length });
    // Node aborts on a single read of 2 GiB or more.
    if (length >= 2 ** 31) throw new Error('a record is larger than 2 GiB');
    const { buffer, bytesRead } = await this.handle.read(Buffer.alloc(length), 0, length, start);
    if (bytesRead < length) throw new Error('the file is cut short');
    return buffer;
  }

  async readUint64(start: number): Promise<number> {
    return Number((await this.read(start, 8)).readBigUInt64LE());
  }
}

export function damaged(path: string, reason: string): PolysemeError {
  return new PolysemeError('BAD_MODEL', `${path}: ${reason}. Copy or download the file again.`);
}

export function refuseLfsPointer(path: string, opening: Buffer): void {
  if (!opening.toString('latin1', 0, 32).startsWith('version https://git-lfs')) return;
  throw new PolysemeError(
    'BAD_MODEL',
    `${path}: this is a Git LFS pointer, not the weights. Run "git lfs pull".`,
  );
}
