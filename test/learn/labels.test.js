// Bootstrap and train read labels alike.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { bootstrap, train } from '../../dist/index.js';
import { fileWith, freshPath, jsonl } from '../support/index.js';
import { LABELLED, TINY_TARGETS, writeTinyEncoder } from '../support/tiny.js';

const encoder = await writeTinyEncoder(freshPath('encoder'));
const LEARNERS = {
  bootstrap: (labelled, options) => bootstrap({ words: 'bank', labelled, ...options }),
  train: (data, options) => train({ data, arch: 'bert', recipe: { epochs: 1 }, ...options }),
};

const use = (gold, lemma = 'bank') => ({
  text: 'A bank.',
  spans: [{ start: 2, end: 6, lemma, gold }],
});

async function learned(learn, paths) {
  const output = freshPath('model');
  const warnings = [];
  const onWarning = (message) => warnings.push(message);
  await (await learn(paths, { encoder, output, onWarning })).close();
  const { training } = JSON.parse(readFileSync(join(output, 'manifest.json'), 'utf8'));
  return { count: training.labelledExamples, warnings };
}

for (const [name, learn] of Object.entries(LEARNERS)) {
  test(`${name} warns of a file with no label, and refuses it alone`, async (t) => {
    const empty = fileWith('empty.csv', 'word,sense,text\nbank,,A [[bank]].\n');
    const { count, warnings } = await learned(learn, [fileWith('a.jsonl', jsonl(LABELLED)), empty]);
    t.is(count, 4);
    t.regex(warnings.join(), /empty\.csv: found no label/);
    await t.throwsAsync(learned(learn, empty), { code: 'BAD_INPUT', message: /no label/ });
  });
}

test('bootstrap takes any of several right senses, and leaves out an unknown one by its line', async (t) => {
  const documents = [use(['nonsense', 'bank%1:14:00::']), use(['sand']), use(['x'], 'crane')];
  const { count, warnings } = await learned(
    LEARNERS.bootstrap,
    fileWith('l.jsonl', jsonl(documents)),
  );
  t.is(count, 1);
  t.regex(warnings.join(), /l\.jsonl:2: "sand" is not a sense of bank.* 2 label\(s\)/);
});

test("bootstrap takes a label whatever its part of speech, as a user's sense may name none", async (t) => {
  const text = 'They bank online.';
  const labels = jsonl([{ text, spans: [{ start: 5, end: 9, pos: 'VERB', gold: ['money'] }] }]);
  const learn = (labelled, options) => bootstrap({ targets: TINY_TARGETS, labelled, ...options });
  t.is((await learned(learn, fileWith('l.jsonl', labels))).count, 1);
});
