import { messageOf } from '../base/errors.js';
import { pace, turnIsSpent } from '../base/pacing.js';
import type { ByteStream } from './byte-stream.js';
import { checkFinite, checkWidth, MAX_WORD_BYTES, type VectorChoice } from './vector-choice.js';

const MAX_LINE_BYTES = 2 ** 17;
const SIZES = /^\ufeff?(\d+)[ \t]+(\d+)[ \t\r]*\n/;
const BLANKS = /[ \t\r]+/;

/**
 * word2vec's format, which fastText's .vec shares: a line with the counts of words and of numbers,
 * then each word and its numbers, as text or as bytes. GloVe's is the same without the first line.
 */
export async function readWord2vec(
  stream: ByteStream,
  choice: VectorChoice,
  signal?: AbortSignal,
): Promise<void> {
  const sizes = SIZES.exec((await stream.peek(64)).toString());
  if (sizes) await stream.takeUntil('\n', 64);
  const opening = await stream.peek(MAX_LINE_BYTES);
  const [, ...numbers] = fieldsOf(opening.toString().trimStart().split('\n')[0]!);
  const isText = numbers.length > 0 && numbers.every((field) => /^[-+.\deE]+$/.test(field));
  if (!sizes && !isText) throw new Error('it does not begin as a file of word vectors does');

  const width = checkWidth(sizes ? Number(sizes[2]) : numbers.length);
  // Bytes may by chance begin like a short line of numbers, but they soon hold a control character.
  const isBinary = !isText || opening.some((byte, i) => byte < 9 && i < 64);
  const readRecord = isBinary ? readBytes : readLine;
  let words = 0;
  for (let record = 1; !(await stream.isOver()); record++) {
    try {
      if (await readRecord(stream, width, choice)) words++;
    } catch (cause) {
      if (isReadFailure(cause)) throw cause;
      const place = isBinary ? `word ${record}` : `line ${record + (sizes ? 1 : 0)}`;
      throw new Error(`${place}: ${messageOf(cause)}`);
    }
    if (turnIsSpent()) await pace(signal);
  }
  if (sizes && words !== Number(sizes[1])) {
    throw new Error(`its first line promises ${sizes[1]} words, but it has ${words}`);
  }
}

/** Failures to read or unpack have a code, and complaints about the contents have none. */
export function isReadFailure(error: unknown): boolean {
  return 'code' in Object(error);
}

function fieldsOf(line: string): string[] {
  return line.split(BLANKS).filter(Boolean);
}

// Both readers return whether there was a word, and not just blank space.

async function readLine(stream: ByteStream, width: number, choice: VectorChoice): Promise<boolean> {
  const line = await stream.takeUntil('\n', MAX_LINE_BYTES);
  const word = /[^ \t\r]+/.exec(line)?.[0];
  if (word !== undefined && choice.wants(word)) {
    const numbers = fieldsOf(line).slice(1);
    if (numbers.length !== width)
      throw new Error(`expected ${width} numbers, found ${numbers.length}`);
    choice.keep(word, checkFinite(new Float32Array(numbers.map(Number))));
  }
  return word !== undefined;
}

async function readBytes(
  stream: ByteStream,
  width: number,
  choice: VectorChoice,
): Promise<boolean> {
  // Some writers end each vector with a line break.
  const word = (await stream.takeUntil(' ', MAX_WORD_BYTES)).replace(/^\n/, '');
  if (word === '' && (await stream.isOver())) return false;
  if (choice.wants(word)) choice.keep(word, checkFinite(await stream.takeFloats(width)));
  else await stream.take(4 * width);
  return true;
}
