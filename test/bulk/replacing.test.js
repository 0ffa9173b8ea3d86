// What `tag` replaces, and what it leaves alone.
import {
  chmodSync,
  createWriteStream,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import test from 'ava';
import { load, tagFiles } from '../../dist/index.js';
import { documents, start, startPolyseme, tagged, until } from '../support/batch.js';
import { CLI, fileWith, folderWith, freshPath, jsonl } from '../support/index.js';
import { fixture } from '../support/tiny.js';

const FOLDER = fixture('models/v1/bert');
const model = await load(FOLDER, { threads: 1 });
const read = (path) => readFileSync(path, 'utf8');
const LINES = jsonl(documents(20));
const INPUT = fileWith('in.jsonl', LINES);
const EXPECTED = await tagged(model, INPUT);
const IS_INPUT = { code: 'OUTPUT_EXISTS', message: /is also an input/ };

test('a key file and a file of the model count as inputs', async (t) => {
  const folder = folderWith({ 'u.data.xml': '<corpus/>', 'u.gold.key.txt': 'd0.t0 sense\n' });
  for (const input of [folder, join(folder, 'u.data.xml')]) {
    const output = join(folder, 'u.gold.key.txt');
    await t.throwsAsync(tagFiles(model, input, { output, force: true }), IS_INPUT);
  }
  const output = freshPath('link');
  symlinkSync(join(FOLDER, 'tokenizer.json'), output);
  await t.throwsAsync(tagFiles(model, INPUT, { output }), IS_INPUT);
});

test('redirected input and output count as the files that they are', async (t) => {
  const input = fileWith('in.jsonl', LINES);
  for (const redirection of ['--output "$0" --force < "$0"', '"$0" >> "$0"']) {
    const command = [process.execPath, CLI, 'tag', '--model', FOLDER];
    const run = start(t, 'bash', ['-c', `"$@" ${redirection}`, input, ...command]);
    t.is(await run.ended, 1);
    t.regex(run.stderr, IS_INPUT.message);
  }
  const output = createWriteStream(input, { flags: 'a' });
  await t.throwsAsync(tagFiles(model, dirname(input), { output }), IS_INPUT);
  t.is(read(input), LINES);
});

test('shards and rejects may not be written into the folder that is read', async (t) => {
  const corpus = folderWith({ 'a.jsonl': LINES });
  const inside = join(corpus, 'part-1.jsonl');
  for (const options of [
    { shard: '1/3', output: inside },
    { skipBad: true, output: freshPath('out'), rejects: inside },
    { skipBad: true, output: join(corpus, 'out') },
  ])
    await t.throwsAsync(tagFiles(model, corpus, options), { message: /later runs would read it/ });
  t.deepEqual(readdirSync(corpus), ['a.jsonl']);
});

test('no format is written under the name of another', async (t) => {
  for (const [name, format] of [
    ['x.json', 'jsonl'],
    ['x.parquet', 'csv'],
    ['x.parquet.gz'],
    ['x.xlsx'],
    ['x.csv', 'tsv'],
  ]) {
    const output = freshPath(name);
    await t.throwsAsync(tagFiles(model, INPUT, { output, format }), { code: 'INVALID_ARGUMENT' });
  }
});

test('a file that only has the name of the rejects or the work folder is kept', async (t) => {
  for (const name of ['out.rejects.jsonl', 'out.unfinished', 'out.unfinished/output-notes']) {
    const folder = folderWith({});
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), 'mine');
    const options = { output: join(folder, 'out'), force: true, skipBad: true };
    await t.throwsAsync(tagFiles(model, INPUT, options), { code: 'OUTPUT_EXISTS' }, name);
    t.is(read(join(folder, name)), 'mine');
  }
  const options = { output: freshPath('out'), force: true, skipBad: true };
  for (const input of [fileWith('in.jsonl', 'oops\n'), INPUT, INPUT])
    await t.notThrowsAsync(tagFiles(model, input, options));
});

test('a private output behind a link stays both, and is private while unfinished', async (t) => {
  const [path, output] = [fileWith('out.jsonl', 'old'), freshPath('link.jsonl')];
  const modeOf = (file) => statSync(file).mode & 0o777;
  chmodSync(path, 0o600);
  symlinkSync(path, output);
  const onProgress = () => t.is(modeOf(`${path}.unfinished/output`), 0o600);
  await tagFiles(model, INPUT, { output, force: true, onProgress });
  t.deepEqual([read(path), modeOf(path)], [EXPECTED, 0o600]);
  t.true(lstatSync(output).isSymbolicLink());
});

test('files saved during the run are kept, and so is its work', async (t) => {
  const output = freshPath('out.jsonl');
  const notes = `${output}.unfinished/notes`;
  const onProgress = () => [output, notes].map((path) => writeFileSync(path, 'mine'));
  const { message } = await t.throwsAsync(tagFiles(model, INPUT, { output, onProgress }));
  t.deepEqual([read(output), read(notes)], ['mine', 'mine']);
  t.is(read(/kept as (\S+)\.$/.exec(message)[1]), EXPECTED);
});

test('a stalled run whose lock was taken stops, and touches nothing more', async (t) => {
  const output = freshPath('out.jsonl');
  const args = ['tag', '--model', FOLDER, '--output', output];
  const checkpoint = `${output}.unfinished/checkpoint.json`;
  const half = jsonl(documents(10));
  const stalled = startPolyseme(t, args);
  stalled.child.stdin.write(half);
  await until(() => existsSync(checkpoint));
  stalled.child.kill('SIGSTOP');
  utimesSync(`${output}.unfinished.lock`, 0, 0);

  const successor = startPolyseme(t, args);
  successor.child.stdin.write(half);
  await until(() => successor.stderr.includes('Resuming'));
  stalled.child.stdin.end(jsonl([{ text: 'Another bank.' }]));
  stalled.child.kill('SIGCONT');
  t.is(await stalled.ended, 1);
  t.regex(stalled.stderr, /^polyseme: Another run is writing/m);
  t.notRegex(stalled.stderr, /Run again/);

  successor.child.stdin.end(LINES.slice(half.length));
  t.is(await successor.ended, 0, successor.stderr);
  t.is(read(output), EXPECTED);
  t.deepEqual(readdirSync(dirname(output)), ['out.jsonl']);
});
