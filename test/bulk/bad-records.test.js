import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { load, tagFiles } from '../../dist/index.js';
import { conllu } from '../support/annotated.js';
import { startPolyseme, tagged } from '../support/batch.js';
import { fileWith, folderWith, freshPath, jsonl, parseJsonl } from '../support/index.js';

import { fixture } from '../support/tiny.js';

const folder = fixture('models/v1/bootstrap');
const model = await load(folder, { threads: 1 });
const read = (path) => readFileSync(path, 'utf8');

const FAULTY = Buffer.concat([
  Buffer.from('{"text":"A bank \ufffd"}\n\noops\n{"body":"x"}\n'),
  Buffer.from('{"text":"caf\xe9"}\n', 'latin1'),
  Buffer.from('{"text":"A goose"}\n{"text":"cut o'),
]);

test('a bad record stops the run after the good ones before it, naming file and line', async (t) => {
  const run = startPolyseme(t, ['tag', '--model', folder, fileWith('in.jsonl', FAULTY)]);
  t.is(await run.ended, 1);
  t.is(parseJsonl(run.stdout).length, 1);
  t.regex(run.stderr, /in\.jsonl:3: not valid JSON.*--skip-bad/);
});

test('with skipBad, bad records go to a file, or else to warnings, and are counted', async (t) => {
  const [input, output] = [fileWith('in.jsonl', FAULTY), freshPath('out.jsonl')];
  t.like(await tagFiles(model, input, { output, skipBad: true }), { documents: 2, rejected: 4 });
  t.deepEqual(
    parseJsonl(read(output)).map(({ text }) => text),
    ['A bank \ufffd', 'A goose'],
  );
  const found = parseJsonl(read(`${output}.rejects.jsonl`));
  t.deepEqual(
    found.map(({ line }) => line),
    [3, 4, 5, 7],
  );
  t.like(found[0], { file: input, code: 'BAD_INPUT', record: 'oops' });
  t.regex(found[2].error, /in\.jsonl:5: not utf-8 text/);

  const [warnings, rejects] = [[], freshPath('bad.jsonl')];
  await tagged(model, input, { skipBad: true, onWarning: (text) => warnings.push(text) });
  t.deepEqual(warnings, [
    ...found.map(({ error }) => `Skipped ${error}`),
    'Skipped 4 bad record(s).',
  ]);
  await tagged(model, input, { skipBad: true, rejects });
  t.deepEqual(parseJsonl(read(rejects)), found);
  await t.throwsAsync(tagged(model, input, { skipBad: true, rejects: input, force: true }), {
    message: /is also an input/,
  });
});

test('a text file, a CoNLL-U sentence and what the format cannot show are bad records too', async (t) => {
  const good = conllu('1 bank bank NOUN');
  const files = folderWith({
    'a.txt': Buffer.from('A bank.\nA caf\xe9.', 'latin1'),
    'b.conllu': `1\tbank\n\n${good}`,
    'c.jsonl': jsonl([
      {
        text: 'A bank',
        spans: [
          { start: 0, end: 6 },
          { start: 2, end: 6 },
        ],
      },
    ]),
    'd.txt': 'A goose.',
  });
  const output = freshPath('out.conllu');
  t.like(await tagFiles(model, files, { output, skipBad: true }), { documents: 2, rejected: 3 });
  t.deepEqual(
    parseJsonl(read(`${output}.rejects.jsonl`)).map(({ error }) => error.split(': ')[0]),
    ['a.txt:2', 'b.conllu:1', 'c.jsonl:1'].map((place) => join(files, place)),
  );
});
