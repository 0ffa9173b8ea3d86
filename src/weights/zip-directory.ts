import { type BinaryFile, type ByteRange, readSize } from './binary-file.js';

// Zip libraries unpack entries into memory. Weights are read where they lie, which takes offsets.

const END_RECORD = Buffer.from('PK\x05\x06', 'latin1');
const END_LOCATOR_64 = 0x07064b50;
const END_LOCATOR_BYTES = 20;
const MAX_TAIL_BYTES = END_LOCATOR_BYTES + 22 + 0xffff;
const MAX_DIRECTORY_BYTES = 2 ** 22;
const ENTRY = 0x02014b50;
const LOCAL_HEADER = 0x04034b50;
/** In place of a 32-bit number, this says that a zip64 field holds it. */
const OVERFLOW = 0xffffffff;

export interface ZipEntry {
  isCompressed: boolean;
  headerStart: number;
  length: number;
}

export function isZip(opening: Buffer): boolean {
  return opening.length >= 4 && opening.readUInt32LE() === LOCAL_HEADER;
}

export async function readZipDirectory(file: BinaryFile): Promise<Map<string, ZipEntry>> {
  const { start, length } = await findDirectory(file);
  if (length > MAX_DIRECTORY_BYTES) throw new Error('the zip directory is larger than 4 MiB');
  const entries = new Map<string, ZipEntry>();
  for (let rest = await file.read(start, length); rest.length > 0; ) {
    if (rest.readUInt32LE() !== ENTRY) throw new Error('the zip directory is damaged');
    const nameEnd = 46 + rest.readUInt16LE(28);
    const extraEnd = nameEnd + rest.readUInt16LE(30);
    const wide = zip64Numbers(rest.subarray(nameEnd, extraEnd));
    const [unpackedLength, , headerStart] = [24, 20, 42]
      .map((offset) => rest.readUInt32LE(offset))
      .map((value) => (value === OVERFLOW ? (wide.shift() ?? Infinity) : value));
    entries.set(rest.toString('utf8', 46, nameEnd), {
      isCompressed: rest.readUInt16LE(10) !== 0,
      headerStart: headerStart!,
      length: unpackedLength!,
    });
    rest = rest.subarray(extraEnd + rest.readUInt16LE(32));
  }
  return entries;
}

/** Where the bytes of an entry that is not compressed lie. */
export async function rangeOfEntry(file: BinaryFile, entry: ZipEntry): Promise<ByteRange> {
  const header = await file.read(entry.headerStart, 30);
  if (!isZip(header)) throw new Error('a zip entry is damaged');
  const start = entry.headerStart + 30 + header.readUInt16LE(26) + header.readUInt16LE(28);
  return file.check({ start, length: entry.length });
}

async function findDirectory(file: BinaryFile): Promise<ByteRange> {
  const tailBytes = Math.min(file.size, MAX_TAIL_BYTES);
  const tail = await file.read(file.size - tailBytes, tailBytes);
  const end = tail.lastIndexOf(END_RECORD);
  if (end < 0) throw new Error('the file is cut short');
  const locator = end - END_LOCATOR_BYTES;
  if (locator < 0 || tail.readUInt32LE(locator) !== END_LOCATOR_64) {
    return { start: tail.readUInt32LE(end + 16), length: tail.readUInt32LE(end + 12) };
  }
  const record = await file.read(readSize(tail, locator + 8), 56);
  return { start: readSize(record, 48), length: readSize(record, 40) };
}

function zip64Numbers(extra: Buffer): number[] {
  for (let offset = 0; offset + 4 <= extra.length; ) {
    const length = extra.readUInt16LE(offset + 2);
    if (extra.readUInt16LE(offset) === 1) {
      return Array.from({ length: length >> 3 }, (_, i) => readSize(extra, offset + 4 + 8 * i));
    }
    offset += 4 + length;
  }
  return [];
}
