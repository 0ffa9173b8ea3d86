import { stat } from 'node:fs/promises';
import { fileError, messageOf, onFile, PolysemeError } from '../base/errors.js';
import { unpacked } from '../base/files.js';
import type { Watch } from '../base/watch.js';
import { ByteStream } from './byte-stream.js';
import { isFastText, readFastText } from './fasttext.js';
import { VectorChoice, type VectorsByWord } from './vector-choice.js';
import { isReadFailure, readWord2vec } from './word2vec.js';

/**
 * Reads the vectors of a file's `commonest` words, and of the `needed` ones wherever they stand.
 * The contents tell the format, and the file may be compressed.
 */
export async function readVectors(
  path: string,
  { commonest, needed }: { commonest: number; needed: ReadonlySet<string> },
  { signal, onProgress }: Watch = {},
): Promise<VectorsByWord> {
  const { size: total } = await onFile(path, stat(path));
  let done = 0;
  const bytes = unpacked(path, (count) => {
    done += count;
    onProgress?.({ stage: 'Reading word vectors', done, total, unit: 'bytes' });
  });
  const stream = new ByteStream(bytes);
  const choice = new VectorChoice(commonest, needed);
  try {
    const read = isFastText(await stream.peek(4)) ? readFastText : readWord2vec;
    await read(stream, choice, signal);
    return choice.vectors;
  } catch (cause) {
    signal?.throwIfAborted();
    if (isReadFailure(cause)) throw fileError(path, cause);
    throw new PolysemeError(
      'BAD_INPUT',
      `${path}: ${messageOf(cause)}. Give a whole file of word2vec's, fastText's (.vec or .bin) or GloVe's.`,
      { cause },
    );
  } finally {
    await bytes.return(undefined);
  }
}
