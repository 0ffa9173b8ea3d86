import { PolysemeError } from '../base/errors.js';
import type { OutputFile } from '../base/output-file.js';
import { mapInOrder } from '../base/streams.js';
import { inStage } from '../base/watch.js';
import type { InputFile } from '../corpus/list-files.js';
import type { TaggedChunk } from '../tag/chunk.js';
import type { Model } from '../tag/model.js';
import type { ChunkTagger } from './chunk-tagger.js';
import type { Cut, Position } from './input.js';
import { JsonJoiner } from './long-documents.js';
import type { TagFilesSettings } from './options.js';

/** One call of `tagFiles`, checked and ready. */
export interface Run {
  model: Model;
  files: InputFile[];
  settings: TagFilesSettings;
  /** Where bad records go, if not to warnings. */
  rejects?: OutputFile;
  tagger: ChunkTagger;
  labeller: ChunkTagger;
}

/** Keeps the tagger busy, and yields its results in the input's order. `cuts` begin at `start`. */
export async function* tagInOrder(
  { tagger, settings }: Run,
  cuts: AsyncIterable<Cut>,
  start?: Position,
): AsyncGenerator<[TaggedChunk, Position]> {
  const { onProgress } = inStage(settings, 'Tagging');
  const results = mapInOrder(
    cuts,
    ({ chunk, ...cut }) =>
      tagger.tag(chunk).then((tagged) => ({ ...cut, tagged, part: chunk.part })),
    1,
    ({ chars }) => tagger.shareOf(chars),
  );
  const joiner = new JsonJoiner(start?.hasSpans);
  for await (const { tagged, part, opening, end, progress } of results) {
    settings.signal?.throwIfAborted();
    if (part && settings.format === 'jsonl')
      yield [joiner.join(tagged, opening), { ...end, hasSpans: joiner.hasSpans }];
    else yield [tagged, end];
    if (progress) onProgress?.(progress);
  }
}

export function stopAtBadRecord({ settings }: Run, { rejects: [first] }: TaggedChunk): void {
  if (!first || settings.skipBad) return;
  const message = `${first.error.replace(/\.?$/, '.')} To set bad records aside, give --skip-bad.`;
  throw new PolysemeError(first.code, message);
}
