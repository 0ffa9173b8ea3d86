import { appendFile } from 'node:fs/promises';
import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { onFile } from '../base/errors.js';
import { OutputFile } from '../base/output-file.js';
import { chunksOf } from './input.js';
import { type TagRun, tagInOrder } from './run.js';
import type { TagSummary } from './summary.js';

/** For what cannot be resumed: a stream, or the name of a pipe or device. */
export async function tagToStream(run: TagRun, output: Writable | OutputFile): Promise<TagSummary> {
  const { rejects } = run;
  let summary!: TagSummary;
  await rejects?.write([]);
  async function* pieces(): AsyncGenerator<Uint8Array> {
    for await (const piece of tagInOrder(run, chunksOf(run))) {
      yield piece.output;
      if (rejects && piece.rejects)
        await onFile(rejects.path, appendFile(rejects.path, piece.rejects));
      summary = piece.summary;
    }
  }
  await (output instanceof OutputFile
    ? output.write(pieces())
    : pipeline(pieces(), output, { end: false }));
  return summary;
}
