import type { FileHandle } from 'node:fs/promises';

export interface ByteRange {
  start: number;
  length: number;
}

/** Reads at offsets that a file itself supplies, and that therefore cannot be trusted. */
export class BinaryFile {
  constructor(
    private readonly handle: FileHandle,
    readonly size: number,
  ) {}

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
}

export function readSize(bytes: Buffer, offset: number): number {
  return Number(bytes.readBigUInt64LE(offset));
}
