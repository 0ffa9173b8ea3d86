import { readdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import test from 'ava';
import { parse } from 'csv-parse/sync';
import { asyncBufferFromFile, parquetReadObjects } from 'hyparquet';
import { load, tagFiles } from '../../dist/index.js';
import { documents, tagged } from '../support/batch.js';
import { fileWith, freshPath, jsonl } from '../support/index.js';
import { breakOff, hasCheckpoint } from '../support/resuming.js';
import { fixture } from '../support/tiny.js';

const model = await load(fixture('models/v1/bootstrap'), { threads: 1 });
const OWN = ['id', 'start', 'end', 'word', 'lemma', 'pos', 'sense', 'synset', 'confidence'];
const text = 'The bank lends money.';
const readParquet = async (path) => parquetReadObjects({ file: await asyncBufferFromFile(path) });

async function tsvOf(input, options) {
  const warnings = [];
  const onWarning = (message) => warnings.push(message);
  const written = await tagged(model, input, { format: 'tsv', onWarning, ...options });
  const [header, ...rows] = parse(written, { delimiter: '\t' });
  return { header, kept: rows.map((row) => row.slice(OWN.length)), warnings };
}

async function written(input, name, options) {
  const output = freshPath(name);
  await tagFiles(model, input, { output, ...options });
  return output;
}

test("the input's other columns come last, under names of their own", async (t) => {
  const input = fileWith('in.csv', `Year;ID;text;Start;change\n1990;a;${text};=1+1;-2.50\n`);
  t.deepEqual(await tsvOf(input), {
    header: [...OWN, 'Year', '_Start', 'change'],
    kept: [['1990', "'=1+1", '-2.50']],
    warnings: [],
  });
  t.deepEqual((await tsvOf(input, { top: 1 })).header.slice(8, 11), [
    'confidence',
    'candidates',
    'Year',
  ]);
  t.deepEqual((await tsvOf(input, { columns: [] })).header, OWN);
});

test('the first good document gives every shard its columns, and a warning names the rest', async (t) => {
  const records = [
    { text, year: 1, vector: [1.5], page: 'x'.repeat(2000) },
    { text, source: 'b' },
  ];
  const input = fileWith('in.jsonl', `oops\n${jsonl(records)}`);
  const whole = await tsvOf(input, { skipBad: true });
  t.deepEqual(whole.kept, [['1'], ['']]);
  t.regex(whole.warnings.join(), /leaves out vector, page, source.*--columns/);
  t.deepEqual((await tsvOf(input, { shard: '3/3' })).header, whole.header);

  const named = await tsvOf(input, { skipBad: true, columns: ['id', 'Source', 'vector', 'yaer'] });
  t.deepEqual(named.kept, [
    ['', '[1.5]', ''],
    ['b', '', ''],
  ]);
  t.regex(named.warnings.join(), /no document has yaer\..*has: year, vector, page, source/);
});

test('a CSV file opens as UTF-8 in a spreadsheet, where its text stays text', async (t) => {
  const input = fileWith('in.jsonl', jsonl([{ id: '@é', text, note: '=cmd("a,b")\n+1' }]));
  const csv = readFileSync(await written(input, 'out.csv'), 'utf8');
  t.like(parse(csv, { bom: true, columns: true }), [{ id: "'@é", note: `'=cmd("a,b") +1` }]);
  t.is(csv, `\ufeff${await tagged(model, input, { format: 'csv' })}`);
});

test('Parquet has the types that fit all its rows, and its text as it was', async (t) => {
  const lines = [
    `{"id":1234567890123456789,"text":"${text}","n":1,"mixed":1,"ok":true,"note":"=1\\n2"}`,
    `{"id":2,"text":"${text}","n":2.50,"mixed":"b"}`,
  ];
  const rows = await readParquet(
    await written(fileWith('in.jsonl', lines.join('\n')), 'a.parquet'),
  );
  t.like(rows, [
    { id: 1234567890123456789n, start: 4n, word: 'bank', n: 1, mixed: '1', note: '=1\n2' },
    { id: 2n, n: 2.5, mixed: 'b', ok: null },
  ]);
  t.is(rows[0].confidence, (await model.tag(text)).spans[0].confidence);
  await t.throwsAsync(tagged(model, [], { text, format: 'parquet' }), { message: /to a file/ });
});

test('Parquet holds more rows than a group does', async (t) => {
  const spans = Array(9000).fill({ start: 0, end: 3 });
  const input = fileWith('in.jsonl', jsonl(Array(2).fill({ text, spans })));
  const rows = await readParquet(await written(input, 'out.parquet'));
  t.is(rows.length, 18_000);
  t.like(rows.at(-1), { id: 2n, word: 'The', sense: null });
});

test('an input with nothing to tag gives a whole, empty output', async (t) => {
  const input = fileWith('in.jsonl', '');
  t.deepEqual(await readParquet(await written(input, 'out.parquet')), []);
  t.deepEqual(JSON.parse(await tagged(model, input, { format: 'json' })), []);
  t.is(await tagged(model, input, { format: 'csv' }), `${OWN.join()}\n`);
});

test('a broken run resumes to the same bytes', async (t) => {
  const input = fileWith('in.jsonl', jsonl(documents(80)));
  const resume = async (name) => {
    const output = freshPath(name);
    await breakOff(model, input, output);
    t.true(hasCheckpoint(output));
    await tagFiles(model, input, { output });
    t.deepEqual(readFileSync(output), readFileSync(await written(input, name)), name);
    t.deepEqual(readdirSync(dirname(output)), [name]);
  };
  await Promise.all(['out.json', 'out.json.gz', 'out.csv', 'out.parquet'].map(resume));
});
