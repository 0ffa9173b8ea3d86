import { createHash } from 'node:crypto';
import { PolysemeError } from '../base/errors.js';
import type { OutputFile } from '../base/output-file.js';
import { inStage, notify } from '../base/watch.js';
import { type Cut, chunksOf, skipTo } from './input.js';
import { chunkSettingsOf } from './options.js';
import { type TagRun, tagInOrder } from './run.js';
import type { TagSummary } from './summary.js';
import { type OutputCheckpoint, UnfinishedOutput } from './unfinished.js';

/** Carries on where an earlier run was broken off, if this one would have written the same so far. */
export async function tagToFile(run: TagRun, file: OutputFile): Promise<TagSummary> {
  const output = await UnfinishedOutput.open(file);
  let summary: TagSummary | undefined;
  try {
    // The run whose lock this one waited for may have finished.
    await file.checkUnchanged();
    const { checkpoint, cuts = chunksOf(run) } = (await resumption(run, output)) ?? {};
    await output.begin(originOf(run), checkpoint);
    for await (const piece of tagInOrder(run, cuts, checkpoint)) {
      await output.add(piece);
      summary = piece.summary;
    }
    const { format, signal } = run.settings;
    const parquet = format === 'parquet' ? await import('./to-parquet.js') : undefined;
    await output.finish(run.rejects, parquet && ((path) => parquet.toParquet(path, signal)));
    return summary!;
  } catch (error) {
    if (summary && (await output.canResume()))
      run.settings.onWarning?.(`The work so far is kept in ${output.folder}. Run again to resume.`);
    throw error;
  } finally {
    await output.close();
  }
}

/** The checkpoint and the chunks after it. Undefined if there is none, or `force` drops it. */
async function resumption(
  run: TagRun,
  output: UnfinishedOutput,
): Promise<{ checkpoint: OutputCheckpoint; cuts: AsyncIterable<Cut> } | undefined> {
  const { files, settings } = run;
  const drop = (fault: string, canReadAgain = true): undefined => {
    const message = `The unfinished run in ${output.folder} ${fault}`;
    if (!settings.force || !canReadAgain) {
      const remedy = canReadAgain ? 'delete it or give --force' : 'delete it';
      throw new PolysemeError('OUTPUT_EXISTS', `${message}. To start afresh, ${remedy}.`);
    }
    settings.onWarning?.(`${message}, so this one starts afresh.`);
  };

  const checkpoint = await output.lastCheckpoint();
  if (!checkpoint) return undefined;
  if (typeof checkpoint === 'string') return drop(checkpoint);
  const origin = originOf(run);
  for (const name of Object.keys({ ...checkpoint.origin.options, ...origin.options })) {
    const [then, now] = [checkpoint.origin, origin].map(({ options }) => options[name] ?? 'none');
    if (now !== then) return drop(`had a different ${name}: ${then}, and now ${now}`);
  }
  if (checkpoint.summary.rejected > 0 && !settings.skipBad) return drop('had --skip-bad');

  const { position } = checkpoint;
  const isLive = files.some(({ isPipe }) => isPipe);
  const cuts = chunksOf(run, position.records);
  if (!(await skipTo(position, cuts, inStage(settings, 'Checking what is done').onProgress))) {
    await cuts.return();
    return drop(
      `had a different input: the first ${position.records} records have changed`,
      !isLive,
    );
  }
  if (!isLive && origin.files !== checkpoint.origin.files)
    settings.onWarning?.('The input files have changed, but not the part that is already tagged.');
  const within = position.offset ? ` and ${position.offset} characters` : '';
  notify(settings, `Resuming after ${checkpoint.summary.documents} documents${within}.`);
  return { checkpoint, cuts };
}

function originOf({ model, files, settings }: TagRun): OutputCheckpoint['origin'] {
  const { skipBad, only, ...shaping } = chunkSettingsOf(settings);
  const {
    columns,
    textColumn = 'text',
    shard: { first, step },
  } = settings;
  const shard = `${first}/${step}`;
  const given = { ...shaping, only: only?.toSorted(), columns, textColumn, shard };
  const flags = Object.entries(given).map(([name, value]) => [
    `--${name.replace(/[A-Z]/g, '-$&').toLowerCase()}`,
    String(value ?? 'none'),
  ]);
  return {
    options: { model: model.fingerprint, ...Object.fromEntries(flags) },
    files: createHash('sha256').update(JSON.stringify(files)).digest('hex'),
  };
}
