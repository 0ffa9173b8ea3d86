// What the accuracy tables share.
import { join } from 'node:path';
import { argmax, groupBy } from '../../dist/base/collections.js';
import { OutputFolder } from '../../dist/base/output-folder.js';
import { withScratchFolder } from '../../dist/base/temporary.js';
import { score } from '../../dist/evaluate/scores.js';
import { givenTargets, plan, planOptions } from '../../dist/learn/bootstrap/plan.js';
import { examplesOf } from '../../dist/learn/bootstrap/user-labels.js';
import { classOf } from '../../dist/learn/example.js';
import { readLabels } from '../../dist/learn/labels.js';
import { withRun } from '../../dist/learn/run.js';
import { RunFolder } from '../../dist/learn/run-folder.js';
import { fail } from '../../scripts/shell.mjs';

export function dataPath(path) {
  if (!process.env.POLYSEME_DATA) fail('Skipped: POLYSEME_DATA is not set.');
  return join(process.env.POLYSEME_DATA, path);
}

/** A run of learning that writes no model. */
export function withScratchRun(settings, work) {
  return withScratchFolder(async (scratch) => {
    const output = await OutputFolder.claim(join(scratch, 'model'), {});
    return withRun(settings, output, async (run) => {
      await run.folder.begin({});
      return work(run);
    });
  });
}

export async function withBootstrapRun(options, work) {
  const settings = planOptions.parse(options);
  const targets = await givenTargets(settings);
  const language = settings.language ?? targets?.language;
  return withScratchRun({ ...settings, language }, async (run) =>
    work(await plan(settings, targets, run)),
  );
}

/** The same run with some changes, and with checkpoints of its own. It shares the cached vectors. */
export function withVariant(run, changes, work) {
  const path = join(run.folder.scratch, 'variant');
  return RunFolder.use(path, path, {}, async (folder) => {
    await folder.begin({});
    return work({ ...run, ...changes, folder });
  });
}

export async function readGold(path, run) {
  return examplesOf(await readLabels([path], {}), run);
}

/** `accuracy / macro-F1`, each the mean over words. */
export function scoreCell(examples, probabilities, lexicon) {
  const outcomes = examples.map((example, i) => {
    const { candidates } = example;
    const listed = lexicon.amongListed(candidates, probabilities[i]);
    const { lemma, pos, id } = lexicon.classAt(classOf(example));
    return {
      set: '',
      lemma,
      pos,
      gold: [id],
      sense: lexicon.classAt(candidates[argmax(listed)]).id,
      confidence: Math.max(...listed),
    };
  });
  const { recall, macroF1 } = score(outcomes).meanOverWords;
  return `${recall.toFixed(3)} / ${macroF1.toFixed(3)}`;
}

export function commonest(values) {
  const groups = [...groupBy(values, (value) => value).values()];
  return groups[argmax(groups.map(({ length }) => length))][0];
}

export function printRow(...cells) {
  console.log(`| ${cells.join(' | ')} |`);
}

export function printHeader(...cells) {
  printRow(...cells);
  printRow(...cells.map(() => '---'));
}
