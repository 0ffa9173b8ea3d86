// Lines of text, compressed a page at a time. A page is unpacked when a line of it is first read, so a
// short text costs little time and memory. A table of offsets, where each page starts and the last ends, comes first.
import { deflateRawSync, inflateRawSync } from 'node:zlib';

const PAGE_BYTES = 2 ** 13;
const NEWLINE = 10;

export interface Lines {
  /** The line that starts at a byte offset. */
  lineAt(offset: number): string;
}

export function linesIn(bytes: Buffer): Lines {
  return { lineAt: (offset) => bytes.toString('utf8', offset, bytes.indexOf(NEWLINE, offset)) };
}

export function packPages(bytes: Buffer): Buffer {
  const pages: Buffer[] = [];
  const header = Buffer.alloc(4 * (1 + Math.ceil(bytes.length / PAGE_BYTES)));
  for (let start = 0, end = header.length; start < bytes.length; start += PAGE_BYTES) {
    // A page runs on to the end of its last line.
    const lineEnd = bytes.indexOf(NEWLINE, start + PAGE_BYTES - 1) + 1 || bytes.length;
    const page = deflateRawSync(bytes.subarray(start, lineEnd), { level: 9 });
    end += page.length;
    header.writeUInt32LE(end, 4 * pages.push(page));
  }
  header.writeUInt32LE(header.length, 0);
  return Buffer.concat([header, ...pages]);
}

export function linesInPages(packed: Buffer): Lines {
  const pages = new Array<Lines | undefined>(packed.readUInt32LE(0) / 4 - 1).fill(undefined);
  const unpack = (page: number): Lines => {
    const [start, end] = [packed.readUInt32LE(4 * page), packed.readUInt32LE(4 * page + 4)];
    return linesIn(inflateRawSync(packed.subarray(start, end), { chunkSize: PAGE_BYTES + 512 }));
  };
  return {
    lineAt(offset) {
      const page = Math.floor(offset / PAGE_BYTES);
      pages[page] ??= unpack(page);
      return pages[page].lineAt(offset % PAGE_BYTES);
    },
  };
}
