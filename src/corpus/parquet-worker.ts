// Answers each order with a Parquet file's next rows, and at its end with nothing.
import { isUtf8 } from 'node:buffer';
import { workerData } from 'node:worker_threads';
import {
  asyncBufferFromFile,
  type Compressors,
  type FileMetaData,
  parquetMetadataAsync,
  parquetReadObjects,
} from 'hyparquet';
import { compressors } from 'hyparquet-compressors';
import { answerOrders } from '../base/threads.js';
import { toJsonLine } from './jsonl.js';

export interface Rows {
  json: string[];
  /** Their share of the file. */
  bytes: number;
}

const BATCH_CHARS = 2 ** 17;
/** A row group that unpacks to more than this is read in slices. */
const SLICE_BYTES = 2 ** 25;
const MAX_PAGE_BYTES = 2 ** 28;

const boundedCompressors: Compressors = Object.fromEntries(
  Object.entries(compressors).map(([codec, unpack]) => [
    codec,
    (packed: Uint8Array, length: number) => {
      if (length > MAX_PAGE_BYTES) throw new Error('a page unpacks to over 256 MiB');
      return unpack(packed, length);
    },
  ]),
);

/** A column of images would be garbled as text. */
function stringFromBytes(bytes: Uint8Array | undefined): unknown {
  const buffer = bytes && Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  return buffer && (isUtf8(buffer) ? buffer.toString() : { base64: buffer.toString('base64') });
}

/** The ranges of rows to unpack at once. */
function* slicesOf({ row_groups: groups }: FileMetaData): Generator<[number, number]> {
  let start = 0;
  for (const { num_rows: rows, total_byte_size: bytes } of groups) {
    const step = Math.max(1, Math.floor((Number(rows) * SLICE_BYTES) / Math.max(1, Number(bytes))));
    const groupEnd = start + Number(rows);
    for (; start < groupEnd; start = Math.min(start + step, groupEnd))
      yield [start, Math.min(start + step, groupEnd)];
  }
}

async function* batchesOf(path: string): AsyncGenerator<Rows> {
  const file = await asyncBufferFromFile(path);
  const metadata = await parquetMetadataAsync(file);
  const options = {
    file,
    metadata,
    compressors: boundedCompressors,
    parsers: { stringFromBytes },
    useOffsetIndex: true,
  };
  let bytesTold = 0;
  for (const [rowStart, rowEnd] of slicesOf(metadata)) {
    const rows = await parquetReadObjects({ ...options, rowStart, rowEnd });
    for (let done = 0; done < rows.length; ) {
      const json: string[] = [];
      for (let chars = 0; chars < BATCH_CHARS && done < rows.length; chars += json.at(-1)!.length)
        json.push(toJsonLine(rows[done++]!).trimEnd());
      const bytesRead = Math.round(
        (file.byteLength * (rowStart + done)) / Number(metadata.num_rows),
      );
      yield { json, bytes: bytesRead - bytesTold };
      bytesTold = bytesRead;
    }
  }
}

const batches = batchesOf(workerData);
answerOrders(async () => (await batches.next()).value);
