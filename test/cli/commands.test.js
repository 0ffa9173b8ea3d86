import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { gunzipSync } from 'node:zlib';
import test from 'ava';
import { fileWith, freshPath, jsonl, parseJsonl, polyseme, quickModel } from '../support/index.js';

const { output: folder } = await quickModel();
const model = ['--model', folder];
const MONEY = 'The bank refused to lend us the money.';
const RIVER = 'The bank of the river was steep and muddy.';

test('tags standard input as text or as JSONL, by how it opens', async (t) => {
  const { stdout } = await polyseme(['tag', ...model], { input: MONEY });
  t.like(parseJsonl(stdout), [{ text: MONEY, spans: [{ sense: 'money' }] }]);
  const fromJsonl = await polyseme(['tag', ...model], {
    input: `{"id":1234567890123456789,"text":"${RIVER}"}\n`,
  });
  t.regex(fromJsonl.stdout, /^\{"id":1234567890123456789,.*"sense":"river"/);
});

test('prints a table, and TSV in which text stays text', async (t) => {
  const table = await polyseme([
    'tag',
    ...model,
    '--format',
    'table',
    '--text',
    `\u001b[2J${MONEY}`,
  ]);
  t.regex(table.stdout, /\[bank\] refused.* money +\d\.\d\d +a financial institution/);
  t.false(table.stdout.includes('\u001b'));
  const tsv = await polyseme(['tag', ...model, '--format', 'tsv'], {
    input: jsonl([{ id: '=1+1\tx', text: MONEY }]),
  });
  t.deepEqual(tsv.stdout.split('\n')[1].split('\t').slice(0, 7), [
    "'=1+1 x",
    '4',
    '8',
    'bank',
    'bank',
    'NOUN',
    'money',
  ]);
});

test('writes --output whole or not at all, and replaces it only with --force', async (t) => {
  const output = freshPath('out.jsonl');
  const broken = await polyseme([
    'tag',
    fileWith('in.jsonl', `${jsonl([{ text: MONEY }])}oops\n`),
    ...model,
    '--output',
    output,
  ]);
  t.is(broken.status, 1);
  t.regex(broken.stderr, /^polyseme: .*in\.jsonl:2: not valid JSON.*\n$/);
  t.deepEqual(readdirSync(dirname(output)), []);

  const args = ['tag', ...model, '--output', output, '--text'];
  t.is((await polyseme([...args, MONEY])).status, 0);
  t.regex((await polyseme([...args, RIVER])).stderr, /exists already/);
  t.is((await polyseme([...args, RIVER, '--force'])).status, 0);
  t.is(parseJsonl(readFileSync(output, 'utf8'))[0].text, RIVER);
});

test('eval scores pooled and by word, beside the most frequent sense', async (t) => {
  const labelled = (text, gold, lemma = 'bank') => ({
    text,
    spans: [{ start: 4, end: 8, lemma, gold: [gold] }],
  });
  const gold = fileWith(
    'gold.jsonl',
    jsonl([
      labelled(MONEY, 'money'),
      labelled(RIVER, 'river'),
      labelled(MONEY, 'river'),
      labelled('The seal', 'animal', 'seal'),
    ]),
  );
  const scores = JSON.parse((await polyseme(['eval', gold, ...model, '--json'])).stdout);
  t.like(scores.pooled, {
    count: 4,
    precision: 2 / 3,
    recall: 2 / 4,
    f1: 4 / 7,
    mostFrequentSense: { recall: 3 / 4 },
  });
  t.like(scores.words.bank, {
    recall: 2 / 3,
    macroF1: 2 / 3,
    mostFrequentSense: { recall: 2 / 3, macroF1: 0.4 },
  });
  t.is(scores.meanOverWords.recall, 1 / 3);
  t.regex(
    (await polyseme(['eval', gold, ...model, '--find-spans'])).stdout,
    /^pooled +4 +0\.667 +0\.500/m,
  );
});

test('senses, relatives and doctor answer', async (t) => {
  t.like(parseJsonl((await polyseme(['senses', 'crane'])).stdout).at(-1), {
    pos: 'VERB',
    gloss: 'stretch (the neck) so as to see better',
  });
  t.regex(
    (await polyseme(['relatives', 'crane'])).stdout,
    /\{"lemma":"whooping crane","distance":1\}/,
  );
  const { status, stdout } = await polyseme(['doctor']);
  t.is(status, 0);
  t.regex(stdout, /^ok +Engine +\S+; tagged a sentence/m);
  t.regex(stdout, /^ok +LibTorch +2\./m);
});

test('doctor explains an addon that does not load', async (t) => {
  const { status, stdout } = await polyseme(['doctor'], {
    env: { POLYSEME_PREBUILD: dirname(freshPath('x')) },
  });
  t.is(status, 1);
  t.regex(stdout, /FAILED +Engine .*npm run setup/);
  t.regex(stdout, /FAILED +LibTorch .*npm run setup/);
});

for (const [args, status, message] of [
  [['train', '--output', 'x'], 2, /--data/],
  [['tag', ...model, '--top', 'many'], 2, /Expected a number/],
  [['tag', ...model, '--device', 'gpu'], 2, /device: expected auto, cpu/],
  [['bootstrap', '--output', 'unused'], 2, /--words or --targets/],
  [['frobnicate'], 2, /unknown command/],
  [['tag', '--model', 'nowhere', '--text', 'a'], 1, /nowhere: no such model folder/],
  [['senses', 'flurbnik'], 1, /"flurbnik" is not in WordNet 3\.0/],
]) {
  test(`${args.filter((arg) => arg !== folder).join(' ')} exits with ${status} and no stack trace`, async (t) => {
    const result = await polyseme(args);
    t.like(result, { status, stdout: '' });
    t.regex(result.stderr, message);
    t.true(result.stderr.trim().split('\n').length <= 2);
  });
}

test('an output never replaces an input, even with --force', async (t) => {
  const input = fileWith('a.txt', MONEY);
  t.regex(
    (await polyseme(['tag', dirname(input), ...model, '--output', input, '--force'])).stderr,
    /is also an input/,
  );
  t.is(readFileSync(input, 'utf8'), MONEY);
});

test('an output named .gz is compressed', async (t) => {
  const output = freshPath('out.jsonl.gz');
  await polyseme(['tag', ...model, '--text', MONEY, '--output', output]);
  t.is(JSON.parse(gunzipSync(readFileSync(output))).spans[0].sense, 'money');
});

test('eval takes gold in any letter case or as a synset, and warns of one that it cannot give', async (t) => {
  const documents = ['Money', '08420278-n', 'monye'].map((gold) => ({
    text: MONEY,
    spans: [{ start: 4, end: 8, gold }],
  }));
  const { stdout, stderr } = await polyseme([
    'eval',
    fileWith('gold.jsonl', jsonl(documents)),
    ...model,
    '--json',
  ]);
  t.is(JSON.parse(stdout).pooled.recall, 2 / 3);
  t.regex(stderr, /^1 span.*"monye" for bank/m);
});

test('review offers the uses that were given no sense too', async (t) => {
  const output = freshPath('review.csv');
  const corpus = fileWith(
    'a.txt',
    'The pilot had to bank the aircraft sharply, tipping its wings.',
  );
  await polyseme(['review', ...model, '--corpus', corpus, '--output', output]);
  t.regex(readFileSync(output, 'utf8'), /^bank,,none,.*to \[\[bank\]\] the/m);
});

test('review over the shipped model asks about listed words, and never replaces answers', async (t) => {
  const corpus = fileWith('corpus.txt', 'The dog sat on the bank.');
  const output = freshPath('review.csv');
  const args = ['review', ...model, '--model', 'default', '--corpus', corpus, '--output', output];
  t.regex((await polyseme(args)).stderr, /Wrote 1 rows/);
  const answered = readFileSync(output, 'utf8').replace('bank,,', 'bank,river,');
  writeFileSync(output, answered);
  t.regex((await polyseme([...args, '--force'])).stderr, /holds 1 answer/);
  t.is(readFileSync(output, 'utf8'), answered);
});

test('a sentence given as a file is pointed to --text', async (t) => {
  t.regex((await polyseme(['tag', 'brass door bolt'])).stderr, /give --text/);
});
