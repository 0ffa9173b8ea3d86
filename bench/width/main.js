// node bench/width/main.js [PATTERN]: times each command from a cold process on one sentence, on a
// usual input and on ten times that. Prints a Markdown table of the jobs whose names match.
import { sum } from '../../dist/base/collections.js';
import { withScratchFolder } from '../../dist/base/temporary.js';
import { CLI, cold } from '../cold.js';
import { jobs } from './jobs.js';
import { save } from './samples.js';

const pattern = new RegExp(process.argv[2] ?? '');
const printRow = (cells) => console.log(`| ${cells.join(' | ')} |`);

async function time({ name, input, extension, script = CLI, args }, count, folder) {
  const documents = (await input?.(count)) ?? [];
  const result = cold([script, ...args(save(folder, documents, extension))]);
  // One sentence is too little for some commands, and how soon they say so counts too.
  if (result.failure && count !== 1) throw new Error(`${name}: ${result.failure}`);
  return { ...result, chars: sum(documents.map(({ text }) => text.length)) };
}

const inSeconds = ({ seconds, failure }) => `${seconds.toFixed(1)}${failure ? ', refused' : ''}`;

async function cellsOf(job, folder) {
  if (!job.usual) {
    const only = await time(job, 0, folder);
    return ['', '', inSeconds(only), '', '', only.megabytes];
  }
  const runs = [];
  for (const count of [1, job.usual, 10 * job.usual]) runs.push(await time(job, count, folder));
  const [, usual, large] = runs;
  const rate = (large.chars - usual.chars) / (large.seconds - usual.seconds);
  return [
    job.usual,
    ...runs.map(inSeconds),
    Math.round(rate / 1000),
    `${usual.megabytes}, ${large.megabytes}`,
  ];
}

const HEADER = ['Job', 'Usual', 'One', 'Usual', '10×', 'Thousand characters a second', 'MB'];
printRow(HEADER);
printRow(HEADER.map(() => '---'));
await withScratchFolder(async (folder) => {
  for (const job of jobs(folder).filter(({ name }) => pattern.test(name)))
    printRow([job.name, ...(await cellsOf(job, folder))]);
});
