// A long command that is killed, or finds its disk full, harms nothing, and finishes when run again.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import {
  appendFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  utimesSync,
} from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { range } from '../../dist/base/collections.js';
import { Random } from '../../dist/base/random.js';
import { start } from '../support/batch.js';
import {
  CLI,
  fileWith,
  folderWith,
  freshPath,
  isDeep,
  jsonl,
  SEED,
  testIf,
} from '../support/index.js';
import {
  fixture,
  LABELLED,
  TEXTS,
  TINY_ELMO,
  TINY_TARGETS,
  writeTinyEncoder,
} from '../support/tiny.js';

const ROUNDS = isDeep ? 5 : 1;
const KILLER = new URL('../support/kill-at.js', import.meta.url).href;
const PAGE_BYTES = 4096;

const json = (value) => fileWith('given.json', JSON.stringify(value));
const encoder = await writeTinyEncoder(freshPath('encoder'));
const numbered = range(60).map((i) => ({ text: `${TEXTS[i % TEXTS.length]} (${i})` }));
const corpus = fileWith('corpus.jsonl', jsonl(numbered));
const labelled = fileWith('labelled.jsonl', jsonl(LABELLED));
const word2vec = { dimensions: 64, minCount: 1 };

const COMMANDS = {
  bootstrap: [
    ...['bootstrap', '--targets', json(TINY_TARGETS), '--corpus', corpus, '--encoder', encoder],
    ...['--recipe', json({ rounds: 1, word2vec })],
  ],
  train: [
    ...[
      'train',
      '--data',
      labelled,
      '--dev',
      labelled,
      '--unlabelled',
      corpus,
      '--encoder',
      encoder,
    ],
    ...['--recipe', json({ epochs: 2, rank: 4, selfLearning: { threshold: 0 } })],
  ],
  'pretrain vectors': ['pretrain', 'vectors', '--corpus', corpus, '--recipe', json({ word2vec })],
  'pretrain elmo': ['pretrain', 'elmo', '--corpus', corpus, '--recipe', json({ elmo: TINY_ELMO })],
  review: ['review', '--model', fixture('models/v1/bert'), '--corpus', corpus],
};

/** The checksum of a file, or of each file in a folder. */
function contentsOf(path) {
  if (!existsSync(path)) return undefined;
  if (statSync(path).isFile()) return createHash('sha256').update(readFileSync(path)).digest('hex');
  return readdirSync(path)
    .filter((name) => !name.startsWith('.polyseme'))
    .map((name) => `${name} ${contentsOf(join(path, name))}`)
    .join('\n');
}

/** A folder that holds a command's output and its temporary files. */
class Disk {
  path = folderWith({});
  output = join(this.path, 'output');

  /** Given the output of another run, it starts with a changed copy of that, for --force to replace. */
  constructor(t, args, earlier) {
    Object.assign(this, { t, args });
    mkdirSync(join(this.path, 'tmp'));
    if (!earlier) return;
    cpSync(earlier, this.output, { recursive: true });
    // It must still be one that polyseme can tell is its own.
    const names = statSync(earlier).isFile() ? [''] : readdirSync(earlier);
    appendFileSync(
      join(
        this.output,
        names.find((name) => /^$|^(?:manifest|options)/.test(name)),
      ),
      '\n',
    );
    this.earlier = contentsOf(this.output);
  }

  async run({ killAt = 0, wrapper = [] } = {}) {
    // Or the run would wait ten seconds for a killed one's lock to go stale.
    if (existsSync(`${this.output}.unfinished.lock`))
      utimesSync(`${this.output}.unfinished.lock`, 0, 0);
    const [command, ...args] = [
      ...[...wrapper, process.execPath, '--import', KILLER, CLI, ...this.args],
      ...['--output', this.output, '--force', '--device', 'cpu', '--threads', '1'],
    ];
    const env = { ...process.env, KILL_AT: killAt, TMPDIR: join(this.path, 'tmp') };
    const running = start(this.t, command, args, { env });
    return { status: await running.ended, changes: Number(running.stdout), stderr: running.stderr };
  }

