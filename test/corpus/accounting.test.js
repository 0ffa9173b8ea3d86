// Every record of every format is in the output or in the rejects, once, with its fields unchanged.
import { existsSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { gzipSync } from 'node:zlib';
import test from 'ava';
import fc from 'fast-check';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { load, tagFiles } from '../../dist/index.js';
import { fileWith, folderWith, freshPath, isDeep, parseJsonl, SEED } from '../support/index.js';
import { fixture } from '../support/tiny.js';

const model = await load(fixture('models/v1/bert'), { threads: 1 });
test.after.always(() => model.close());

const linesIn = (path) => (existsSync(path) ? readFileSync(path, 'utf8').match(/.+/g) : null) ?? [];

async function tag(path) {
  const output = freshPath('out.jsonl');
  await tagFiles(model, path, { output, skipBad: true });
  const rejects = linesIn(`${output}.rejects.jsonl`).map((line) => JSON.parse(line));
  return { lines: linesIn(output), rejects };
}

const textOf = (units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 6 });
const WORDS = ['bank', 'é', '🙂', ' a'];
const MARKS = [...WORDS, ...',;\\{}[]:', ': 1.0,'];
const ANY_TEXT = textOf([...MARKS, '"', '\n', '\r\n', '\t']);
const QUOTE_OR_NONE = fc.constantFrom('"', '');
const NUMBER = fc.constantFrom(
  ...'7 0.5 1.10 1.0 -0 1e400 1E5 1e-7 0.0000001 0.12345678901234567890 9007199254740993'.split(
    ' ',
  ),
);

