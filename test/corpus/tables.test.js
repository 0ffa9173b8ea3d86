// CSV, TSV, JSON arrays, Parquet, and review and RUSSE tables: one reader for every command.
import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import test from 'ava';
import fc from 'fast-check';
import { readTable } from '../../dist/base/table.js';
import { readJson } from '../../dist/corpus/json-array.js';
import { evaluate, load, readDocuments, suggest, tagFiles, train } from '../../dist/index.js';
import { readTargets } from '../../dist/inventory/targets-file.js';
import {
  collect,
  dataTest,
  ENCODER,
  fileWith,
  folderWith,
  freshPath,
  jsonl,
  LIBRARY,
  node,
  parseJsonl,
  polyseme,
  quickModel,
} from '../support/index.js';

const model = await load();
const read = (path, options) => collect(readDocuments(path, options));
const textsIn = async (path, options) => (await read(path, options)).map(({ text }) => text);
const readOutput = (path) => parseJsonl(readFileSync(path, 'utf8'));
const parquet = (codec) =>
  fileURLToPath(new URL(`../fixtures/parquet/${codec}.parquet`, import.meta.url));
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
  ['cut.parquet', readFileSync(parquet('zstd')).subarray(0, 900), /cut\.parquet: damaged or not/],
]) {
  test(`names the place and the cause in ${name}`, (t) =>
    t.throwsAsync(read(fileWith(name, contents)), { code: 'BAD_INPUT', message }));
}

test('a byte-order mark outranks --encoding, and a UTF-8 targets file ignores it', async (t) => {
  const encoding = 'windows-1251';
  t.deepEqual(await read(fileWith('a.csv', `\ufeff${CSV}`), { encoding }), DOCUMENTS);
  const header = Buffer.from('word,sense,gloss\n');
  for (const word of [Buffer.from('ёж'), Buffer.from([0xb8, 0xe6])]) {
    const file = fileWith('t.csv', Buffer.concat([header, word, Buffer.from(',a,b')]));
    t.like(await readTargets(file, encoding), { words: [{ lemma: 'ёж' }] });
  }
});

test('rows of a targets table whose word is typed in two ways are one word', async (t) => {
  const table = 'word,sense,gloss\ncafe\u0301,a,a place\nＣａｆé,b,a drink\n';
  const { words } = await readTargets(fileWith('t.csv', table));
  t.deepEqual(
    words.map(({ lemma, senses }) => [lemma, senses.length]),
    [['café', 2]],
  );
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

const inPieces = (text, size) => text.match(new RegExp(`[^]{1,${size}}`, 'g'));
const anyText = fc.string({ unit: fc.constantFrom(...'aé,;\t"\\{}[] \r\n') });

test('any cells come back from a table, wherever its pieces are cut', async (t) => {
  const rows = fc.array(
    fc.tuple(
      anyText,
      anyText.map((text) => `${text}.`),
    ),
  );
  const holds = async (cells, separator, size) => {
    const line = (row) => row.map((cell) => `"${cell.replaceAll('"', '""')}"`).join(separator);
    const text = [['x', 'y'], ...cells].map(line).join('\r\n');
    const options = { name: 't', isHeader: (keys) => keys.includes('y') };
    const got = (await collect(readTable(inPieces(text, size), options))).flat();
    t.deepEqual(
      got.map((row) => row.fault ?? [row.cells.x, row.cells.y]),
      cells,
    );
  };
  const size = fc.integer({ min: 1, max: 30 });
  await fc.assert(fc.asyncProperty(rows, fc.constantFrom(...',;\t'), size, holds), { seed: 1 });
});

test('any values come back from a JSON array, wherever its pieces are cut', async (t) => {
  const holds = async (values, indent, size) => {
    const text = JSON.stringify(values, null, indent);
    const records = (await collect(readJson({ name: 't', pieces: inPieces(text, size) }))).flat();
    t.deepEqual(
      records.map(({ raw }) => JSON.parse(raw)),
      JSON.parse(text),
    );
  };
  const values = fc.array(fc.oneof(fc.jsonValue(), fc.record({ text: anyText })));
  const size = fc.integer({ min: 1, max: 30 });
  await fc.assert(fc.asyncProperty(values, fc.nat(2), size, holds), { seed: 1 });
});

for (const codec of ['snappy', 'zstd', 'gzip']) {
  test(`reads Parquet packed with ${codec}, with every column`, async (t) => {
    t.like(await read(parquet(codec)), [
      {
        id: 1,
        text: 'Café by the bank 🙂',
        day: '2020-01-02T00:00:00.000Z',
        image: { base64: '/wA=' },
        vector: [0.5, 1],
      },
      { id: 2, text: '', spans: null },
      { id: 2n ** 62n + 1n, spans: [{ start: 4, end: 8, gold: ['money'] }] },
    ]);
  });
}

test('Parquet is told by its opening, is refused on a pipe, and holds up no program', async (t) => {
  const unnamed = freshPath('part-0000');
  copyFileSync(parquet('snappy'), unnamed);
  const code = `import { readDocuments } from '${LIBRARY}';
    console.log((await readDocuments(${JSON.stringify(unnamed)}).next()).value.id);`;
  t.like(await node(['--input-type=module', '-e', code]), { status: 0, stdout: '1\n' });
  const { stderr } = await polyseme(['tag'], { input: readFileSync(unnamed) });
  t.regex(stderr, /standard input: Parquet .* must be a file/);
});

test("a folder's tables and JSON are skipped, with a warning, if they hold no text", async (t) => {
  const folder = folderWith({ 'a.csv': CSV, 'prices.csv': 'item,price\n', 'z.json': '{"x":1}' });
  const warnings = [];
  t.deepEqual(await read(folder, { onWarning: (message) => warnings.push(message) }), DOCUMENTS);
  t.regex(warnings.join('\n'), /^Skipped .*prices\.csv.*\nSkipped .*z\.json/);
});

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
  t.like(await suggest(options), [{ occurrences: 2, documents: 2 }]);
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

test.serial('targets that differ only in ё or in stress are one word', async (t) => {
  const rows = [
    'ёрш,fish,рыба',
    'ерш,brush,щётка',
    'за\u0301мок,castle,дворец',
    'замо\u0301к,lock,запор',
  ];
  const targets = fileWith('t.csv', ['word,sense,gloss', ...rows].join('\n'));
  const { model: learned } = await quickModel({ targets, language: 'ru', threads: 1 });
  const idsOf = (word) => learned.senses(word).map(({ id }) => id);
  t.deepEqual(
    [idsOf('ерш'), idsOf('замок')],
    [
      ['fish', 'brush'],
      ['castle', 'lock'],
    ],
  );
  await learned.close();
});
