import { PolysemeError } from '../base/errors.js';
import { mapInOrder } from '../base/streams.js';
import { inStage } from '../base/watch.js';
import type { InputFile } from '../corpus/list-files.js';
import type { Model } from '../tag/model.js';
import type { Cut, Position } from './input.js';
import type { Labelled, Labeller } from './labeller.js';
import { JsonJoiner } from './long-documents.js';
import type { TagFilesSettings } from './options.js';

/** One call of `tagFiles`, checked and ready. */
export interface Run {
  model: Model;
  files: InputFile[];
  settings: TagFilesSettings;
  labeller: Labeller;
}

/** Keeps the labeller busy, and yields its results in the input's order. `cuts` begin at `start`. */
export async function* labelInOrder(
  { labeller, settings }: Run,
  cuts: AsyncIterable<Cut>,
  start?: Position,
): AsyncGenerator<[Labelled, Position]> {
  const { onProgress } = inStage(settings, 'Tagging');
  const results = mapInOrder(
    cuts,
    ({ chunk, ...cut }) =>
      labeller.label(chunk).then((labelled) => ({ ...cut, labelled, part: chunk.part })),
    1,
    ({ chars }) => labeller.shareOf(chars),
  );
  const joiner = new JsonJoiner(start?.hasSpans);
  for await (const { labelled, part, opening, end, progress } of results) {
    settings.signal?.throwIfAborted();
    if (part && settings.format === 'jsonl')
      yield [joiner.join(labelled, opening), { ...end, hasSpans: joiner.hasSpans }];
    else yield [labelled, end];
    if (progress) onProgress?.(progress);
  }
}

export function stopAtBadRecord({ settings }: Run, { rejects: [first] }: Labelled): void {
  if (!first || settings.skipBad) return;
  const message = `${first.error.replace(/\.?$/, '.')} To set bad records aside, give --skip-bad.`;
  throw new PolysemeError(first.code, message);
}
