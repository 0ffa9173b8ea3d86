import { pipeline } from 'node:stream/promises';
import { PolysemeError } from '../base/errors.js';
import { checkOutputFile, writeWhole } from '../base/output.js';
import { mapInOrder } from '../base/streams.js';
import { validate } from '../base/validate.js';
import { inStage } from '../base/watch.js';
import { checkDocument } from '../corpus/document.js';
import { listFiles, pathsSchema, readRecords } from '../corpus/read.js';
import { checkModel, type Model } from '../tag/model.js';
import { headerOf } from './formats.js';
import { chunksOf } from './input.js';
import type { OpenLabeller } from './labeller.js';
import { localLabeller } from './local.js';
import {
  labelSettingsOf,
  type TagFilesOptions,
  type TagFilesSettings,
  tagFilesOptions,
} from './options.js';

// A chunk that one long document makes larger than this counts as several in flight.
const LARGE_CHUNK_CHARS = 2 ** 19;

export interface TagSummary {
  documents: number;
  spans: number;
  rejected: number;
}

/** Labels files and folders of any size, in order. The path `-` is standard input. */
export async function tagFiles(
  model: Model,
  paths: string | string[],
  options: TagFilesOptions,
): Promise<TagSummary> {
  return tagThrough(localLabeller, model, paths, validate(tagFilesOptions, options, 'tag'));
}

export async function tagThrough(
  openLabeller: OpenLabeller,
  model: Model,
  paths: string | string[],
  settings: TagFilesSettings,
): Promise<TagSummary> {
  checkModel(model, 'tag');
  const { text, output, force, shard, encoding, inputFormat, signal } = settings;
  const labelling = labelSettingsOf(settings);
  const files = await listFiles(validate(pathsSchema, paths, 'tag'), settings);
  if (text !== undefined && files.length > 0)
    throw new PolysemeError('INVALID_ARGUMENT', 'Give either files or --text.');
  if (typeof output === 'string')
    await checkOutputFile(
      output,
      force,
      files.map(({ path }) => path),
    );
  await model.tag('', { only: labelling.only });

  const { onProgress, onWarning } = inStage(settings, 'Tagging');
  const keepConllu = labelling.format === 'conllu';
  const batches =
    text === undefined
      ? readRecords(files, { encoding, inputFormat, keepConllu, signal, onProgress, onWarning })
      : [[{ file: '--text', document: checkDocument({ text }, '--text') }]];
  const isLive = files.some(({ bytes }) => bytes === 0);
  const summary = { documents: 0, spans: 0, rejected: 0 };
  const labeller = await openLabeller(model, labelling, settings);

  async function* pieces(): AsyncGenerator<string | Uint8Array> {
    yield headerOf(labelling);
    for await (const { output, rejects, documents, spans } of mapInOrder(
      chunksOf(batches, shard, labeller.chunkChars, isLive, signal),
      ({ chunk }) => labeller.label(chunk),
      1,
      ({ chars }) => Math.max(1, chars / LARGE_CHUNK_CHARS) / labeller.chunksInFlight,
    )) {
      yield output;
      for (const { code, error } of rejects) {
        if (!labelling.skipBad) throw new PolysemeError(code, error);
        onWarning?.(`Skipped ${error}`);
      }
      summary.documents += documents;
      summary.spans += spans;
      summary.rejected += rejects.length;
    }
  }
  try {
    await (typeof output === 'string'
      ? writeWhole(output, pieces())
      : pipeline(pieces(), output, { end: false }));
  } finally {
    await labeller.close();
  }
  return summary;
}
