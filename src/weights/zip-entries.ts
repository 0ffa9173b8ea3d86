import { fromRandomAccessReaderPromise, RandomAccessReader } from 'yauzl';
import type { BinaryFile, ByteRange } from './binary-file.js';

const MAX_ENTRIES = 2 ** 16;

type Done = (error: Error | null, bytesRead?: number) => void;

/** yauzl's own reader throws from a callback at a huge offset, which would end the process. */
class CheckedReader extends RandomAccessReader {
  constructor(private readonly file: BinaryFile) {
    super();
  }

  override read(into: Buffer, at: number, length: number, start: number, done: Done): void {
    this.file.read(start, length).then((bytes) => done(null, bytes.copy(into, at)), done);
  }
}

export interface ZipEntry extends ByteRange {
  isCompressed: boolean;
  unpackedLength: number;
}

/** Where the bytes of each entry lie, so that weights can be read in place. */
export async function zipEntries(file: BinaryFile): Promise<Map<string, ZipEntry>> {
  const reader = new CheckedReader(file);
  const zip = await fromRandomAccessReaderPromise(reader, file.size, { autoClose: false });
  if (zip.entryCount > MAX_ENTRIES) throw new Error(`it has more than ${MAX_ENTRIES} records`);
  const entries = new Map();
  for await (const entry of zip.eachEntry()) {
    const { fileDataStart: start } = await zip.readLocalFileHeaderPromise(entry, { minimal: true });
    const isCompressed = entry.compressionMethod !== 0;
    const { fileName, compressedSize: length, uncompressedSize: unpackedLength } = entry;
    entries.set(fileName, { start, length, isCompressed, unpackedLength });
  }
  return entries;
}
