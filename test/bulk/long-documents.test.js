import { readFileSync } from 'node:fs';
import test from 'ava';
import { tagThrough } from '../../dist/bulk/tag-files.js';
import { load, tagFiles } from '../../dist/index.js';
import { formatterFor, headerOf } from '../../dist/tag/formats.js';
import { documents, tagged } from '../support/batch.js';
import { collect, fileWith, freshPath, jsonl } from '../support/index.js';

import { breakOff, noting } from '../support/resuming.js';
import { fixture } from '../support/tiny.js';

const folder = fixture('models/v1/bootstrap');
const model = await load(folder, { threads: 1 });
const read = (path) => readFileSync(path, 'utf8');

// Its first parts have no word to tag, nor have some in the middle, and its sentences vary in length.
const LONG_TEXT = Array.from({ length: 6000 }, (_, n) => {
  const isTagged = n >= 1500 && (n < 2200 || n > 4500) && n % 9 === 0;
  return `${isTagged ? documents(3)[n % 2].text : 'Nothing'} is ${'so '.repeat(n % 23)}.${n % 7 ? ' ' : '\n\n'}`;
}).join('');
const WITH_LONG = [
  { id: { toString: 'a b' }, text: LONG_TEXT, n: 1 },
  ...documents(2),
  { text: LONG_TEXT.replace(/\.\s+/g, '。') },
];

test('a long document is tagged in parts, with the result of the whole', async (t) => {
  const input = fileWith('in.jsonl', jsonl(WITH_LONG));
  const whole = await collect(model.tagAll(WITH_LONG));
  for (const format of ['jsonl', 'tsv', 'conllu', 'keys']) {
    const layout = { format, columns: ['n'] };
    const write = await formatterFor(layout, 'en');
    const expected = headerOf(layout) + whole.map((one, i) => write(one, i + 1)).join('');
    t.true((await tagged(model, input, { format })) === expected, format);
  }

  t.deepEqual(JSON.parse(await tagged(model, input, { format: 'json' })), whole);

  const shares = [];
  const onProgress = ({ done, total }) => shares.push(done / total);
  const summary = await tagFiles(model, fileWith('in.jsonl', jsonl([{ text: '' }, WITH_LONG[0]])), {
    output: '/dev/null',
    onProgress,
  });
  t.deepEqual(summary, { documents: 2, spans: whole[0].spans.length, rejected: 0 });
  t.true(shares.length > 5 && shares.every((share, i) => share > (shares[i - 1] ?? 0)));
});

test('a run resumes in the middle of a long document, before its first span or after', async (t) => {
  for (const text of [LONG_TEXT, LONG_TEXT.slice(80_000)]) {
    const [input, output] = [fileWith('in.txt', text), freshPath('out.jsonl')];
    await breakOff(model, input, output);
    const starts = [];
    await tagThrough(
      noting(({ part }) => starts.push(part.start)),
      model,
      input,
      { output },
    );
    t.true(starts[0] > 0);
    t.true(read(output) === jsonl([await model.tag({ id: input, text })]));
  }
});
