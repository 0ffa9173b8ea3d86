import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import fc from 'fast-check';
import { fromCodePoints, toCodePoints } from '../../dist/corpus/offsets.js';
import { bootstrap, load, serve, train } from '../../dist/index.js';
import { tagged } from '../support/batch.js';
import { fileWith, freshPath, jsonl, parseJsonl, polyseme, SEED } from '../support/index.js';
import { fixture, LABELLED, writeTinyEncoder } from '../support/tiny.js';

const folder = fixture('models/v1/bootstrap');
const model = await load(folder, { threads: 1 });
const offsets = 'codepoints';
const TEXT = '🏦🏦 The <b>bank</b> 👩‍👩‍👧 lends to a 𠮷 bank.';
const LONG_TEXT = `${TEXT} ${'So it 😀 goes. '.repeat(1500)}`.repeat(4) + TEXT;
/** As Python would slice them. */
function wordsOf({ text, spans }) {
  const characters = [...text];
  return spans.map(({ start, end }) => characters.slice(start, end).join(''));
}

test('spans and their parts go to UTF-16 and back, whatever the text', (t) => {
  const text = fc.string({ unit: fc.constantFrom('a', '😀', '\ud800x', 'x\udc00'), minLength: 1 });
  const property = fc.property(text, fc.nat(), fc.nat(), (text, a, b) => {
    const { length } = [...text];
    const range = { start: a % length, end: (a % length) + 1 + (b % (length - (a % length))) };
    const spans = [{ ...range, parts: [range] }];
    const [span] = fromCodePoints({ text, spans }, 'here').spans;
    for (const { start, end } of [span, ...span.parts])
      t.deepEqual([text.slice(start, end)], wordsOf({ text, spans }));
    t.deepEqual(toCodePoints([span], text), spans);
  });
  fc.assert(property, { seed: SEED });
});

test('found and given spans count code points, and tagging again changes nothing', async (t) => {
  const found = await model.tag(TEXT, { offsets });
  t.deepEqual(wordsOf(found), ['bank', 'bank']);
  t.deepEqual(await model.tag(found, { offsets }), found);
  const end = [...TEXT].length + 1;
  await t.throwsAsync(model.tag({ text: TEXT, spans: [{ start: 1, end }] }, { offsets }), {
    code: 'BAD_INPUT',
    message: /spans\[0\].*outside its text of \d+ code points/,
  });
});

test('every format with offsets has them in code points, in a long document too', async (t) => {
  const given = { text: TEXT, spans: [{ start: 10, end: 14, parts: 'mine' }] };
  const documents = [{ text: TEXT }, { text: LONG_TEXT }, given];
  const input = fileWith('in.jsonl', jsonl(documents));
  const expected = await Promise.all(documents.map((one) => model.tag(one, { offsets })));
  t.deepEqual(expected.flatMap(wordsOf), Array(13).fill('bank'));
  t.deepEqual(parseJsonl(await tagged(model, input, { offsets })), expected);
  const rows = (await tagged(model, input, { offsets, format: 'tsv' })).trim().split('\n');
  t.deepEqual(
    rows.slice(1).map((row) => row.split('\t').slice(1, 4).join()),
    expected.flatMap(({ spans }) => spans.map(({ start, end }) => `${start},${end},bank`)),
  );
  t.regex(await tagged(model, input, { offsets, format: 'keys' }), /^d1\.10-14 /);
});

test('the spans that a reader makes are not converted twice', async (t) => {
  const input = fileWith('review.csv', 'word,sense,text\nbank,,😀😀 A [[bank]] lends.\n');
  t.deepEqual(parseJsonl(await tagged(model, input, { offsets })).flatMap(wordsOf), ['bank']);
});

test('the command sets aside a span that lies outside its text', async (t) => {
  const input = jsonl([{ text: '😀 bank', spans: [{ start: 3, end: 7 }] }, { text: TEXT }]);
  const flags = ['--model', folder, '--offsets', offsets, '--skip-bad'];
  const { stdout, stderr } = await polyseme(['tag', ...flags], { input });
  t.deepEqual(parseJsonl(stdout).flatMap(wordsOf), ['bank', 'bank']);
  t.regex(stderr, /:1: spans\[0\]: 3\.\.7 lies outside its text of 6 code points/);
});

test('the service takes offsets and pos in its query', async (t) => {
  const service = await serve({ model: folder, port: 0, threads: 1 });
  t.teardown(() => service.close());
  const post = (query, body) =>
    fetch(`${service.url}/v1/tag?${query}`, { method: 'POST', body: JSON.stringify(body) });
  const documents = [{ text: LONG_TEXT }, await model.tag(TEXT, { offsets })];
  const answer = await (await post('offsets=codepoints&pos=noun,adj', documents)).json();
  t.deepEqual(answer.flatMap(wordsOf), Array(12).fill('bank'));
  t.deepEqual((await (await post('pos=ADV', { text: TEXT })).json()).spans, []);
  const outside = { text: '😀 bank', spans: [{ start: 3, end: 7 }] };
  const refusal = await (await post('offsets=codepoints', [documents[0], outside])).json();
  t.regex(refusal.error.message, /^body\[1\]: spans\[0\]/);
});

/** A file of labels, each after five emoji of the given width. */
function labelsAfterEmoji(width) {
  const documents = LABELLED.map(({ text, spans: [{ start, end, gold }] }) => ({
    text: '🏦'.repeat(5) + text,
    spans: [{ start: start + 5 * width, end: end + 5 * width, gold }],
  }));
  return fileWith('labels.jsonl', jsonl(documents));
}

test('eval scores labels in code points as it does the same labels in UTF-16', async (t) => {
  const pooled = async (...args) =>
    JSON.parse((await polyseme(['eval', '--json', '--find-spans', ...args])).stdout).pooled;
  const expected = await pooled(labelsAfterEmoji(2));
  t.true(expected.recall > 0.5);
  t.deepEqual(await pooled(labelsAfterEmoji(1), '--offsets', offsets), expected);
});

test('train and bootstrap learn the same from labels in code points, and export them so', async (t) => {
  const common = { encoder: await writeTinyEncoder(freshPath('encoder')), threads: 1 };
  async function weightsOf(learn, options) {
    const output = freshPath('model');
    await (await learn({ ...common, ...options, output })).close();
    return readFileSync(join(output, 'model.safetensors'));
  }
  const [inUtf16, inCodePoints] = [labelsAfterEmoji(2), labelsAfterEmoji(1)];
  t.deepEqual(
    await weightsOf(train, { data: inCodePoints, offsets }),
    await weightsOf(train, { data: inUtf16 }),
  );
  const [words, exported] = [['bank'], freshPath('export.jsonl')];
  t.deepEqual(
    await weightsOf(bootstrap, { words, labelled: inCodePoints, offsets, export: exported }),
    await weightsOf(bootstrap, { words, labelled: inUtf16 }),
  );
  const labels = parseJsonl(readFileSync(exported, 'utf8')).filter(({ text }) => /🏦/u.test(text));
  t.deepEqual(labels.flatMap(wordsOf), Array(LABELLED.length).fill('bank'));
});
