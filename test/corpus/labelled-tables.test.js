// RUSSE's tables and review tables, as labels to learn from and to score against.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { evaluate, readDocuments, train } from '../../dist/index.js';
import { collect, dataTest, ENCODER, fileWith, freshPath, quickModel } from '../support/index.js';

const read = (path, options) => collect(readDocuments(path, options));

const RUSSE_HEADER = 'context_id\tword\tgold_sense_id\tpredict_sense_id\tpositions\tcontext\n';

test("reads RUSSE's tables, however their positions count", async (t) => {
  const rows = [
    '1\tлев\t2.1\t\t13-17,0-3\tЛев рычал на льва',
    '2\tлев\t2.1\t\t0-2,13-16\tЛев рычал на льва',
    '3\tзамок\t1\t\t10-16\t🙂🙂🙂 мой , за\u0301мок',
    '4\tёж\t\t\t9-12\t"""Ай-ай"", ежи"'.normalize('NFD'),
    '5\tлев\t1\t\t\tОднажды',
  ];
  const warnings = [];
  const documents = await read(fileWith('train.csv', RUSSE_HEADER + rows.join('\n')), {
    onWarning: (message) => warnings.push(message),
  });
  t.deepEqual(
    documents.map(({ text, spans }) => spans.map(({ start, end }) => text.slice(start, end))),
    [['Лев', 'льва'], ['Лев', 'льва'], ['за\u0301мок'], ['ежи'], []],
  );
  t.like(documents[0], { id: '1', spans: [{ lemma: 'лев', gold: ['2.1'] }] });
  t.regex(warnings.join('\n'), /^\S+train\.csv:6: the positions "" miss "лев"[^\n]*$/);
});

dataTest('finds the word at every position of a published RUSSE table', async (t) => {
  const path = join(process.env.POLYSEME_DATA, 'ru/formats/russe2018-wiki-wiki-train.tsv');
  const spans = (await read(path, { onWarning: t.fail })).flatMap(({ spans }) => spans);
  t.is(spans.length, readFileSync(path, 'utf8').match(/[\t,]\d+-\d+/g).length);
});

test.serial("train and eval read RUSSE's tables and review tables alike", async (t) => {
  const uses = [
    ['1', 'The bank lent us money.'],
    ['1', 'The bank raised its fees.'],
    ['2', 'The bank of the river was muddy.'],
    ['2', 'The bank by the stream was steep.'],
  ];
  const russe = uses.map(([sense, text], i) => `${i}\tbank\t${sense}\t\t4-8\t${text}\n`).join('');
  const review = uses
    .map(([sense, text]) => `${text.replace('bank', '[[bank]]')};${sense};Bank\n`)
    .join('');
  const data = [
    fileWith('train.csv', RUSSE_HEADER + russe),
    fileWith('review.csv', `Text;Sense;Word\n${review}A [[bank]];;bank\n`),
  ];
  const learned = await train({ data, encoder: ENCODER, output: freshPath('model'), threads: 1 });
  t.deepEqual(
    learned
      .senses('bank')
      .map(({ id }) => id)
      .sort(),
    ['1', '2'],
  );
  const [first, second] = Object.values((await evaluate(learned, data)).sets);
  t.deepEqual(first, second);
  await learned.close();
});

test.serial('bootstrap checks labels of any format, naming their line', async (t) => {
  const labelled = fileWith('l.tsv', `${RUSSE_HEADER}1\tbank\tsand\t\t2-6\tA bank`);
  await t.throwsAsync(quickModel({ labelled }), { message: /l\.tsv:2: "sand" is not a sense/ });
});
