// Answers each order with a Parquet file's next rows, and at its end with nothing.
import { workerData } from 'node:worker_threads';
import {
  asyncBufferFromFile,
  type Compressors,
  type FileMetaData,
  parquetMetadataAsync,
  parquetReadObjects,
  parquetSchema,
} from 'hyparquet';
import { compressors } from 'hyparquet-compressors';
import { answerOrders } from '../base/threads.js';
import { badInput } from '../base/validate.js';
import { ZstdDecoder } from '../base/zstd.js';
import { parsers, takeOverTypes } from './parquet-values.js';
import { toJson } from './raw-json.js';

export interface RowBatch {
  json: string[];
  /** Their share of the file. */
  bytes: number;
}

const BATCH_CHARS = 2 ** 17;
/** A row group that unpacks to more than this is read in slices. */
const SLICE_BYTES = 2 ** 25;
const MAX_PAGE_BYTES = 2 ** 28;

function unzstd(packed: Uint8Array, length: number): Uint8Array {
  const zstd = new ZstdDecoder();
  const page = new Uint8Array(length);
  let filled = 0;
  for (const piece of zstd.push(packed)) {
    page.set(piece, filled); // throws if the page is longer than it said
    filled += piece.length;
  }
  if (length > 0) zstd.end();
  return page.subarray(0, filled);
}

const boundedCompressors: Compressors = Object.fromEntries(
  Object.entries({ ...compressors, ZSTD: unzstd }).map(([codec, unpack]) => [
    codec,
    (packed: Uint8Array, length: number) => {
      if (length > MAX_PAGE_BYTES) throw new Error('a page unpacks to over 256 MiB');
      return unpack(packed, length);
    },
  ]),
);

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

async function* batchesOf(path: string): AsyncGenerator<RowBatch> {
  const file = await asyncBufferFromFile(path);
  const metadata = await parquetMetadataAsync(file);
  // hyparquet would make it each row's prototype.
  if (metadata.schema.some(({ name }) => name === '__proto__'))
    throw badInput(path, 'a column named __proto__ cannot be read. Rename it.');
  const convert = takeOverTypes(parquetSchema(metadata));
  const options = {
    file,
    metadata,
    compressors: boundedCompressors,
    parsers,
    useOffsetIndex: true,
  };
  let bytesTold = 0;
  for (const [rowStart, rowEnd] of slicesOf(metadata)) {
    const rows = await parquetReadObjects({ ...options, rowStart, rowEnd });
    convert?.(rows as never);
    for (let done = 0; done < rows.length; ) {
      const json: string[] = [];
      for (let chars = 0; chars < BATCH_CHARS && done < rows.length; chars += json.at(-1)!.length)
        json.push(toJson(rows[done++]));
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
