// How Parquet's types become JSON, where hyparquet by itself would round, garble or refuse them.
import { isUtf8 } from 'node:buffer';
import type { ParquetParsers, SchemaElement, SchemaTree } from 'hyparquet';
import { isListLike, isMapLike } from 'hyparquet/src/schema.js';
import { RawJson } from './raw-json.js';

type Convert = (value: never) => unknown;

function bufferOf(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** A column of images would be garbled as text. */
function fromBytes(bytes: Uint8Array): unknown {
  const buffer = bufferOf(bytes);
  return isUtf8(buffer) ? buffer.toString() : { base64: buffer.toString('base64') };
}

function fromJson(bytes: Uint8Array): unknown {
  const text = bufferOf(bytes).toString();
  try {
    JSON.parse(text);
    return new RawJson(text);
  } catch {
    return fromBytes(bytes);
  }
}

/** A Date stops at milliseconds. */
function fromNanoseconds(nanoseconds: bigint): string | null {
  const rest = ((nanoseconds % 1_000_000n) + 1_000_000n) % 1_000_000n;
  const digits = String(rest)
    .padStart(6, '0')
    .replace(/(?:000)+$/, '');
  const date: string | null = new Date(Number((nanoseconds - rest) / 1_000_000n)).toJSON();
  return date?.replace('Z', `${digits}Z`) ?? null;
}

function fromDecimal(stored: Uint8Array | bigint | number, scale: number): RawJson {
  const units =
    stored instanceof Uint8Array
      ? BigInt.asIntN(8 * stored.length, BigInt(`0x0${bufferOf(stored).toString('hex')}`))
      : BigInt(stored);
  const digits = String(units < 0 ? -units : units).padStart(scale + 1, '0');
  const unsigned = scale > 0 ? `${digits.slice(0, -scale)}.${digits.slice(-scale)}` : digits;
  return new RawJson(units < 0 ? `-${unsigned}` : unsigned);
}

function fromInterval(bytes: Uint8Array): unknown {
  const [months, days, milliseconds] = [0, 4, 8].map((at) => bufferOf(bytes).readUInt32LE(at));
  return { months, days, milliseconds };
}

export const parsers: Partial<ParquetParsers> = {
  stringFromBytes: (bytes) => bytes && fromBytes(bytes),
  jsonFromBytes: (bytes) => bytes && fromJson(bytes),
  timestampFromMicroseconds: (microseconds) => fromNanoseconds(1000n * microseconds),
  timestampFromNanoseconds: fromNanoseconds,
};

/**
 * Takes from a schema the types that hyparquet has no parser for, so that it gives their values as
 * they are stored. Returns what converts them afterwards, if there are any.
 */
export function takeOverTypes(node: SchemaTree): Convert | undefined {
  const { element, children } = node;
  if (element.logical_type?.type === 'VARIANT') return undefined;
  if (children.length === 0) return eachOf(takeOverType(element));
  const repeated = children[0]!;
  if (isListLike(node)) return takeOverTypes(repeated.children[0] ?? repeated);
  const isMap = isMapLike(node);
  const inMap = isMap ? takeOverTypes(repeated.children[1]!) : undefined;
  const fields = new Map(
    isMap ? [] : children.map((child) => [child.element.name, takeOverTypes(child)]),
  );
  if (!inMap && ![...fields.values()].some(Boolean)) return undefined;
  return eachOf((group: Record<string, unknown>) => {
    for (const [name, value] of Object.entries(group)) {
      const convert = inMap ?? fields.get(name);
      if (convert) group[name] = convert(value as never);
    }
    return group;
  });
}

function takeOverType(element: SchemaElement): Convert | undefined {
  const { type, converted_type: converted, logical_type: logical } = element;
  const scale = logical?.type === 'DECIMAL' ? logical.scale : (element.scale ?? 0);
  const kind = converted ?? logical?.type;
  let convert: Convert;
  if (kind === 'DECIMAL') convert = (stored) => fromDecimal(stored, scale);
  else if (kind === 'INTERVAL') convert = fromInterval;
  else if (kind === 'BSON' || (!kind && type === 'FIXED_LEN_BYTE_ARRAY')) convert = fromBytes;
  else return undefined;
  element.converted_type = undefined;
  element.logical_type = undefined;
  // So that hyparquet does not take it for text. It decodes a page by its column's own type.
  if (type === 'BYTE_ARRAY') element.type = 'FIXED_LEN_BYTE_ARRAY';
  return convert;
}

/** Reaches into lists, and leaves nulls. */
function eachOf(convert?: Convert): Convert | undefined {
  if (!convert) return undefined;
  const each = (value: unknown): unknown =>
    Array.isArray(value)
      ? value.map(each)
      : value === null || value === undefined
        ? value
        : convert(value as never);
  return each;
}
