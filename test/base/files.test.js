// What lies between a file and its text: compression, encodings, and files that are not text.
import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import test from 'ava';
import fc from 'fast-check';
import { zipSync } from 'fflate';
import { create as tar } from 'tar';
import { decoded } from '../../dist/base/decoding.js';
import { readDocuments } from '../../dist/index.js';
import { readTargets } from '../../dist/inventory/targets-file.js';
import { collect, fileWith, folderWith, LIBRARY, node, SEED } from '../support/index.js';

const read = (name, contents, options) => collect(readDocuments(fileWith(name, contents), options));
const zstd = (name) => readFileSync(new URL(`../fixtures/zstd/${name}.jsonl.zst`, import.meta.url));
const DOCUMENT = { text: 'The bank is closed.' };
const FRAME = zstd('checked');
const SKIPPABLE_FRAME = Buffer.from('502a4d1803000000616263', 'hex');

test('zstd: copies text from 40 MiB back', async (t) => {
  const [first, second] = await read('a.jsonl.zst', zstd('far-match'));
  t.deepEqual(second, first);
});

test('zstd: reads frames that were joined, and passes over skippable ones', async (t) => {
  const joined = Buffer.concat([SKIPPABLE_FRAME, FRAME, SKIPPABLE_FRAME, FRAME, SKIPPABLE_FRAME]);
  t.deepEqual(await read('no-extension', joined), [DOCUMENT, DOCUMENT]);
});

test('zstd: no flipped bit gives other text', async (t) => {
  for (let i = 0; i < FRAME.length; i++) {
    const outcome = await read('a.jsonl.zst', FRAME.with(i, FRAME[i] ^ 1)).catch((error) => error);
    if (outcome instanceof Error) t.is(outcome.code, 'BAD_INPUT');
    else t.deepEqual(outcome, [DOCUMENT]);
  }
  const flipped = FRAME.with(20, FRAME[20] ^ 1);
  await t.throwsAsync(read('a.jsonl.zst', flipped), { message: /a\.jsonl\.zst: .*checksum/ });
});

test('zstd: a file that is cut short anywhere is refused', async (t) => {
  for (let length = 0; length < FRAME.length; length++)
    await t.throwsAsync(read('a.jsonl.zst', FRAME.subarray(0, length)), { message: /damaged/ });
});

test('zstd: a window of 2 GiB is refused for what it is', (t) =>
  t.throwsAsync(read('a.jsonl.zst', zstd('long-31')), {
    code: 'TOO_LARGE',
    message: /window .* "zstd -dc --long=31"/,
  }));

test('standard input may be compressed', async (t) => {
  const code = `import { readDocuments } from '${LIBRARY}';
    for await (const { text } of readDocuments('-')) console.log(text);`;
  for (const input of [FRAME, gzipSync(JSON.stringify(DOCUMENT))]) {
    const result = await node(['--input-type=module', '-e', code], { input });
    t.like(result, { status: 0, stdout: `${DOCUMENT.text}\n` });
  }
});

const SHEET_TYPE = 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml';
const WORKBOOK = zipSync({
  '[Content_Types].xml': Buffer.from(`<a ContentType="${SHEET_TYPE}"/>`),
});
const TARBALL = tar({ gzip: true, sync: true, cwd: folderWith({ 'a.txt': 'a' }) }, [
  'a.txt',
]).read();

for (const [name, contents, type] of [
  ['a.jsonl.bz2', Buffer.from('425a683917724538509000000000', 'hex'), 'bz2'],
  ['a.jsonl.xz', Buffer.from('fd377a585a000004e6d6b446', 'hex'), 'xz'],
  ['a.zip', zipSync({ 'a.txt': Buffer.from('a') }), 'zip'],
  ['a.tar.gz', TARBALL, 'tar'],
  ['image.txt', readFileSync(new URL('../../docs/report.png', import.meta.url)), 'png'],
  ['a.pdf', '%PDF-1.4\n1 0 obj\n', 'pdf'],
  ['workbook.csv', WORKBOOK, 'xlsx'],
  ['a.parquet.gz', gzipSync('PAR1'), 'gz'],
]) {
  test(`tells that ${name} is a .${type} file`, (t) =>
    t.throwsAsync(read(name, contents, { encoding: 'windows-1252' }), {
      code: 'BAD_INPUT',
      message: new RegExp(`${name}: this is a \\.${type} file`),
    }));
}

test('tells that a targets file is a workbook', (t) =>
  t.throwsAsync(readTargets(fileWith('t.xlsx', WORKBOOK)), {
    message: /t\.xlsx: this is a \.xlsx file.*as CSV/,
  }));

test('text that opens like a bitmap is text', async (t) => {
  const contents = Buffer.from('BMW\x92s caf\xe9', 'latin1');
  t.like(await read('a.txt', contents, { encoding: 'windows-1252' }), [{ text: 'BMW’s café' }]);
  await t.throwsAsync(read('a.txt', contents), { message: /a\.txt:1: not utf-8/ });
});

test('only wrong bytes are marked, wherever the pieces are cut', async (t) => {
  const text = fc.string({ unit: fc.constantFrom(...'aé語🙂\ufffd\ufeff\n') });
  const fault = fc.constantFrom([], [0xff], [0x80], [0xe8, 0xaa]);
  const holds = async (before, bad, after, size) => {
    const bytes = Buffer.concat([`\ufeff${before}`, bad, after].map((part) => Buffer.from(part)));
    const pieces = [bytes.subarray(0, 4)];
    for (let i = 4; i < bytes.length; i += size) pieces.push(bytes.subarray(i, i + size));
    const got = await collect(decoded(pieces, 'utf-8', 'file'));
    t.is(got.join(''), `${before}${bad.length > 0 ? '\0' : ''}${after}`);
  };
  const size = fc.integer({ min: 1, max: 5 });
  await fc.assert(fc.asyncProperty(text, fault, text, size, holds), { seed: SEED });
});
