import { PolysemeError } from '../base/errors.js';
import type { OutputFile } from '../base/output-file.js';
import { mapInOrder } from '../base/streams.js';
import { inStage } from '../base/watch.js';
import { toJsonLine } from '../corpus/jsonl.js';
import type { InputFile } from '../corpus/list-files.js';
import { JSON_FRAMES } from '../tag/formats.js';
import type { Model } from '../tag/model.js';
import type { ChunkTagger } from './chunk-tagger.js';
import type { KeptColumns } from './columns.js';
import { closingOf, withHeader } from './frame.js';
import type { Cut, Position } from './input.js';
import type { TagFilesSettings } from './options.js';
import type { TagSummary } from './summary.js';

/** One call of `tagFiles`, checked and ready. */
export interface TagRun {
  model: Model;
  files: InputFile[];
  settings: TagFilesSettings;
  /** The output, unless that is a stream or a device. */
  file?: OutputFile;
  /** Where bad records go, if not to warnings. */
  rejects?: OutputFile;
  tagger: ChunkTagger;
  columns: KeptColumns;
}

/** Some of the output, and how far the run has come with it. */
export interface OutputPiece {
  output: Uint8Array;
  /** Lines for the rejects file. */
  rejects: string;
  summary: TagSummary;
  /** Missing before the first record, and after the last. */
  position?: Position;
}

/** Keeps the tagger busy, and yields the output in the input's order. `cuts` begin at `start`. */
export async function* tagInOrder(
  run: TagRun,
  cuts: AsyncIterable<Cut>,
  start?: Pick<OutputPiece, 'summary' | 'position'>,
): AsyncGenerator<OutputPiece> {
  const { tagger, settings, columns } = run;
  const { onProgress } = inStage(settings, 'Tagging');
  let summary = start?.summary ?? { documents: 0, spans: 0, rejected: 0 };
  yield { output: new Uint8Array(), rejects: '', summary, position: start?.position };

  const results = mapInOrder(
    cuts,
    ({ chunk, ...cut }) =>
      tagger.tag(chunk).then((tagged) => ({ ...cut, tagged, part: chunk.part })),
    1,
    ({ chars }) => tagger.shareOf(chars),
  );
  let { hasSpans, hasHeader } = start?.position ?? {};
  for await (const { tagged, part, opening, end, progress } of results) {
    settings.signal?.throwIfAborted();
    let { output, rejects, documents, spans } = tagged;
    // A long document's parts make one line of JSON.
    if (part && JSON_FRAMES[settings.format]) {
      output = Buffer.concat([Buffer.from(opening ?? (hasSpans && spans ? ',' : '')), output]);
      hasSpans = spans > 0 || (hasSpans && !opening);
    }
    if (!hasHeader && output.length > 0) [output, hasHeader] = [withHeader(output, run), true];
    columns.note(tagged.fields);
    if (rejects[0] && !settings.skipBad) {
      // A stream gets the good records before the bad one. A file resumes from the chunk's start.
      if (!run.file) yield { output, rejects: '', summary };
      const fault = rejects[0].error.replace(/\.?$/, '.');
      throw new PolysemeError(
        rejects[0].code,
        `${fault} To set bad records aside, give --skip-bad.`,
      );
    }
    if (!run.rejects) for (const { error } of rejects) settings.onWarning?.(`Skipped ${error}`);
    summary = {
      documents: summary.documents + documents,
      spans: summary.spans + spans,
      rejected: summary.rejected + rejects.length,
    };
    const position = { ...end, hasSpans, hasHeader };
    yield { output, rejects: rejects.map(toJsonLine).join(''), summary, position };
    if (progress) onProgress?.(progress);
  }
  // A resumed run has not seen all the documents.
  if (!start && summary.documents > 0) columns.warn(settings);
  yield { output: closingOf(run, hasHeader), rejects: '', summary };
}
