import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import test from 'ava';
import fc from 'fast-check';
import { readVectors } from '../../dist/weights/vector-file.js';
import { fileWith, largestGap } from '../support/index.js';

const WORDS = [
  ['the', 0.5, -1],
  ['Bank', 2, 0.25],
  ['bank', 9, 9],
  ['замок', -3, 4],
  ['rare', 7, 8],
];
const LINES = WORDS.map((fields) => fields.join(' '));
const TEXT = `5 2\n${LINES.join('\n')}\n`;
const FASTTEXT = readFileSync('test/fixtures/vectors/fasttext.bin');

function binary(ending) {
  const records = WORDS.flatMap(([word, ...numbers]) => [
    `${word} `,
    new Float32Array(numbers).buffer,
    ending,
  ]);
  return Buffer.concat(['5 2\n', ...records].map((piece) => Buffer.from(piece)));
}

async function read(contents, { name = 'vectors', commonest = 100, needed = [] } = {}) {
  const vectors = await readVectors(fileWith(name, contents), {
    commonest,
    needed: new Set(needed),
  });
  return Object.fromEntries([...vectors].map(([word, vector]) => [word, [...vector]]));
}

for (const [title, contents, name] of [
  ['text', TEXT],
  ['text from Windows', `\ufeff5 2\r\n${LINES.join(' \r\n')}\r\n\r\n`],
  ['text without sizes', LINES.join('\n')],
  ['compressed text', gzipSync(TEXT), 'vectors.vec.gz'],
  ['bytes', binary('\n')],
  ['bytes without line breaks', binary('')],
]) {
  test(`reads ${title}, keeping the commonest words and the needed ones`, async (t) => {
    t.deepEqual(await read(contents, { name, commonest: 2, needed: ['rare', 'absent'] }), {
      the: [0.5, -1],
      bank: [2, 0.25],
      rare: [7, 8],
    });
  });
}

test("gives fastText's words, and unseen ones, the vectors that gensim gives", async (t) => {
  const expected = JSON.parse(readFileSync('test/fixtures/vectors/expected.json', 'utf8'));
  const vectors = await read(FASTTEXT, { needed: ['riverbanks'] });
  t.deepEqual(Object.keys(vectors), Object.keys(expected));
  t.true(largestGap(Object.values(vectors).flat(), Object.values(expected).flat()) < 1e-6);
});

for (const [title, contents, message] of [
  ['an empty file', '', /does not begin as a file of word vectors/],
  ['prose', 'She sat on the bank.\n', /does not begin as a file of word vectors/],
  ['a short line', TEXT.replace(' 0.25', ''), /line 3: expected 2 numbers, found 1/],
  ['a word among the numbers', TEXT.replace('0.25', 'nan'), /line 3: .*not a finite number/],
  ['missing lines', `5 2\n${LINES[0]}\n`, /promises 5 words, but it has 1/],
  ['an absurd width', '5 999999999\nthe 1 2\n', /expected 1 to 4096/],
  ['bytes cut short', binary('\n').subarray(0, -4), /word 5: the file is cut short/],
  ['fastText cut short', FASTTEXT.subarray(0, 400), /cut short/],
]) {
  test(`explains ${title}`, (t) => t.throwsAsync(read(contents), { code: 'BAD_INPUT', message }));
}

test('a file with a changed byte is read or refused', async (t) => {
  const files = fc.constantFrom(Buffer.from(TEXT), binary('\n'), FASTTEXT);
  await fc.assert(
    fc.asyncProperty(files, fc.nat(250), fc.nat(255), async (file, place, byte) => {
      const changed = Buffer.from(file);
      changed[place % changed.length] = byte;
      await read(changed).then(
        (vectors) => t.true(Object.values(vectors).flat().every(Number.isFinite)),
        (error) => t.is(error.code, 'BAD_INPUT'),
      );
    }),
    { seed: 1, numRuns: 200 },
  );
});
