import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import test from 'ava';
import { parse } from 'csv-parse/sync';
import { evaluate, load, review } from '../../dist/index.js';
import { fileWith, freshPath, jsonl } from '../support/index.js';
import { fixture, TEXTS } from '../support/tiny.js';

const model = await load(fixture('models/v1/bert'), { threads: 1 });
const corpus = fileWith('corpus.txt', TEXTS.join('\n\n'));
const HEADER = 'word,sense,guess,confidence,text,choices\n';
const row = (sense, text = 'A [[bank]].') => `bank,${sense},money,0.51,${text},money | none\n`;

test('force replaces a review that nobody has answered', async (t) => {
  for (const name of ['review.csv', 'review.csv.gz']) {
    const output = freshPath(name);
    const rows = await review(model, { corpus, output });
    await t.throwsAsync(review(model, { corpus, output }), { message: /give --force/ });
    t.is(await review(model, { corpus, output, force: true }), rows);
  }
});

test('not even force replaces a file that may hold answers', async (t) => {
  for (const [kind, contents] of Object.entries({
    answered: HEADER + row('') + row('river'),
    'answered none': HEADER + row('none'),
    'word unmarked': HEADER + row('river', 'A bank.'),
    'Windows-1252': Buffer.from(HEADER + row('river', 'The caf\xe9 [[bank]].'), 'latin1'),
    'UTF-16': Buffer.from(`\ufeff${HEADER}${row('river')}`, 'utf16le'),
    semicolons: (HEADER + row('river')).replaceAll(',', ';'),
    'open quote': HEADER + row('', '"A [[bank]].') + row('river'),
    'added column': (HEADER + row('')).replaceAll('\n', ',mine\n'),
    'added cell': HEADER + row('').replace('\n', ',river\n'),
    'no header': row('river'),
    'another table': 'name,age\nAda,36\n',
  })) {
    const output = fileWith('review.csv', contents);
    const refusal = { code: 'OUTPUT_EXISTS', message: /answer.*never replaced/ };
    await t.throwsAsync(review(model, { corpus, output, force: true }), refusal, kind);
    t.deepEqual(readFileSync(output), Buffer.from(contents));
  }
});

test('answers that are saved while it runs are kept', async (t) => {
  const output = fileWith('review.csv', HEADER + row(''));
  let reports = 0;
  const onProgress = () => reports++ === 0 && writeFileSync(output, HEADER + row('river'));
  await t.throwsAsync(review(model, { corpus, output, force: true, onProgress }), {
    message: /kept as \S+review\.new-\w+\.csv/,
  });
  t.is(readFileSync(output, 'utf8'), HEADER + row('river'));
});

test('a review may not lie in its corpus, nor have the name of another format', async (t) => {
  for (const output of [join(dirname(corpus), 'review.csv'), freshPath('review.xlsx')]) {
    const refusal = { code: 'INVALID_ARGUMENT' };
    await t.throwsAsync(review(model, { corpus: dirname(corpus), output }), refusal);
  }
});

const numbered = fileWith(
  'corpus.jsonl',
  jsonl(Array.from({ length: 400 }, (_, n) => ({ id: `n${n}`, text: `${n}: ${TEXTS[n % 4]}` }))),
);

async function sampleOf(options) {
  const output = freshPath('sample.csv');
  await review(model, { corpus: numbered, output, ...options });
  return { output, rows: parse(readFileSync(output), { bom: true, columns: true }) };
}

test('a sample is drawn from the whole corpus, by its seed, and names its documents', async (t) => {
  const { rows, output } = await sampleOf({ sample: 100 });
  t.is(new Set(rows.map(({ id }) => id)).size, 100);
  for (const { id, text } of rows) t.true(text.startsWith(`${id.slice(1)}: `), text);
  const late = rows.slice(0, 50).filter(({ id }) => Number(id.slice(1)) >= 200).length;
  t.true(late > 12 && late < 38);
  t.deepEqual((await sampleOf({ sample: 100 })).rows, rows);
  t.notDeepEqual((await sampleOf({ sample: 100, seed: 2 })).rows, rows);
  await t.notThrowsAsync(review(model, { corpus, output, force: true }));
});

test('eval scores the guesses of a sample that has been answered', async (t) => {
  const { output, rows } = await sampleOf({ sample: 20 });
  const other = (guess) => model.senses('bank').find(({ id }) => id !== guess).id;
  const answers = rows.map(({ guess }, i) => (i < 15 ? guess : other(guess))).values();
  const fill = () => `bank,${answers.next().value},`;
  writeFileSync(output, readFileSync(output, 'utf8').replace(/^bank,,/gm, fill));
  t.is((await evaluate(model, output, { findSpans: true })).pooled.recall, 0.75);
});

test('says when a sample cannot be as it was asked', async (t) => {
  const warnings = [];
  await sampleOf({ corpus, sample: 50, onWarning: (message) => warnings.push(message) });
  t.regex(warnings.join(), /only 4 uses/);
  await t.throwsAsync(sampleOf({ sample: 5, perWord: 5 }), { message: /either --sample or/ });
  await t.throwsAsync(sampleOf({ sample: 5, only: 'zebra' }), { code: 'UNKNOWN_WORD' });
});
