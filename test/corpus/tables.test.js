// CSV, TSV and JSON arrays: one reader for every command.
import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import test from 'ava';
import { load, readDocuments, suggest, tagFiles } from '../../dist/index.js';
import {
  collect,
  fileWith,
  folderWith,
  freshPath,
  jsonl,
  parseJsonl,
  polyseme,
} from '../support/index.js';

const model = await load();
const read = (path, options) => collect(readDocuments(path, options));
const textsIn = async (path, options) => (await read(path, options)).map(({ text }) => text);
const readOutput = (path) => parseJsonl(readFileSync(path, 'utf8'));
const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');

const DOCUMENTS = [
  { id: 'a', text: 'The café said "no", twice.', Year: '1999' },
  { id: 'b', text: 'Two; or 🙂', Year: '' },
];
const CSV = 'id,text,Year\na,"The café said ""no"", twice.",1999\nb,Two; or 🙂,\n';
const TSV = 'id\ttext\tYear\na\tThe café said "no", twice.\t1999\nb\tTwo; or 🙂\t\n';

for (const [name, contents] of Object.entries({
  'plain.csv': CSV,
  'windows.CSV': `\ufeff${CSV.replaceAll('\n', '\r\n')}`,
  'old-mac.csv': CSV.replaceAll('\n', '\r').trim(),
  'titled.csv': `Notes, March,,\n\n${CSV.replaceAll('\n', '\n,,\n \n')}`,
  'semicolons.csv':
    'sep=;\n ID ;"Text";Year;;\na;The café said "no", twice.;1999\nb;"Two; or 🙂";;;',
  'spaced.csv': CSV.replace(',text,', ', ＴＥＸＴ, ').replace('a,"', 'a, "'),
  'joined.csv': CSV.replace('\nb', '\n\ufeffid,text,Year\nb'),
  'packed.csv.gz': gzipSync(CSV),
  'plain.tsv': TSV,
  'tabs.csv': TSV,
  'excel-unicode.tsv': utf16(TSV),
  'excel-unicode.txt': utf16(TSV),
  'big-endian.tsv': utf16(TSV).swap16(),
  'array.json': JSON.stringify(DOCUMENTS),
  'indented.json': `\ufeff${JSON.stringify(DOCUMENTS, null, 2).replaceAll('\n', '\r\n')}`,
  'lines.json': jsonl(DOCUMENTS),
  'from-jq': DOCUMENTS.map((document) => JSON.stringify(document, null, 2)).join('\n'),
  'array.jsonl': JSON.stringify(DOCUMENTS),
  'capitals.jsonl': jsonl(DOCUMENTS).replaceAll('"text"', '"Text"'),
  'powershell.jsonl': utf16(jsonl(DOCUMENTS)),
})) {
  test(`reads ${name}`, async (t) => t.deepEqual(await read(fileWith(name, contents)), DOCUMENTS));
}

for (const [name, contents, message] of [
  ['body.csv', 'id,body\n1,a', /body\.csv: no column or field "text" in: id,body\..*--text-column/],
  ['kind.csv', 'id,kind,body\n1,text,a\n2,text,b', /kind\.csv: no column or field "text"/],
  ['comma.csv', 'id,text\r\n1,"a\r\nb"\r\n2,c, d', /comma\.csv:4: more cells/],
  ['wrapped.csv', 'id,text\n1,a line that\nwas wrapped', /wrapped\.csv:3: the row ends before/],
  ['open.csv', 'id,text\n1,a\n2,"b\n3,c\n', /open\.csv:3: a quote is not closed/],
  ['stray.csv', 'id,text\n1,"b\n2,say "c" now\n', /stray\.csv:2: a quote is not closed/],
  ['twice.csv', 'text,Text\na,b', /twice\.csv:1: two columns are named "Text"/],
  ['latin.csv', Buffer.from('text\nok\ncafé\n', 'latin1'), /latin\.csv:3: not utf-8.*--encoding/],
  ['unmarked.csv', 'word,sense,text\nbank,river,a bank', /unmarked\.csv:2: the text must mark/],
  ['cut.json', '[{"text":"a"},\n{"text":"b"}', /cut\.json:2: the array has no closing bracket/],
  ['broken.json', '[{"text":"a"},\r\n\r\n{text:1}]', /broken\.json:3: not valid JSON/],
]) {
  test(`names the place and the cause in ${name}`, (t) =>
    t.throwsAsync(read(fileWith(name, contents)), { code: 'BAD_INPUT', message }));
}

test('a byte-order mark outranks --encoding', async (t) => {
  const encoding = 'windows-1251';
  t.deepEqual(await read(fileWith('a.csv', `\ufeff${CSV}`), { encoding }), DOCUMENTS);
});

test('between tabs, and in a lone column, quotes that do not pair are text', async (t) => {
  const texts = ['"No," she said.', '"The geese, then,', 'were "fed" well', '"And so'];
  const rows = (row) => texts.map(row).join('\r\n');
  for (const file of [
    fileWith('a.tsv', `text\tid\r\n${rows((text, i) => `${text}\t${i}`)}`),
    fileWith('a.csv', `text\r\n${rows((text) => text)}`),
  ]) {
    t.deepEqual(
      (await read(file)).map(({ text }) => text),
      texts,
    );
  }
});

