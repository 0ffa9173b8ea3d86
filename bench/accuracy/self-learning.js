// node bench/accuracy/self-learning.js table|sweep… [--teacher DIR] [--full] [--plot FILE] [--threads N]
// `table` is that of Cao, Bai, Ma and Shinnou, on JSemCor. `sweep` varies the threshold and the amount
// of raw text, on the development set. Without --full, both are cut down to fit two cores.
import { writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { mean, sum } from '../../dist/base/collections.js';
import { fail } from '../../scripts/shell.mjs';
import { printHeader, printRow } from './common.js';
import { withExperiments } from './jsemcor.js';
import { sweepChart } from './sweep-chart.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    full: { type: 'boolean' },
    teacher: { type: 'string' },
    plot: { type: 'string', default: 'self-learning.svg' },
    threads: { type: 'string' },
  },
});
const SEEDS = [1, 2, 3];
const THRESHOLDS = values.full ? [0, 0.5, 0.6, 0.7, 0.8, 0.9] : [0, 0.6, 0.8];
const SHARES_OF_TEXT = values.full ? [1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2] : [1 / 16, 1 / 4, 1];

const percent = (share) => (100 * share).toFixed(1);

function meanAndSpread(scores) {
  const variance = sum(scores.map((score) => (score - mean(scores)) ** 2)) / (scores.length - 1);
  return `${percent(mean(scores))} ± ${percent(Math.sqrt(variance))}`;
}

async function table({ withSeed, scorerOf, otherTeacher }) {
  const settings = {
    D: undefined,
    'D∪A': { regime: 'joint' },
    'D→A': { regime: 'labelled-first' },
    'A→D': { regime: 'unlabelled-first' },
    'D∪A, weighted': { weighted: true },
    'D∪A, other teacher': { teacher: otherTeacher, threshold: 0, soft: true },
    'The same, on all the text': {
      teacher: otherTeacher,
      threshold: 0,
      soft: true,
      sentences: 100_000,
    },
  };
  const scorers = [await scorerOf('ja/jsemcor/dev.jsonl'), await scorerOf('ja/jsemcor/test.jsonl')];
  printHeader('Trained on', 'dev', 'test');
  for (const [name, setting] of Object.entries(settings)) {
    const scores = scorers.map(() => []);
    for (const seed of SEEDS) {
      const { labelledOnly, selfLearned } = await withSeed(seed);
      const model = setting ? await selfLearned(setting) : labelledOnly;
      for (const [i, score] of scorers.entries()) scores[i].push(await score(model));
    }
    printRow(name, ...scores.map(meanAndSpread));
  }
}

async function sweep({ withSeed, scorerOf, otherTeacher: teacher, sentences: most }) {
  const { labelledOnly, selfLearned } = await withSeed(SEEDS[0]);
  const score = await scorerOf('ja/jsemcor/dev.jsonl');
  const amounts = SHARES_OF_TEXT.map((share) => share * most);
  const baseline = await score(labelledOnly);
  const points = [];
  printHeader('Threshold', 'D alone', ...amounts.map((amount) => `${amount} sentences`));
  for (const threshold of THRESHOLDS) {
    const cells = [];
    for (const sentences of amounts) {
      const accuracy = await score(
        await selfLearned({ teacher, threshold, sentences, soft: true }),
      );
      points.push({ threshold, sentences, accuracy });
      cells.push(percent(accuracy));
    }
    printRow(threshold, percent(baseline), ...cells);
  }
  writeFileSync(values.plot, sweepChart(points, baseline));
  console.error(`Wrote ${values.plot}.`);
}

const PARTS = { table, sweep };
if (positionals.length === 0 || !positionals.every((name) => Object.hasOwn(PARTS, name)))
  fail('Name what to run: table, sweep or both.');
const threads = values.threads && Number(values.threads);
await withExperiments({ ...values, threads }, async (experiments) => {
  for (const name of positionals) {
    await PARTS[name](experiments);
    const { user, system } = process.cpuUsage();
    console.error(`${name}: done after ${Math.round((user + system) / 1e6)} s of CPU time.\n`);
  }
});