  async finishes(expected) {
    const { status, stderr } = await this.run();
    this.t.is(status, 0, stderr);
    this.t.is(contentsOf(this.output), expected);
    this.t.deepEqual(
      readdirSync(this.path).filter((name) => name !== 'output.report.html'),
      ['output', 'tmp'],
    );
    this.t.deepEqual(readdirSync(join(this.path, 'tmp')), []);
  }
}

const withFilesUpTo = (kilobytes) => ['bash', '-c', `ulimit -f ${kilobytes}; exec "$@"`, 'bash'];

/** The command alone sees a disk with so many free pages in the folder's place. What it leaves is copied back. */
function onSmallDisk(path, pages) {
  const script = `set -e
    mount -t tmpfs tmpfs "$1"; cp -a "$0/." "$1"
    mount -o remount,size=$(( $(df -B1 --output=used "$1" | tail -1) + ${pages * PAGE_BYTES} )) "$1"
    mount --bind "$1" "$0"; status=0; "\${@:2}" || status=$?; umount "$0"
    rm -r "$0"; cp -a "$1" "$0"; exit $status`;
  return ['unshare', '--map-root-user', '--mount', 'bash', '-c', script, path, folderWith({})];
}

const canMount =
  isDeep &&
  spawnSync('unshare', ['-rm', 'mount', '-t', 'tmpfs', 'tmpfs', folderWith({})]).status === 0;

async function unbrokenRun(t, args) {
  const disk = new Disk(t, args);
  const { status, stderr, changes } = await disk.run();
  t.is(status, 0, stderr);
  return { output: disk.output, expected: contentsOf(disk.output), changes };
}

for (const [name, args] of Object.entries(COMMANDS)) {
  test.serial(`${name} carries on after kill -9 and after a write that fails`, async (t) => {
    const { output, expected, changes } = await unbrokenRun(t, args);
    const largest = statSync(
      statSync(output).isFile() ? output : join(output, 'model.safetensors'),
    ).size;
    const random = new Random(SEED);
    for (let round = 0; round < ROUNDS; round++) {
      const disk = new Disk(t, args, output);
      const killAt = 1 + random.below(changes - 1);
      t.log(`killed at change ${killAt} of ${changes}`);
      t.is((await disk.run({ killAt })).status, 'SIGKILL');
      // While a folder's files are being swapped, it holds only some of the old or of the new.
      const left = contentsOf(disk.output).split('\n');
      t.true([disk.earlier, expected].some((whole) => left.every((file) => whole.includes(file))));

      const cramped = await disk.run({ wrapper: withFilesUpTo(random.below(largest / 1024)) });
      t.is(cramped.status, 1);
      t.regex(cramped.stderr, /^polyseme: \/.*file too large.*\n$/im);
      t.true([disk.earlier, expected].includes(contentsOf(disk.output)));
      await disk.finishes(expected);
    }
  });

  testIf(
    canMount,
    'runs in npm run test:deep, where a user may mount a tmpfs',
    test.serial,
  )(`${name} carries on as its full disk is given more room`, async (t) => {
    const { output, expected } = await unbrokenRun(t, args);
    const random = new Random(SEED);
    const disk = new Disk(t, args, output);
    for (let pages = 0; ; pages += 1 + random.below(1 + pages / 2)) {
      const { status, stderr } = await disk.run({ wrapper: onSmallDisk(disk.path, pages) });
      if (status === 0 && pages > 0) break;
      t.is(status, 1);
      t.regex(stderr, /^polyseme: \/.*no space left on device.*Make room.*\n$/im);
      t.is(contentsOf(disk.output), disk.earlier);
    }
    t.is(contentsOf(disk.output), expected);
  });
}
