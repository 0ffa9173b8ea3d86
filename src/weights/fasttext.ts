import { pace, turnIsSpent } from '../base/pacing.js';
import type { ByteStream } from './byte-stream.js';
import { checkFinite, checkWidth, MAX_WORD_BYTES, type VectorChoice } from './vector-choice.js';

const MAGIC = 793712314;
const NEWEST_VERSION = 12;
const SUPERVISED = 3;
const MAX_ROWS = 2 ** 26;

interface FastTextHeader {
  width: number;
  words: number;
  labels: number;
  buckets: number;
  /** The lengths of the n-grams, in characters. */
  shortest: number;
  longest: number;
}

export function isFastText(opening: Buffer): boolean {
  return opening.length >= 4 && opening.readInt32LE() === MAGIC;
}

/**
 * fastText's .bin: settings, a dictionary, and a matrix with a row for each word and then for each
 * bucket of character n-grams. A word's vector is the mean of its own row and its n-grams' rows, so
 * a needed word that the dictionary lacks gets one too.
 */
export async function readFastText(
  stream: ByteStream,
  choice: VectorChoice,
  signal?: AbortSignal,
): Promise<void> {
  const header = await readHeader(stream);
  const rows = header.words + header.buckets;
  const means = new RunningMeans(rows);
  const choose = (word: string, ownRows: number[]): void => {
    const parts = [...ownRows, ...ngramRows(word, header)];
    if (parts.length === 0) return;
    const vector = new Float32Array(header.width);
    choice.keep(word, vector);
    means.track(vector, parts);
  };

  for (let row = 0; row < header.words + header.labels; row++) {
    const word = await stream.takeUntil('\0', MAX_WORD_BYTES);
    await stream.take(9); // its count and kind
    if (row < header.words && choice.wants(word)) choose(word, [row]);
    if (turnIsSpent()) await pace(signal);
  }
  for (const word of choice.needed) {
    if (choice.wants(word)) choose(word, []);
    if (turnIsSpent()) await pace(signal);
  }

  const matrix = await stream.take(17);
  if (matrix[0] !== 0) throw quantised();
  if (matrix.readBigInt64LE(1) !== BigInt(rows) || matrix.readInt32LE(9) !== header.width) {
    throw new Error('its matrix does not fit its dictionary');
  }
  for (let row = 0; row < rows; row++) {
    if (means.uses(row)) means.addRow(row, checkFinite(await stream.takeFloats(header.width)));
    else await stream.take(4 * header.width);
    if (turnIsSpent()) await pace(signal);
  }
}

async function readHeader(stream: ByteStream): Promise<FastTextHeader> {
  const bytes = await stream.take(92);
  const field = (index: number): number => bytes.readInt32LE(4 * index);
  const version = field(1);
  if (version > NEWEST_VERSION) {
    throw new Error(
      `it has fastText's format ${version}, and polyseme reads up to ${NEWEST_VERSION}`,
    );
  }
  if (bytes.readBigInt64LE(84) > 0) throw quantised();
  const ignoresNgrams = version === 11 && field(9) === SUPERVISED;
  const header = {
    width: checkWidth(field(2)),
    buckets: field(10),
    shortest: field(11),
    longest: ignoresNgrams ? 0 : field(12),
    words: field(17),
    labels: field(18),
  };
  const isSound = Object.values(header).every((value) => value >= 0);
  if (!isSound || header.words + header.buckets > MAX_ROWS || header.longest > 64) {
    throw new Error('its settings are damaged');
  }
  return header;
}

function quantised(): Error {
  return new Error('it is a quantised fastText model (.ftz)');
}

function ngramRows(word: string, { words, buckets, shortest, longest }: FastTextHeader): number[] {
  if (buckets === 0 || word === '</s>') return [];
  // fastText hashes with FNV-1a, but takes each byte as signed.
  const characters = Array.from(`<${word}>`, (character) => Int8Array.from(Buffer.from(character)));
  const rows: number[] = [];
  for (let first = 0; first < characters.length; first++) {
    let hash = 2166136261;
    for (const [i, bytes] of characters.slice(first, first + longest).entries()) {
      for (const byte of bytes) hash = Math.imul(hash ^ byte, 16777619);
      const isBareMark = i === 0 && (first === 0 || first === characters.length - 1);
      if (i + 1 >= shortest && !isBareMark) rows.push(words + ((hash >>> 0) % buckets));
    }
  }
  return rows;
}

/** The vectors that each row of the matrix is a part of, so that it can be read once, in order. */
class RunningMeans {
  private readonly means: { vector: Float32Array; parts: number }[] = [];
  // A linked list for each row. Link 0 ends a list.
  private readonly firstLink: Int32Array;
  private readonly nextLink = [0];
  private readonly meanOfLink = [0];

  constructor(rows: number) {
    this.firstLink = new Int32Array(rows);
  }

  track(vector: Float32Array, rows: number[]): void {
    for (const row of rows) {
      this.meanOfLink.push(this.means.length);
      this.firstLink[row] = this.nextLink.push(this.firstLink[row]!) - 1;
    }
    this.means.push({ vector, parts: rows.length });
  }

  uses(row: number): boolean {
    return this.firstLink[row] !== 0;
  }

  addRow(row: number, values: Float32Array): void {
    for (let link = this.firstLink[row]!; link !== 0; link = this.nextLink[link]!) {
      const { vector, parts } = this.means[this.meanOfLink[link]!]!;
      for (let i = 0; i < values.length; i++) vector[i]! += values[i]! / parts;
    }
  }
}
