import { resolve } from 'node:path';
import { PolysemeError } from '../base/errors.js';
import { checkOutputFile, namesDevice } from '../base/output.js';
import { validate } from '../base/validate.js';
import { listFiles } from '../corpus/list-files.js';
import { pathsSchema } from '../corpus/read.js';
import { checkModel, type Model } from '../tag/model.js';
import type { OpenChunkTagger } from './chunk-tagger.js';
import { localChunkTagger } from './local.js';
import { chunkSettingsOf, settingsOf, type TagFilesOptions } from './options.js';
import type { TagSummary } from './summary.js';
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
  const settings = settingsOf(options);
  const { output, force } = settings;
  const files = await listFiles(validate(pathsSchema, paths, 'tag'), settings);
  if (settings.text !== undefined && files.length > 0)
    throw new PolysemeError('INVALID_ARGUMENT', 'Give either files or --text.');
  await model.tag('', { only: settings.only }); // refuses a word that it does not know

  const file = typeof output === 'string' && !(await namesDevice(output)) ? output : undefined;
  const rejects =
    settings.rejects ?? (file && settings.skipBad ? `${file}.rejects.jsonl` : undefined);
  const inputs = files.map(({ path }) => path);
  if (typeof output === 'string') await checkOutputFile(output, force, inputs);
  if (rejects) {
    if (file && resolve(file) === resolve(rejects))
      throw new PolysemeError('INVALID_ARGUMENT', 'Give --rejects and --output different names.');
    await checkOutputFile(rejects, force, inputs);
  }

  const tagger = await openTagger(model, chunkSettingsOf(settings), settings);
  const run = { model, files, settings: { ...settings, rejects }, tagger, labeller: tagger };
  try {
    // Its lock brings signal handlers with it, which a stream has no need of.
    const summary = file
      ? await (await import('./to-file.js')).tagToFile(run, file)
      : await tagToStream(run, output);
    if (summary.rejected > 0) {
      const where = rejects ? `; see ${rejects}` : '';
      settings.onWarning?.(`Skipped ${summary.rejected} bad record(s)${where}.`);
    }
    return summary;
  } finally {
    await tagger.close();
  }
}
