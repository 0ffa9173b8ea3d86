import type { Writable } from 'node:stream';
import { PolysemeError } from '../base/errors.js';
import { isSamePath } from '../base/file-system.js';
import { checkNotInput } from '../base/output-checks.js';
import { type Inputs, OutputFile, openingOf } from '../base/output-file.js';
import { validate } from '../base/validate.js';
import { listFiles } from '../corpus/list-files.js';
import { pathsSchema } from '../corpus/read.js';
import { inputsOf } from '../corpus/run-inputs.js';
import { checkModel, type Model } from '../tag/model.js';
import type { OpenChunkTagger } from './chunk-tagger.js';
import { KeptColumns } from './columns.js';
import { localChunkTagger } from './local.js';
import { withNamedSenses } from './named-senses.js';
import {
  chunkSettingsOf,
  settingsOf,
  type TagFilesOptions,
  type TagFilesSettings,
} from './options.js';
import type { TagSummary } from './summary.js';
import { tagToFile } from './to-file.js';
import { tagToStream } from './to-stream.js';

/** Tags files and folders of any size, in order. The path `-` is standard input. */
export function tagFiles(
  model: Model,
  paths: string | string[],
  options: TagFilesOptions,
): Promise<TagSummary> {
  return tagThrough(localChunkTagger, model, paths, options);
}

export async function tagThrough(
  openTagger: OpenChunkTagger,
  model: Model,
  paths: string | string[],
  options: TagFilesOptions,
): Promise<TagSummary> {
  checkModel(model, 'tag');
  const given = settingsOf(options);
  await model.tag('', { only: given.only }); // refuses a word that it does not know
  const settings = await withNamedSenses(model, given);
  const corpus = validate(pathsSchema, paths, 'tag');
  const files = await listFiles(corpus, settings);
  if (settings.text !== undefined && files.length > 0)
    throw new PolysemeError('INVALID_ARGUMENT', 'Give either files or --text.');

  const inputs = await inputsOf(corpus, model.folders, files);
  const output = await claimOutput(settings, inputs);
  const file = output instanceof OutputFile && !output.isDevice ? output : undefined;
  if (!file && settings.format === 'parquet')
    throw new PolysemeError(
      'INVALID_ARGUMENT',
      'Parquet must be written to a file. Give --output NAME.parquet.',
    );
  const rejects = await claimRejects(settings, inputs, file);

  const tagger = await openTagger(model, chunkSettingsOf(settings), settings);
  const run = { model, files, settings, file, rejects, tagger, columns: new KeptColumns(settings) };
  try {
    const summary = await (file ? tagToFile(run, file) : tagToStream(run, output));
    if (summary.rejected > 0) {
      const where = rejects ? `; see ${rejects.path}` : '';
      settings.onWarning?.(`Skipped ${summary.rejected} bad record(s)${where}.`);
    }
    return summary;
  } finally {
    await tagger.close();
  }
}

async function claimOutput(
  { output, format, force }: TagFilesSettings,
  inputs: Inputs,
): Promise<OutputFile | Writable> {
  if (typeof output === 'string') return OutputFile.claim(output, { format, force, inputs });
  // After `tag corpus > corpus/out.jsonl`, a run would read its own output without end.
  const { fd, path } = output as { fd?: number | null; path?: string };
  const file = fd ?? path;
  if (file !== undefined) await checkNotInput(path ?? 'The redirected output', inputs, file);
  return output;
}

async function claimRejects(
  { rejects: named, skipBad, force }: TagFilesSettings,
  inputs: Inputs,
  output?: OutputFile,
): Promise<OutputFile | undefined> {
  const path = named ?? (skipBad && output && `${output.path}.rejects.jsonl`);
  if (!path) return undefined;
  // `force` is no consent to lose a file that the user did not name.
  const whyKeep = async (): Promise<string | undefined> =>
    named || /^(?:$|\{"file":)/.test(await openingOf(path))
      ? undefined
      : 'is not a list of rejects';
  const rejects = await OutputFile.claim(path, { format: 'jsonl', force, inputs, whyKeep });
  if (output && isSamePath(rejects.realPath, output.realPath))
    throw new PolysemeError('INVALID_ARGUMENT', 'Give --rejects and --output different names.');
  return rejects;
}