test('quotes that pair up across the rows of an unquoted TSV are text', async (t) => {
  const texts = ['"The door is shut', 'The heron flew.', 'It is 3 feet 4"', 'A pike swam.'];
  const file = fileWith('a.tsv', `id\ttext\n${texts.map((text, i) => `${i}\t${text}\n`).join('')}`);
  t.deepEqual(await textsIn(file), texts);
  const fromLastCellToFirst = fileWith('a.tsv', 'text\tnote\nA pike\t"big\n4"\tsmall\n');
  t.deepEqual(await textsIn(fromLastCellToFirst), ['A pike', '4"']);
});

test("a spreadsheet's quoted line break works beside stray quotes", async (t) => {
  const file = fileWith(
    'a.tsv',
    'id\ttext\n1\t"Open\n2\t"Two\nlines"\n3\ta 5" disk\n4\t"""Hi"""\n',
  );
  t.deepEqual(await textsIn(file), ['"Open', 'Two\nlines', 'a 5" disk', '"Hi"']);
});

test('a quoted cell may be far longer than a piece of the file', async (t) => {
  const text = 'A "bank",\n'.repeat(50_000);
  const file = fileWith('a.csv', `id,text\n1,"${text.replaceAll('"', '""')}"\n2,b`);
  t.true((await textsIn(file)).join('|') === `${text}|b`);
});

test('with textColumn, a .txt file is a table if it has that column, and else prose', async (t) => {
  const options = { textColumn: 'body' };
  t.deepEqual(await textsIn(fileWith('a.txt', 'Title\nid\tBody\n1\ta\n'), options), ['a']);
  t.deepEqual(await textsIn(fileWith('a.txt', 'id;body\n1;a\n'), options), ['a']);
  const prose = 'Mind, body, and soul.\nBody\nIt matters.';
  t.deepEqual(await textsIn(fileWith('a.txt', prose), options), [prose]);
  await t.throwsAsync(read(fileWith('a.txt', 'id\ttext\n1\ta\n'), options), {
    message: /no column/,
  });
});

test('a field that gives way to the text overwrites no other', async (t) => {
  const file = fileWith('a.jsonl', jsonl([{ body: 'a', text: 'b', _text: 'c' }]));
  t.deepEqual(await read(file, { textColumn: 'body' }), [{ text: 'a', __text: 'b', _text: 'c' }]);
});

test('textColumn names the text in any format, and loses no column', async (t) => {
  const record = { text: 'a title', 'Review body': 'A bank.' };
  for (const file of [
    fileWith('a.csv', 'text,Review body\na title,A bank.'),
    fileWith('no-extension', 'text\tReview body\na title\tA bank.'),
    fileWith('a.json', JSON.stringify([record])),
    fileWith('a.jsonl', jsonl([record])),
  ]) {
    t.deepEqual(await read(file, { textColumn: 'review_body' }), [
      { _text: 'a title', text: 'A bank.' },
    ]);
  }
});

test("a folder's tables and JSON are skipped, with a warning, if they hold no text", async (t) => {
  const folder = folderWith({ 'a.csv': CSV, 'prices.csv': 'item,price\n', 'z.json': '{"x":1}' });
  const warnings = [];
  t.deepEqual(await read(folder, { onWarning: (message) => warnings.push(message) }), DOCUMENTS);
  t.regex(warnings.join('\n'), /^Skipped .*prices\.csv.*\nSkipped .*z\.json/);
});

const BODIES = ['A bank.', 'A crane.', 'A seal.', 'A bass.'];

for (const [name, contents, badLine] of [
  [
    'a.csv',
    `n,body\n${BODIES.map((body, n) => `${n},${body}`)
      .toSpliced(2, 0, '9,a,b')
      .join('\n')}`,
    4,
  ],
  [
    'a.json',
    `[${BODIES.map((body) => JSON.stringify({ body }))
      .toSpliced(2, 0, '{body}')
      .join(',\n')}]`,
    3,
  ],
]) {
  test(`tag sets a bad record of ${name} aside, and shares the rest out`, async (t) => {
    const input = fileWith(name, contents);
    const tagShard = async (shard) => {
      const output = freshPath('out.jsonl');
      await tagFiles(model, input, { output, textColumn: 'body', skipBad: true, shard });
      return output;
    };
    const [odd, even] = [await tagShard('1/2'), await tagShard('2/2')];
    const lemmasIn = (path) => readOutput(path).map(({ spans }) => spans[0].lemma);
    t.deepEqual(
      [lemmasIn(odd), lemmasIn(even)],
      [
        ['bank', 'bass'],
        ['crane', 'seal'],
      ],
    );
    t.like(readOutput(`${odd}.rejects.jsonl`), [{ line: badLine }]);
  });
}

test('the command tags a table on standard input', async (t) => {
  const { stdout } = await polyseme(['tag', '--text-column', 'body'], {
    input: 'n;body\n7;A bank.',
  });
  t.like(parseJsonl(stdout), [{ n: '7', text: 'A bank.', spans: [{ lemma: 'bank' }] }]);
});

test('a corpus to learn from may be a table', async (t) => {
  const corpus = fileWith('a.csv', 'body\nA bank.\nThe bank.');
  const options = { corpus, textColumn: 'body', minOccurrences: 2, minDocuments: 2 };
  t.like(await suggest({ ...options, rank: 'occurrences' }), [{ occurrences: 2, documents: 2 }]);
});
