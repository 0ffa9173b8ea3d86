import { appendFile } from 'node:fs/promises';
import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { onFile } from '../base/errors.js';
import { OutputFile } from '../base/output-file.js';
import { toJsonLine } from '../corpus/jsonl.js';
import type { Reject } from '../tag/chunk.js';
import { headerOf } from '../tag/formats.js';
import { chunksOf } from './input.js';
import { type Run, stopAtBadRecord, tagInOrder } from './run.js';
import { addTo, emptySummary, type TagSummary } from './summary.js';

/** For what cannot be resumed: a stream, or the name of a pipe or device. */
export async function tagToStream(run: Run, output: Writable | OutputFile): Promise<TagSummary> {
  const { settings } = run;
  const summary = emptySummary();
  await run.rejects?.write([]);
  async function* pieces(): AsyncGenerator<string | Uint8Array> {
    yield headerOf(settings);
    for await (const [tagged] of tagInOrder(run, chunksOf(run))) {
      yield tagged.output;
      stopAtBadRecord(run, tagged);
      addTo(summary, tagged);
      await setAside(tagged.rejects, run);
    }
  }
  await (output instanceof OutputFile
    ? output.write(pieces())
    : pipeline(pieces(), output, { end: false }));
  return summary;
}

async function setAside(rejects: readonly Reject[], run: Run): Promise<void> {
  const path = run.rejects?.path;
  if (!path) for (const { error } of rejects) run.settings.onWarning?.(`Skipped ${error}`);
  else if (rejects.length > 0)
    await onFile(path, appendFile(path, rejects.map(toJsonLine).join('')));
}
