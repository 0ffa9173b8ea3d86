import { createReadStream } from 'node:fs';
import { appendFile } from 'node:fs/promises';
import { join } from 'node:path';
import { onFile } from '../base/errors.js';
import { pace } from '../base/pacing.js';
import { SENTENCE_END } from './scan.js';

const NEWLINE = 10;
const READ_OPTIONS = { highWaterMark: 2 ** 18 };

/**
 * An analysed corpus on disk: each sentence as a line of text, and as term ids. Later stages search
 * it at the speed of the disk, so the corpus is analysed once and memory does not grow with it.
 */
export class Spool {
  /** Int32 ids, with -1 after each sentence: what word2vec reads. */
  readonly idsPath: string;
  private readonly textPath: string;

  private constructor(folder: string) {
    this.idsPath = join(folder, 'terms.bin');
    this.textPath = join(folder, 'sentences.txt');
  }

  static async create(folder: string): Promise<Spool> {
    const spool = new Spool(folder);
    await Promise.all([spool.idsPath, spool.textPath].map((path) => append(path, '')));
    return spool;
  }

  /** `termIds` has SENTENCE_END after each sentence's. */
  async add(sentences: readonly string[], termIds: Int32Array): Promise<void> {
    const lines = sentences.map((sentence) => `${sentence.replaceAll('\n', ' ')}\n`).join('');
    const bytes = new Uint8Array(termIds.buffer, termIds.byteOffset, termIds.byteLength);
    await Promise.all([append(this.idsPath, bytes), append(this.textPath, lines)]);
  }

  /** Calls `visit` for each occurrence of a term whose entry in `isWanted` is not 0. */
  async findTerms(
    isWanted: Uint8Array,
    visit: (termId: number, sentenceNumber: number) => void,
    signal?: AbortSignal,
  ): Promise<void> {
    let sentenceNumber = 0;
    for await (const bytes of createReadStream(this.idsPath, READ_OPTIONS)) {
      const ids = new Int32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);
      for (let i = 0; i < ids.length; i++) {
        const id = ids[i]!;
        if (id === SENTENCE_END) sentenceNumber++;
        else if (isWanted[id]) visit(id, sentenceNumber);
      }
      await pace(signal);
    }
  }

  async sentences(
    numbers: ReadonlySet<number>,
    signal?: AbortSignal,
  ): Promise<Map<number, string>> {
    const found = new Map<number, string>();
    const wanted = this.sentencesWhere((number) => numbers.has(number), signal);
    for await (const [number, sentence] of wanted) found.set(number, sentence);
    return found;
  }

  /** Streams the sentences whose numbers pass a test. The others are not decoded. */
  async *sentencesWhere(
    isWanted: (sentenceNumber: number) => boolean,
    signal?: AbortSignal,
  ): AsyncGenerator<[sentenceNumber: number, sentence: string]> {
    let number = 0;
    let unfinished = Buffer.alloc(0);
    for await (const chunk of createReadStream(this.textPath, READ_OPTIONS)) {
      const bytes = Buffer.concat([unfinished, chunk]);
      let start = 0;
      for (let end = bytes.indexOf(NEWLINE); end >= 0; end = bytes.indexOf(NEWLINE, start)) {
        if (isWanted(number)) yield [number, bytes.toString('utf8', start, end)];
        number++;
        start = end + 1;
      }
      unfinished = bytes.subarray(start);
      await pace(signal);
    }
  }
}

function append(path: string, data: string | Uint8Array): Promise<void> {
  return onFile(path, appendFile(path, data));
}
