import {
  appendFileSync,
  existsSync,
  readdirSync,
  readFileSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { gunzipSync } from 'node:zlib';
import test from 'ava';
import { tableLine } from '../../dist/base/table.js';
import { tagThrough } from '../../dist/bulk/tag-files.js';
import { load, tagFiles } from '../../dist/index.js';
import { documents, start, startPolyseme, tagged, until } from '../support/batch.js';
import { CLI, fileWith, freshPath, jsonl, parseJsonl } from '../support/index.js';

import { breakOff, hasCheckpoint, noting } from '../support/resuming.js';
import { fixture } from '../support/tiny.js';

const folder = fixture('models/v1/bootstrap');
const model = await load(folder, { threads: 1 });
const read = (path) => readFileSync(path, 'utf8');
const LINES = jsonl(documents(120));
const INPUT = fileWith('in.jsonl', LINES);
const EXPECTED = await tagged(model, INPUT);

test('after kill -9 the same command resumes, and gives the .gz of an unbroken run', async (t) => {
  const input = jsonl(documents(40, 30_000));
  const [whole, output] = [freshPath('out.jsonl.gz'), freshPath('out.jsonl.gz')];
  await tagFiles(model, fileWith('in.jsonl', input), { output: whole });
  const args = ['tag', '--model', folder, '--output', output];

  const killed = startPolyseme(t, args);
  killed.child.stdin.write(input.slice(0, input.length * 0.6));
  await until(() => hasCheckpoint(output));
  await t.throwsAsync(tagFiles(model, INPUT, { output }), { message: /Another run is writing/ });
  await killed.kill();
  t.false(existsSync(output));
  appendFileSync(`${output}.unfinished/output`, 'half a write');

  const resumed = startPolyseme(t, args);
  resumed.child.stdin.end(input);
  t.is(await resumed.ended, 0);
  t.regex(resumed.stderr, /Resuming after 24 documents/);
  t.true(readFileSync(output).equals(readFileSync(whole)));
  t.is(parseJsonl(gunzipSync(readFileSync(output)).toString()).length, 40);
  t.deepEqual(readdirSync(dirname(output)), ['out.jsonl.gz']);
});

test('a run that has no room left says so, and resumes when there is', async (t) => {
  const output = freshPath('out.jsonl');
  const command = [
    process.execPath,
    CLI,
    'tag',
    '--model',
    folder,
    '--threads',
    '1',
    '--output',
    output,
  ];
  const cramped = start(t, 'bash', ['-c', 'ulimit -f 50; exec "$@"', 'bash', ...command]);
  cramped.child.stdin.write(LINES.slice(0, 10_000));
  await until(() => hasCheckpoint(output));
  cramped.child.stdin.end(LINES.slice(10_000));
  t.is(await cramped.ended, 1);
  t.regex(cramped.stderr, /Run again to resume\.\npolyseme: .*out\.jsonl: EFBIG/);

  const notices = [];
  await tagFiles(model, INPUT, { output, onProgress: ({ message }) => notices.push(message) });
  t.regex(notices.join(''), /^Resuming after [1-9]/);
  t.is(read(output), EXPECTED);
});

test('a resumed run tags only the rest, with one header and each reject once', async (t) => {
  const input = fileWith('in.jsonl', `oops\nagain\n${LINES}more\noops\n`);
  const options = { skipBad: true, shard: '1/2' };
  const [whole, output] = [freshPath('out.tsv'), freshPath('out.tsv')];
  const summary = await tagFiles(model, input, { ...options, output: whole });
  const longer = { ...options, shard: '1/1' };
  await breakOff(model, input, output, options);
  await t.throwsAsync(tagFiles(model, input, { ...longer, output }), {
    message: /different --shard/,
  });
  await t.throwsAsync(tagFiles(model, input, { shard: '1/2', output }), {
    message: /had --skip-bad/,
  });

  const firsts = [];
  const open = noting(({ first }) => firsts.push(first));
  t.deepEqual(await tagThrough(open, model, input, { ...options, output, force: true }), summary);
  t.true(firsts[0] > 1);
  t.is(read(output), read(whole));
  t.is(read(`${output}.rejects.jsonl`), read(`${whole}.rejects.jsonl`));
});

test('a run on a table resumes, but not with another text column', async (t) => {
  const rows = documents(400).map(({ text }) => tableLine(['A bank.', text], ','));
  const input = fileWith('in.csv', `title,body\n${rows.join('')}`);
  const [whole, output] = [freshPath('out.jsonl'), freshPath('out.jsonl')];
  await tagFiles(model, input, { output: whole, textColumn: 'body' });
  await breakOff(model, input, output, { textColumn: 'body' });
  await t.throwsAsync(tagFiles(model, input, { output, textColumn: 'title' }), {
    message: /different --text-column/,
  });
  await tagFiles(model, input, { output, textColumn: 'body' });
  t.is(read(output), read(whole));
});

test('another model, option or input is refused, and with force starts afresh', async (t) => {
  const [input, output] = [fileWith('in.jsonl', LINES), freshPath('out')];
  await breakOff(model, input, output);
  const refuses = (message, options, other = model) =>
    t.throwsAsync(tagFiles(other, input, { output, ...options }), {
      code: 'OUTPUT_EXISTS',
      message,
    });
  await refuses(/different --top: none, and now 2\. .*--force/, { top: 2 });
  await refuses(/different --format/, { format: 'keys' });
  const other = await load(folder, { threads: 1, precision: 'bf16' });
  await refuses(/different model.*bf16/, {}, other);
  await other.close();
  writeFileSync(input, LINES.slice(0, LINES.indexOf('\n') + 1));
  await refuses(/different input/);
  writeFileSync(input, LINES.replace('refused', 'decided'));
  await refuses(/different input/);

  await tagFiles(model, input, { output, force: true });
  t.is(read(output), await tagged(model, input));
});

test('a change beyond what is tagged, such as a mended record, loses no work', async (t) => {
  const [input, output] = [fileWith('in.jsonl', `${LINES}oops\n`), freshPath('out.jsonl')];
  await breakOff(model, input, output);
  await t.throwsAsync(tagFiles(model, input, { output }), { message: /in\.jsonl:121/ });
  writeFileSync(input, LINES);
  const warnings = [];
  await tagFiles(model, input, { output, onWarning: (text) => warnings.push(text) });
  t.regex(warnings.join(' '), /^The input files have changed.*tagged\.$/);
  t.is(read(output), EXPECTED);
});

test('an unfinished output that has lost bytes is not built on', async (t) => {
  const output = freshPath('out.jsonl');
  await breakOff(model, INPUT, output);
  truncateSync(`${output}.unfinished/output`, 10);
  await t.throwsAsync(tagFiles(model, INPUT, { output }), { message: /is damaged/ });
  writeFileSync(`${output}.unfinished/checkpoint.json`, '{"formatVersion":1}');
  await t.throwsAsync(tagFiles(model, INPUT, { output }), { message: /another version/ });
});
