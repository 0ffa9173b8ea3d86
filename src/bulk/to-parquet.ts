import { createReadStream } from 'node:fs';
import { type BasicType, ByteWriter, ParquetWriter, schemaFromColumnData } from 'hyparquet-writer';
import { splitLines } from '../base/lines.js';
import { pace } from '../base/pacing.js';
import { parseToValues } from '../corpus/jsonl.js';
import { asText } from '../tag/formats.js';

// A row group is packed in one step, which holds up the event loop.
const GROUP_ROWS = 2 ** 14;
const GROUP_CHARS = 2 ** 22;
// Even if there is no row to tell them by.
const OWN_TYPES = new Map<string, BasicType>([
  ['start', 'INT64'],
  ['end', 'INT64'],
  ['confidence', 'DOUBLE'],
]);

const CONVERTERS: Partial<Record<BasicType, (value: never) => unknown>> = {
  INT64: BigInt,
  DOUBLE: Number,
  STRING: asText,
};

/** Packs a file that has a header and rows as JSON arrays. It reads twice, as any row may widen a type. */
export async function* toParquet(path: string, signal?: AbortSignal): AsyncGenerator<Uint8Array> {
  let names: string[] = [];
  let types: (BasicType | undefined)[] = [];
  for await (const { header, rows } of groupsIn(path, signal)) {
    if (names.length === 0) [names, types] = [header, header.map((name) => OWN_TYPES.get(name))];
    for (const row of rows) for (const i of row.keys()) types[i] = widened(types[i], row[i]);
  }

  const columns = names.map((name, i) => ({ name, type: types[i] ?? 'STRING', data: [] }));
  const writer = new ByteWriter();
  const parquet = new ParquetWriter({
    writer,
    schema: schemaFromColumnData({ columnData: columns }),
  });
  const written = (): Uint8Array => {
    const bytes = writer.getBytes().slice();
    writer.index = 0;
    return bytes;
  };
  for await (const { rows } of groupsIn(path, signal)) {
    const columnData = columns.map(({ name, type }, i) => {
      const convert = CONVERTERS[type];
      const data = rows.map((row) =>
        convert && row[i] !== null ? convert(row[i] as never) : row[i],
      );
      return { name, data, offsetIndex: false };
    });
    await parquet.write({ columnData, rowGroupSize: GROUP_ROWS });
    yield written();
  }
  await parquet.finish();
  yield written();
}

/** The narrowest type that holds this value too. */
function widened(type: BasicType | undefined, value: unknown): BasicType | undefined {
  if (value === null) return type;
  const own = typeOf(value);
  if (type === undefined || type === own) return own;
  return [type, own].every((one) => one === 'INT64' || one === 'DOUBLE') ? 'DOUBLE' : 'STRING';
}

function typeOf(value: unknown): BasicType {
  if (typeof value === 'number') return Number.isSafeInteger(value) ? 'INT64' : 'DOUBLE';
  if (typeof value === 'bigint') return BigInt.asIntN(64, value) === value ? 'INT64' : 'STRING';
  return typeof value === 'boolean' ? 'BOOLEAN' : 'STRING';
}

/** Gives at least one group, if only an empty one. */
async function* groupsIn(
  path: string,
  signal?: AbortSignal,
): AsyncGenerator<{ header: string[]; rows: unknown[][] }> {
  let [header, rows, chars]: [string[], unknown[][], number] = [[], [], 0];
  for await (const lines of splitLines(createReadStream(path, 'utf8'), Infinity, () => Error())) {
    for (const { text, number } of lines) {
      const cells = parseToValues(text, `${path}:${number}`) as unknown[];
      if (number === 1) header = cells as string[];
      else rows.push(cells);
      chars += text.length;
      if (rows.length < GROUP_ROWS && chars < GROUP_CHARS) continue;
      yield { header, rows };
      [rows, chars] = [[], 0];
    }
    await pace(signal);
  }
  yield { header, rows };
}
