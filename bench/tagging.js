// node bench/tagging.js [PART…]: how the shipped model starts, scales and shares the event loop.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { Writable } from 'node:stream';
import { range } from '../dist/base/collections.js';
import { withScratchFolder } from '../dist/base/temporary.js';
import { toJsonLine } from '../dist/corpus/jsonl.js';
import { load, tagFiles } from '../dist/index.js';
import { root } from '../scripts/shell.mjs';
import { CLI, cold } from './cold.js';
import { median, readTexts } from './speed/common.js';

const round = (value, digits = 2) => Number(value.toFixed(digits));
const sentences = (await readTexts(Number(process.env.SEED ?? 2), 4000)).flat();
const wordsIn = (text) => text.split(/\s+/).length;

function coldMedians(args) {
  const runs = range(5).map(() => cold(args));
  for (const { failure } of runs) if (failure) throw new Error(failure);
  const medianOf = (measure) => round(median(runs.map((run) => run[measure])));
  return { seconds: medianOf('seconds'), megabytes: medianOf('megabytes') };
}

/** The CPU time of this thread and V8's helpers, which are all that existed before the model loaded. */
function cpuSeconds(threadIds) {
  const ticks = threadIds.map((id) =>
    readFileSync(`/proc/self/task/${id}/stat`, 'utf8').split(') ')[1].split(' '),
  );
  return ticks.reduce((total, fields) => total + Number(fields[11]) + Number(fields[12]), 0) / 100;
}

function fileOf(folder, name, contents) {
  writeFileSync(join(folder, name), contents);
  return join(folder, name);
}
const jsonl = (texts) => texts.map((text) => toJsonLine({ text })).join('');
const nowhere = () => new Writable({ write: (_piece, _encoding, done) => done() });

const PARTS = {
  start() {
    const library = JSON.stringify(join(root, 'dist/index.js'));
    const calls = {
      'node alone': ['-e', '0'],
      '--help': [CLI, '--help'],
      'senses bank': [CLI, 'senses', 'bank'],
      'import and load()': ['--input-type=module', '-e', `await (await import(${library})).load()`],
      'tag --text': [CLI, 'tag', '--text', sentences[0]],
    };
    return Object.entries(calls).map(([call, args]) => ({ call, ...coldMedians(args) }));
  },

  async threads(folder) {
    const rows = [];
    const ownThreads = readdirSync('/proc/self/task');
    const texts = sentences.slice(2000, 12_000);
    const path = fileOf(folder, 'usual.jsonl', jsonl(texts));
    for (const threads of [1, 2]) {
      const model = await load(undefined, { threads });
      await tagFiles(model, fileOf(folder, 'warm.jsonl', jsonl(sentences.slice(0, 2000))), {
        output: nowhere(),
      });
      const delay = monitorEventLoopDelay({ resolution: 1 });
      const [start, cpu, own] = [performance.now(), process.cpuUsage(), cpuSeconds(ownThreads)];
      delay.enable();
      await tagFiles(model, path, { output: nowhere() });
      delay.disable();
      const { user, system } = process.cpuUsage(cpu);
      rows.push({
        threads,
        'words/s': Math.round((1000 * wordsIn(texts.join(' '))) / (performance.now() - start)),
        "TypeScript's share": round((cpuSeconds(ownThreads) - own) / ((user + system) / 1e6)),
        'event-loop p99 (ms)': round(delay.percentile(99) / 1e6, 1),
      });
      await model.close();
    }
    return rows;
  },
};

for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS)) {
  console.log(name);
  console.table(await withScratchFolder(async (folder) => PARTS[name](folder)));
}
