import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import test from 'ava';
import { readDocuments } from '../../dist/index.js';
import { collect, fileWith, folderWith, freshPath, jsonl } from '../support/index.js';

const DOCUMENTS = [
  { id: 'a', text: 'Café by the bank 🙂', year: 1999 },
  { id: 'b', text: 'Two' },
];
const read = (path, options) => collect(readDocuments(path, options));

/** A Zstandard frame of one stored block. */
function zstd(text) {
  const bytes = Buffer.from(text);
  const block = Buffer.alloc(3);
  block.writeUIntLE((bytes.length << 3) | 1, 0, 3);
  return Buffer.concat([Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0x20, bytes.length]), block, bytes]);
}

for (const [name, contents] of Object.entries({
  'plain.jsonl': jsonl(DOCUMENTS),
  'windows.JSONL': `\ufeff${jsonl(DOCUMENTS).replaceAll('\n', '\r\n\r\n')}`,
  'old-mac.jsonl': jsonl(DOCUMENTS).replaceAll('\n', '\r'),
  'no-last-break.jsonl': jsonl(DOCUMENTS).trim(),
  'no-extension': jsonl(DOCUMENTS),
  'packed.jsonl.gz': gzipSync(jsonl(DOCUMENTS)),
  'packed.jsonl.zst': zstd(jsonl(DOCUMENTS)),
})) {
  test(`reads ${name}`, async (t) => t.deepEqual(await read(fileWith(name, contents)), DOCUMENTS));
}

for (const [name, contents, message] of [
  ['broken.jsonl', '{"text":"a"}\n\n{"text":', /broken\.jsonl:3: not valid JSON/],
  [
    'no-text.jsonl',
    '{"body":"a"}',
    /no-text\.jsonl:1: no column or field .text. in: body.*--text-column/,
  ],
  [
    'span.jsonl',
    '{"text":"abc","spans":[{"start":1,"end":9}]}',
    /span\.jsonl:1: spans\[0\]: 1\.\.9 lies outside its text/,
  ],
  [
    'deep.jsonl',
    `{"text":"a","x":${'['.repeat(70)}${']'.repeat(70)}}`,
    /deep\.jsonl:1: fields nest more than 64/,
  ],
  ['latin.txt', Buffer.from('café au lait', 'latin1'), /latin\.txt:1: not utf-8 text.*--encoding/],
  ['wide.txt', Buffer.from('bank', 'utf16le'), /wide\.txt:1: not utf-8 text.*--encoding/],
  ['cut.txt.gz', gzipSync('some text').subarray(0, 15), /cut\.txt\.gz: damaged/],
  ['cut.txt.zst', zstd('some longer piece of text').subarray(0, 22), /cut\.txt\.zst: damaged/],
]) {
  test(`names the place and the cause in ${name}`, (t) =>
    t.throwsAsync(read(fileWith(name, contents)), { message }));
}

test('reports a missing file before it reads any other', async (t) => {
  const stream = readDocuments([fileWith('a.txt', 'text'), 'nowhere.txt']);
  await t.throwsAsync(stream.next(), { code: 'FILE_NOT_FOUND', message: /^nowhere\.txt/ });
});

test('reads another encoding on request', async (t) => {
  const [{ text }] = await read(fileWith('a.txt', Buffer.from('café', 'latin1')), {
    encoding: 'windows-1252',
  });
  t.is(text, 'café');
});

test('reads a folder in order, and warns of what it skips', async (t) => {
  const folder = freshPath('docs');
  mkdirSync(join(folder, 'inner'), { recursive: true });
  for (const name of ['b.txt', 'a.md', 'inner/c.txt', '.hidden.txt', 'photo.png'])
    writeFileSync(join(folder, name), name);
  const warnings = [];
  const documents = await read(folder, { onWarning: (message) => warnings.push(message) });
  t.deepEqual(
    documents.map(({ text }) => text),
    ['a.md', 'b.txt', 'inner/c.txt'],
  );
  t.regex(warnings.join(), /skipped 1 file.*photo\.png/);
});

test('skips a dangling link with a warning, and follows no link in a circle', async (t) => {
  const folder = folderWith({ 'a.txt': 'inside' });
  symlinkSync('nowhere.txt', join(folder, 'dangling.txt'));
  symlinkSync('.', join(folder, 'circle'));
  symlinkSync(folderWith({ 'b.txt': 'outside' }), join(folder, 'linked'));
  const warnings = [];
  const documents = await read(folder, { onWarning: (message) => warnings.push(message) });
  t.deepEqual(
    documents.map(({ text }) => text),
    ['inside', 'outside'],
  );
  t.regex(warnings.join('\n'), /^Skipped \S+dangling\.txt: it is a link[^\n]*$/);
});

test('gives numbers as numbers, and integers too large for one as BigInts', async (t) => {
  const line = '{"id":12345678901234567890,"price":1.10,"text":"a: 12345678901234567890, b"}';
  t.deepEqual(await read(fileWith('a.jsonl', line)), [
    { id: 12345678901234567890n, price: 1.1, text: 'a: 12345678901234567890, b' },
  ]);
});

test('finds large integers in lists and spans, past any escapes, and sets no prototype', async (t) => {
  const [big, text] = [2n ** 64n, `${'\n'.repeat(6e6)}"1\\`];
  const fields = `"ids":[1.5, -${big} ],"spans":[{"start":0,"end":1,"id":${big}}]`;
  const line = `{"text":${JSON.stringify(text)},"__proto__":{"id":${big}},${fields}}`;
  const [document] = await read(fileWith('a.jsonl', line));
  t.true(document.text === text);
  t.deepEqual(Object.entries(document).slice(1), [
    ['spans', [{ start: 0, end: 1, id: big }]],
    ['ids', [1.5, -big]],
    ['__proto__', { id: big }],
  ]);
});

test('streams a huge text file in parts, and loses nothing', async (t) => {
  const text = 'One paragraph about a bank.\n\n'.repeat(700_000);
  const parts = await read(fileWith('huge.txt', text));
  t.is(parts.length, 2);
  t.true(parts.map((part) => part.text).join('') === text && parts[0].text.endsWith('\n\n'));
});
