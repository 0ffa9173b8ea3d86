import { createHash } from 'node:crypto';
import { PolysemeError } from '../base/errors.js';
import type { OutputFile } from '../base/output-file.js';
import { inStage, notify } from '../base/watch.js';
import { headerOf } from '../tag/formats.js';
import { type Cut, chunksOf, skipTo } from './input.js';
import { type Run, stopAtBadRecord, tagInOrder } from './run.js';
import type { TagSummary } from './summary.js';
import { type Checkpoint, UnfinishedOutput } from './unfinished.js';

/** Carries on where an earlier run was broken off, if this one would have written the same so far. */
export async function tagToFile(run: Run, file: OutputFile): Promise<TagSummary> {
  const output = await UnfinishedOutput.open(file);
  try {
    // The run whose lock this one waited for may have finished.
    await file.checkUnchanged();
    await fill(run, output, (await resume(run, output)) ?? (await startAfresh(run, output)));
    return output.summary;
  } finally {
    await output.close();
  }
}

async function fill(run: Run, output: UnfinishedOutput, cuts: AsyncIterable<Cut>): Promise<void> {
  try {
    for await (const [tagged, end] of tagInOrder(run, cuts, output.position)) {
      stopAtBadRecord(run, tagged);
      await output.add(tagged, end);
    }
    await output.finish(run.rejects);
  } catch (error) {
    if (await output.canResume())
      run.settings.onWarning?.(`The work so far is kept in ${output.folder}. Run again to resume.`);
    throw error;
  }
}

async function startAfresh(run: Run, output: UnfinishedOutput): Promise<AsyncIterable<Cut>> {
  await output.startAfresh(originOf(run), headerOf(run.settings));
  return chunksOf(run);
}

/** The chunks that are left. Undefined if there is nothing to resume, or `force` drops it. */
async function resume(run: Run, output: UnfinishedOutput): Promise<AsyncIterable<Cut> | undefined> {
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
  for (const [name, then] of Object.entries(checkpoint.origin.options)) {
    const now = origin.options[name];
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
  await output.resume({ ...checkpoint, origin });
  return cuts;
}

function originOf({ model, files, settings }: Run): Checkpoint['origin'] {
  const { format, top, details, only, minConfidence, discourse, shard } = settings;
  return {
    options: {
      model: model.fingerprint,
      '--format': format,
      '--top': String(top ?? 'none'),
      '--details': String(details),
      '--only': only?.toSorted().join() ?? 'none',
      '--min-confidence': String(minConfidence),
      '--discourse': String(discourse),
      '--text-column': settings.textColumn ?? 'text',
      '--shard': `${shard.first}/${shard.step}`,
    },
    files: createHash('sha256').update(JSON.stringify(files)).digest('hex'),
  };
}
