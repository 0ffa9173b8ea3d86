import { readdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { gunzipSync } from 'node:zlib';
import test from 'ava';
import { localChunkTagger } from '../../dist/bulk/local.js';
import { tagThrough } from '../../dist/bulk/tag-files.js';
import { load, tagFiles } from '../../dist/index.js';
import { documents, startPolyseme, tagged, until } from '../support/batch.js';
import { fileWith, folderWith, freshPath, jsonl, parseJsonl } from '../support/index.js';

import { fixture } from '../support/tiny.js';

const folder = fixture('models/v1/bootstrap');
const model = await load(folder, { threads: 1 });
const read = (path) => readFileSync(path, 'utf8');
const LINES = jsonl(documents(120));
const INPUT = fileWith('in.jsonl', LINES);
const EXPECTED = await tagged(model, INPUT);

test('writes what tagging each document gives, in order, and counts it', async (t) => {
  const output = freshPath('out.jsonl');
  const one = await Promise.all(documents(120).map((document) => model.tag(document)));
  const progress = [];
  t.deepEqual(await tagFiles(model, INPUT, { output, onProgress: (now) => progress.push(now) }), {
    documents: 120,
    spans: one.flatMap(({ spans }) => spans).length,
    rejected: 0,
  });
  t.is(read(output), jsonl(one));
  t.deepEqual(readdirSync(dirname(output)), ['out.jsonl']);
  const size = Buffer.byteLength(LINES);
  t.deepEqual(progress.at(-1), { stage: 'Tagging', done: size, total: size, unit: 'bytes' });
});

test('where chunks end does not show in any format', async (t) => {
  const input = fileWith('in.jsonl', jsonl(documents(8, 0)));
  for (const format of ['jsonl', 'json', 'table', 'tsv', 'conllu', 'keys']) {
    for (const chunkChars of [1, 200]) {
      const output = freshPath('out');
      const open = async (...args) => ({ ...(await localChunkTagger(...args)), chunkChars });
      await tagThrough(open, model, input, { output, format });
      t.is(read(output), await tagged(model, input, { format }));
    }
  }
});

test('shards share out the documents of several files, under their numbers in the whole', async (t) => {
  const all = documents(11, 0);
  const files = folderWith({ 'a.jsonl': jsonl(all.slice(0, 4)), 'b.jsonl': jsonl(all.slice(4)) });
  const shard = (name, format) => tagged(model, files, { shard: name, format });
  t.deepEqual(
    parseJsonl(await shard('2/3')).map(({ n }) => n),
    [1, 4, 7, 10],
  );
  t.is(await shard('0/3'), await shard('3/3'));
  const keys = await Promise.all(['1/3', '2/3', '3/3'].map((name) => shard(name, 'keys')));
  t.deepEqual(keys.join('').split('\n').sort(), (await shard('1/1', 'keys')).split('\n').sort());
  t.is(await shard('12/12'), '');
  for (const wrong of ['4/3', '0/0', '1', '-1/2'])
    await t.throwsAsync(shard(wrong), {
      code: 'INVALID_ARGUMENT',
      message: /shard: expected I\/N/,
    });
});

test('standard input is answered line by line', async (t) => {
  const run = startPolyseme(t, ['tag', '--model', folder]);
  for (const [n, document] of documents(3).entries()) {
    run.child.stdin.write(jsonl([document]));
    await until(() => run.stdout.split('\n').length === n + 2);
  }
  run.child.stdin.end();
  t.is(await run.ended, 0);
  t.true(EXPECTED.startsWith(run.stdout));
});

test('an empty input gives an empty output, and a device is written to as it is', async (t) => {
  const output = freshPath('out.jsonl.gz');
  await tagFiles(model, fileWith('in.jsonl', ''), { output });
  t.is(gunzipSync(readFileSync(output)).length, 0);
  t.like(await tagFiles(model, [], { text: 'A bank.', output: '/dev/null' }), { documents: 1 });
});
