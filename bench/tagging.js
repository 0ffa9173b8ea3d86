// node bench/tagging.js [PART…]: how the shipped model starts, scales and shares the event loop, and
// what each option, format and shape of input costs.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { Writable } from 'node:stream';
import { range } from '../dist/base/collections.js';
import { withScratchFolder } from '../dist/base/output.js';
import { toJsonLine } from '../dist/corpus/jsonl.js';
import { load, tagFiles } from '../dist/index.js';
import { root } from '../scripts/shell.mjs';
import { median, readTexts } from './speed/common.js';

const CLI = join(root, 'dist/cli/main.js');
const REPORT_MEMORY =
  'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';
const round = (value, digits = 2) => Number(value.toFixed(digits));
const sentences = (await readTexts(Number(process.env.SEED ?? 2), 4000)).flat();
const wordsIn = (text) => text.split(/\s+/).length;

/** Runs Node in a new process. */
function cold(...args) {
  const start = performance.now();
  const { status, stderr } = spawnSync(process.execPath, ['--import', REPORT_MEMORY, ...args], {
    stdio: ['ignore', 'ignore', 'pipe'],
    encoding: 'utf8',
  });
  if (status !== 0) throw new Error(stderr);
  return {
    seconds: round((performance.now() - start) / 1000),
    MB: Math.round(stderr.trim().split('\n').at(-1) / 1024),
  };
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
      '--help': [CLI, '--help'],
      'senses bank': [CLI, 'senses', 'bank'],
      'import and load()': ['--input-type=module', '-e', `await (await import(${library})).load()`],
      'tag --text': [CLI, 'tag', '--text', sentences[0]],
    };
    return Object.entries(calls).map(([call, args]) => ({
      call,
      seconds: median(range(5).map(() => cold(...args).seconds)),
    }));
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

  async options(folder) {
    const model = await load();
    const texts = sentences.slice(0, 2000);
    const path = fileOf(folder, 'usual.jsonl', jsonl(texts));
    const rows = [];
    const choices = [
      {},
      {},
      { top: 5 },
      { details: true },
      { discourse: true },
      { only: 'bank' },
      ...['table', 'tsv', 'conllu', 'keys'].map((format) => ({ format })),
    ];
    for (const options of choices) {
      const start = performance.now();
      await tagFiles(model, path, { output: nowhere(), ...options });
      rows.push({
        options: JSON.stringify(options),
        'words/s': Math.round((1000 * wordsIn(texts.join(' '))) / (performance.now() - start)),
      });
    }
    await model.close();
    return rows.slice(1);
  },

  // Each at two sizes, to show that time grows linearly and memory does not.
  shapes(folder) {
    const prose = (count) => sentences.slice(0, count);
    const shapes = {
      'sentences as JSONL': (scale) => ['jsonl', jsonl(prose(1000 * scale))],
      'plain text': (scale) => ['txt', prose(1000 * scale).join('\n')],
      CSV: (scale) => [
        'csv',
        `text\n${prose(1000 * scale)
          .map((text) => `"${text.replaceAll('"', '""')}"`)
          .join('\n')}`,
      ],
      'one document': (scale) => ['jsonl', jsonl([prose(1000 * scale).join(' ')])],
      'two-word documents': (scale) => [
        'jsonl',
        jsonl(
          range(10_000 * scale).map((i) => sentences[i % 20_000].split(' ').slice(1, 3).join(' ')),
        ),
      ],
      'a line with no spaces': (scale) => [
        'txt',
        prose(1000 * scale)
          .join('')
          .replace(/\s/g, ''),
      ],
    };
    return Object.entries(shapes).map(([input, make]) => {
      const [small, large] = [1, 10].map((scale) => {
        const [extension, contents] = make(scale);
        return cold(CLI, 'tag', fileOf(folder, `input.${extension}`, contents));
      });
      return {
        input,
        seconds: small.seconds,
        MB: small.MB,
        'seconds at 10×': large.seconds,
        'MB at 10×': large.MB,
      };
    });
  },

  extremes(folder) {
    const many = range(1_000_000).map((i) =>
      sentences[i % 20_000].split(' ').slice(1, 3).join(' '),
    );
    const huge = Array(8)
      .fill(sentences.join(' '))
      .join(' ')
      .slice(0, 2 ** 24 - 2 ** 17);
    return [
      {
        input: 'a million two-word documents',
        ...cold(CLI, 'tag', fileOf(folder, 'many.jsonl', jsonl(many))),
      },
      {
        input: 'one document of 16 MiB',
        ...cold(CLI, 'tag', fileOf(folder, 'huge.jsonl', jsonl([huge]))),
      },
    ];
  },
};

for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS)) {
  console.log(name);
  console.table(await withScratchFolder(async (folder) => PARTS[name](folder)));
}
