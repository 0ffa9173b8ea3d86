import test from 'ava';
import { load } from '../../dist/index.js';
import { tagged } from '../support/batch.js';
import { fileWith, jsonl, parseJsonl, polyseme } from '../support/index.js';
import { fixture } from '../support/tiny.js';

const model = await load('default', { threads: 1 });
const [RIVER, MONEY] = ['bank%1:17:01::', 'bank%1:14:00::'];
const input = fileWith(
  'in.jsonl',
  jsonl([
    { id: 'a', text: 'They walked for hours and then fished from the muddy bank of the river.' },
    { id: 'b', text: 'The bank refused to lend us the money.' },
    { id: 'c', text: 'Reeds grow on the\nbanks of the river.' },
  ]),
);
const sensesIn = async (options) =>
  parseJsonl(await tagged(model, input, options)).map(({ spans }) => spans.map((s) => s.sense));

test('keeps the uses of a sense, however its id is written', async (t) => {
  for (const sense of [RIVER, RIVER.toUpperCase(), '09213565-n', 'wn:09213565n'])
    t.deepEqual(await sensesIn({ sense }), [[RIVER], [], [RIVER]], sense);
  t.deepEqual(await sensesIn({ sense: [RIVER, MONEY] }), [[RIVER], [MONEY], [RIVER]]);
});

test('the table has the words of all documents in one column', async (t) => {
  const { stdout } = await polyseme(['tag', input, '--sense', RIVER, '--format', 'table']);
  const lines = stdout.trimEnd().split('\n');
  t.regex(lines[1], /^ +Reeds grow on the \[banks\] of the river\. +\d\.\d\d {2}c$/);
  t.is(lines[0].indexOf('['), lines[1].indexOf('['));
  t.is(lines[0].length, lines[1].length);
});

test('rows have the text on each side', async (t) => {
  const rows = await tagged(model, input, { sense: MONEY, format: 'csv' });
  t.regex(rows, /,confidence,before,after\nb,4,8,bank,.*,The,refused to lend us the money\.\n$/);
});

test('an unknown sense is refused, with those that there are', async (t) => {
  const own = await load(fixture('models/v1/bootstrap'), { threads: 1 });
  const [{ id }] = own.words[0].senses;
  for (const [one, sense, message] of [
    [model, 'bank%1:99:00::', /no sense "bank%1:99:00::"\. For bank it has: bank%1:17:01::, /],
    [model, 'crane', /For crane it has: /],
    [model, '99999999-n', /polyseme senses WORD/],
    [own, 'lake', new RegExp(`It has: ${id}`)],
  ])
    await t.throwsAsync(tagged(one, input, { sense }), { code: 'UNKNOWN_SYNSET', message });
  await t.notThrowsAsync(tagged(own, input, { sense: [id.toUpperCase(), 'none'] }));
});

test('pos keeps the spans of some parts of speech, and a given span of another gets no sense', async (t) => {
  const text = 'The bank refused the loan.';
  const { spans } = await model.tag(text);
  const nouns = spans.filter(({ pos }) => pos === 'NOUN');
  t.true(nouns.length > 0 && nouns.length < spans.length);
  t.deepEqual((await model.tag(text, { pos: 'noun' })).spans, nouns);
  const given = { text, spans: [{ start: 9, end: 16 }] };
  t.deepEqual((await model.tag(given, { pos: 'NOUN' })).spans, [
    { start: 9, end: 16, sense: null },
  ]);
  await t.throwsAsync(model.tag(text, { pos: 'NN' }), { message: /pos.*"NOUN"\|"VERB"/ });
});
