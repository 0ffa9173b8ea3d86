// Seeded ways to spoil a value or a file.
import { range } from '../../dist/base/collections.js';
import { isDeep } from './index.js';

/** How many spoiled inputs each subject gets. */
export const RUNS = Number(process.env.POLYSEME_FUZZ_RUNS) || (isDeep ? 300 : 30);

const NUMBERS = [
  -1,
  0,
  1,
  2,
  3,
  7,
  255,
  0.5,
  2 ** 16,
  2 ** 31 - 1,
  2 ** 32,
  2 ** 53,
  1e38,
  1e308,
  Number.NaN,
];
const NAMES = [
  '',
  'a',
  '__proto__',
  'constructor',
  '../../outside',
  '/outside',
  '\0',
  '\ud83d',
  '(',
];
const TEXT = [
  ...NAMES,
  ...'\n\t "\',<>&[]{}-%',
  '\r\n',
  '&#0;',
  '<![CDATA[',
  '1e999',
  '9'.repeat(30),
];

export const JSON_JUNK = [
  ...NUMBERS,
  ...NAMES,
  undefined,
  null,
  true,
  [],
  [[]],
  [2 ** 31 - 1, 2 ** 31 - 1],
  {},
  { toString: 1 },
];

/** A copy with one part, at any depth, replaced by junk, or by something close to what it was. */
export function spoiled(value, random, junk = JSON_JUNK) {
  const keys = typeof value === 'object' && value ? Object.keys(value) : [];
  if (keys.length === 0 || random.below(12) === 0) {
    if (random.below(2)) return random.pick(junk);
    if (typeof value === 'number')
      return random.pick([value - 1, value + 1, 2 * value, ...NUMBERS]);
    if (typeof value === 'boolean') return !value;
    return value?.slice ? value.slice(0, random.below(value.length)) : random.pick(junk);
  }
  const key = random.pick(keys);
  if (ArrayBuffer.isView(value)) return value.with(key, random.pick([value[key] + 1, ...NUMBERS]));
  const part = spoiled(value[key], random, junk);
  if (Array.isArray(value)) return value.with(key, part);
  return { ...value, [random.below(20) ? key : random.pick(NAMES)]: part };
}

/** A copy with a few bytes changed, added, repeated or cut out. */
export function spoiledBytes(whole, random) {
  return range(1 + random.below(3)).reduce((bytes) => {
    const start = random.below(bytes.length);
    const [before, after] = [bytes.subarray(0, start), bytes.subarray(start)];
    const overwrite = (piece) => [before, piece, after.subarray(piece.length)];
    const somewhere = bytes.subarray(random.below(bytes.length)).subarray(0, random.below(80));
    const size = BigInt.asUintN(64, BigInt(random.pick(NUMBERS.filter(Number.isInteger))));
    const sizeBytes = Buffer.from(BigUint64Array.of(size).buffer).subarray(0, 2 ** random.below(4));
    return Buffer.concat(
      random.pick([
        overwrite(Buffer.of(random.below(256))),
        overwrite(Buffer.of(after[0] ^ (1 << random.below(7)))),
        overwrite(sizeBytes),
        overwrite(somewhere),
        [before, somewhere, after],
        [before, Buffer.from(random.pick(TEXT)), after],
        [before, after.subarray(random.below(40))],
        [before],
      ]),
    );
  }, Buffer.from(whole));
}

/** Most changes keep the JSON valid, or none would get past its parser. */
export function spoiledJson(bytes, random) {
  if (random.below(8) === 0) return spoiledBytes(bytes, random);
  return Buffer.from(JSON.stringify(spoiled(JSON.parse(bytes), random)) ?? '');
}

/** Most changes keep the XML well formed: an attribute gets another's value or junk, or a line moves. */
export function spoiledXml(bytes, random) {
  if (random.below(4) === 0) return spoiledBytes(bytes, random);
  const parts = String(bytes).split('"');
  const anyValue = () => 1 + 2 * random.below(parts.length >> 1);
  parts[anyValue()] = random.below(2) ? parts[anyValue()] : random.pick(NAMES);
  const lines = parts.join('"').split('\n');
  if (random.below(2))
    lines.splice(random.below(lines.length), random.below(2), random.pick(lines));
  return Buffer.from(lines.join('\n'));
}

export function spoiledSafetensors(bytes, random) {
  if (random.below(3) === 0) return spoiledBytes(bytes, random);
  const end = 8 + bytes.readUInt32LE();
  const header = spoiledJson(bytes.subarray(8, end), random);
  const length = Buffer.from(BigUint64Array.of(BigInt(header.length)).buffer);
  return Buffer.concat([length, header, bytes.subarray(end)]);
}
