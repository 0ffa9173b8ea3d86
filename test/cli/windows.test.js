// The branches that only Windows takes. The system underneath is still this one.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import test from 'ava';
import { CLI, fileWith, freshPath, node } from '../support/index.js';

const TAG = ['--import', new URL('../support/as-windows.js', import.meta.url).href, CLI, 'tag'];
const tagTo = (output, more = [], env = {}) =>
  node([...TAG, '--text', 'A bank.', '--output', output, ...more], { env });

test('an output that a scanner holds for a moment is still replaced', async (t) => {
  const output = fileWith('out.jsonl', 'old');
  t.like(await tagTo(output, ['--force'], { HELD_FILE: 'out.jsonl', HELD_TIMES: 3 }), {
    status: 0,
  });
  t.regex(readFileSync(output, 'utf8'), /bank%1/);
  t.deepEqual(readdirSync(dirname(output)), ['out.jsonl']);
});

test('an output that stays open is left, and the new one is kept beside it', async (t) => {
  const output = fileWith('out.jsonl', 'old');
  const { stderr } = await tagTo(output, ['--force'], { HELD_FILE: 'out.jsonl', HELD_TIMES: 99 });
  const [, spare] = /open in another program.* kept as (.*)\.$/m.exec(stderr);
  t.is(readFileSync(output, 'utf8'), 'old');
  t.regex(readFileSync(spare, 'utf8'), /bank%1/);
});

test('NUL discards the output', async (t) => {
  t.like(await tagTo('NUL'), { status: 0, stdout: '' });
  t.false(existsSync('NUL'));
});

test('a wildcard that the shell has left is explained', async (t) => {
  t.regex((await node([...TAG, freshPath('*.txt')])).stderr, /do not expand \*/);
});

test('the output and the rejects may not differ only in letter case', async (t) => {
  const output = freshPath('out.jsonl');
  const rejects = ['--skip-bad', '--rejects', output.replace('out.jsonl', 'OUT.jsonl')];
  t.regex((await tagTo(output, rejects)).stderr, /different names/);
});

test('closing the window ends a run with the status of its signal', async (t) => {
  const child = spawn(process.execPath, [...TAG, '--input-format', 'jsonl']);
  child.stdin.write('{"text":"A bank."}\n');
  await once(child.stdout, 'data');
  child.kill('SIGHUP');
  t.deepEqual(await once(child, 'exit'), [129, null]);
});