const quoted = (cell) => `"${cell.replaceAll('"', '""')}"`;
const asSpreadsheet = (cell) => (/[",\t\r\n]/.test(cell) ? quoted(cell) : cell);
const json = ({ id, text, note, number }) =>
  `{"id":"${id}","number":${number},"text":${JSON.stringify(text)},"note":${JSON.stringify(note)}}`;
const JSON_FAULTS = [
  ({ id }) => `{"id":"${id}","deleted":true}`,
  ({ id }) => `{"id":"${id}","text":"cut sho`,
  ({ id }) => `{"id":"${id}","text":"no brace"`,
  ({ id }) => `{"id":"${id}","text":"a","spans":[{"start":0,"end":9}]}`,
];
const table = (separator, write, columns = ['id', 'note', 'text']) => ({
  record: (record) => columns.map((column) => write(record[column])).join(separator),
  file: (rows) => `${[columns.map(write).join(separator), ...rows].join('\r\n')}\r\n`,
});
const token = (form) => `1\t${form}${'\t_'.repeat(8)}`;
// Pairs of quotes in a file that has no lone one cannot be told from quoting, so this one has one.
const unquoted = (columns) => {
  const { record, file } = table('\t', String, columns);
  return {
    name: 'a.tsv',
    text: fc
      .tuple(QUOTE_OR_NONE, textOf(MARKS), QUOTE_OR_NONE)
      .map(([open, text, close]) => `${open}a${text}${close}`),
    last: { note: 'a 5" disk' },
    faults: [({ id }) => `${id}\ta\tb\tc`],
    record,
    file,
  };
};

const FORMATS = {
  jsonl: { name: 'a.jsonl', faults: JSON_FAULTS, record: json, file: (all) => all.join('\n') },
  json: {
    name: 'a.json',
    faults: JSON_FAULTS,
    record: json,
    file: (all) => `[${all.join(',\n')}\n]`,
  },
  csv: {
    name: 'a.csv',
    faults: [({ id }) => `${id},a,b,c`, ({ id }) => id],
    ...table(',', asSpreadsheet),
  },
  'csv with open quotes': {
    name: 'a.csv',
    text: textOf(WORDS).map((text) => `a, ${text}`),
    faults: [({ id }) => `${id},a,"open`],
    ...table(',', asSpreadsheet),
  },
  "a spreadsheet's tsv": {
    name: 'a.tsv',
    text: textOf([...MARKS, '"', '\n', '\n\t']),
    faults: [({ id }) => `${id}\ta\tb\tc`],
    ...table('\t', asSpreadsheet),
  },
  'tsv with every cell quoted': { name: 'a.tsv', faults: [({ id }) => id], ...table('\t', quoted) },
  'unquoted tsv': unquoted(['id', 'note', 'text']),
  'unquoted tsv with its text first': unquoted(['text', 'id', 'note']),
  parquet: {
    name: 'a.parquet',
    faults: [({ id }) => ({ id, text: 'a', note: '', spans: [{ start: 0, end: 9 }] })],
    record: (record) => record,
    file: (rows) => {
      const types = { id: 'STRING', text: 'STRING', note: 'STRING', spans: 'JSON' };
      const columnData = Object.entries(types).map(([name, type]) => ({
        name,
        type,
        data: rows.map((row) => row[name] ?? null),
      }));
      return Buffer.from(parquetWriteBuffer({ columnData, rowGroupSize: 3 }));
    },
  },
  conllu: {
    name: 'a.conllu',
    text: textOf([...MARKS, '"']).map((text) => `a${text}.`),
    fields: ['id', 'text'],
    faults: [({ id }) => `# sent_id = ${id}\n1 spaces`],
    record: ({ id, text }) => `# sent_id = ${id}\n${token(text)}`,
    file: (sentences) => sentences.join('\n\n'),
  },
  unified: {
    name: 'a.data.xml',
    text: textOf([...MARKS, '"']).map((text) => `a${text}.`),
    fields: ['id', 'text'],
    faults: [],
    record: ({ id, text }) => `<text id="${id}"><sentence><wf>${text}</wf></sentence></text>`,
    file: (texts) => `<corpus>${texts.join('\n')}</corpus>`,
  },
};

for (const [title, format] of Object.entries(FORMATS)) {
  const { name, text = ANY_TEXT, fields = ['id', 'text', 'note'], faults } = format;
  const fault = fc.constantFrom(undefined, undefined, undefined, ...faults);
  const anyRecords = fc.array(fc.record({ text, note: text, number: NUMBER, fault }), {
    maxLength: 12,
  });
  const pick = (record) => fields.map((field) => record[field]);

  test.serial(`accounts for every record of ${title}`, async (t) => {
    const holds = async (drawn, isInFolder, isPacked) => {
      const last = { text: 'a bank', note: '', number: '1', ...format.last };
      const records = [...drawn, last].map((record, n) => ({ ...record, id: `r${n}r` }));
      const contents = format.file(
        records.map((record) => (record.fault ?? format.record)(record)),
      );
      const path =
        isPacked && title !== 'parquet'
          ? fileWith(`${name}.gz`, gzipSync(contents))
          : fileWith(name, contents);
      const { lines, rejects } = await tag(isInFolder ? dirname(path) : path);
      const good = records.filter((record) => !record.fault);
      t.deepEqual(
        lines.map((line) => pick(JSON.parse(line))),
        good.map(pick),
      );
      t.deepEqual(
        rejects.map(({ record }) => record.match(/r\d+r/g).join()),
        records.filter((record) => record.fault).map(({ id }) => id),
      );
      if (format.record === json)
        t.deepEqual(
          lines.map((line) => /"number":([^,]+)/.exec(line)[1]),
          good.map(({ number }) => number),
        );
    };
    const numRuns = (isDeep ? 200 : 20) / (title === 'parquet' ? 4 : 1);
    await fc.assert(fc.asyncProperty(anyRecords, fc.boolean(), fc.boolean(), holds), {
      seed: SEED,
      numRuns,
    });
  });
}

test.serial('accounts for every file of a folder of texts', async (t) => {
  const texts = { 'a.txt': 'A bank.', 'b.txt': Buffer.of(0x61, 0xff), 'c.md': '{"text":\t"a"}' };
  const { lines, rejects } = await tag(folderWith(texts));
  t.like(parseJsonl(lines.join('\n')), [{ text: texts['a.txt'] }, { text: texts['c.md'] }]);
  t.deepEqual(
    rejects.map(({ file }) => file.slice(-5)),
    ['b.txt'],
  );
});

test.serial("a span's numbers pass through too, and its offsets may be written 4.0", async (t) => {
  const span = '{"start":2.0,"end":6.0,"weight":1.50}';
  for (const path of [
    fileWith('a.jsonl', `{"start":1.50,"text":"A bank","spans":[${span}]}`),
    fileWith('a.csv', `start,text,spans\n1.50,A bank,${quoted(`[${span}]`)}`),
  ]) {
    const [line] = (await tag(path)).lines;
    t.regex(line, /"start":2,"end":6,.*"weight":1\.50/);
    t.regex(line, /"start":"?1\.50/);
  }
});

test.serial('numbers pass through at any depth, however the JSON is laid out', async (t) => {
  const fields = ['"a\\\\":[1.0,[2.50]]', '"b":{"c":"x: 1.0, \\"y\\"","d":-0}', '"e":"1.0"'];
  const laidOut = fields.map((field) => field.replace(/[[{]/g, '$&\r\n  ')).join(' ,\n');
  const path = fileWith('a.json', `[{"text":"a","f":1.0,"f":2,\n${laidOut}\n}]`);
  t.deepEqual((await tag(path)).lines, [`{"text":"a","f":2,${fields},"spans":[]}`]);
});

test.serial('a field or column named __proto__ passes through, or is refused', async (t) => {
  const field = '"__proto__":{"n":1.10,"text":"b"}';
  for (const span of ['"start":2,"end":6', '"start":0,"end":1,"sense":null']) {
    const document = `{"text":"A bank",${field},"spans":[{${span},${field}}]}`;
    t.is((await tag(fileWith('a.jsonl', document))).lines[0].split(field).length, 3);
  }
  const long = `{"text":"${'Some words. '.repeat(6000)}",${field}}`;
  t.true((await tag(fileWith('a.jsonl', long))).lines[0].includes(field));
  t.regex((await tag(fileWith('a.csv', '__proto__,Text\nx,a'))).lines[0], /"__proto__":"x"/);

  const columnData = ['text', '__proto__'].map((name) => ({ name, type: 'STRING', data: ['a'] }));
  await t.throwsAsync(tag(fileWith('a.parquet', Buffer.from(parquetWriteBuffer({ columnData })))), {
    code: 'BAD_INPUT',
    message: /a\.parquet: a column named __proto__/,
  });
});

test.serial('a long document keeps its numbers', async (t) => {
  const path = fileWith('a.jsonl', `{"id":1.10,"text":"${'Some words. '.repeat(6000)}"}`);
  t.regex((await tag(path)).lines[0], /^\{"id":1\.10,/);
});

test.serial("Parquet's decimals, bytes, JSON, times and intervals pass through", async (t) => {
  const fieldsIn = async (name) =>
    (await tag(fixture(`parquet/${name}.parquet`))).lines.map((line) =>
      line.replace(/"text":"[^"]*",/, '').replace(/,"spans":.*/, '}'),
    );
  t.deepEqual(await fieldsIn('types'), [
    '{"id":12345678901234567890123456789012345678,"price":1.10,"hash":{"base64":"8PHy8/T19vf4+fr7/P3+/w=="},"meta":{"user":12345678901234567891,"score":1.0},"at":"2020-09-13T12:26:40.123456789Z","items":[{"cost":2.50},null],"rates":{"vat":0.20}}',
    '{"id":-12345678901234567890123456789012345679,"price":-0.05,"hash":null,"meta":1e400,"at":"1969-12-31T23:59:59.999999Z","items":[],"rates":null}',
  ]);
  t.deepEqual(await fieldsIn('duckdb'), [
    '{"wait":{"months":14,"days":3,"milliseconds":2000},"small":1.50,"large":9007199254740993}',
  ]);
});
