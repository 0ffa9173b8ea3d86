import { cpSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import fc from 'fast-check';
import { addon } from '../../dist/engine/addon.js';
import { load, readDocuments } from '../../dist/index.js';
import { topicalDocuments } from '../support/corpus.js';
import { collect, dataTest, freshPath, quickModel, testIf } from '../support/index.js';

const { model, output } = await quickModel();
const wordsOf = ({ text, spans }) => spans.map(({ start, end }) => text.slice(start, end));
const sensesOf = ({ spans }) => spans.map(({ sense }) => sense);
const RIVER = 'They fished from the muddy bank of the river.';
const MONEY = 'The bank refused to lend us the money.';
const hasGpu = addon().capabilities().cudaDevices > 0;

test('tags each use with its sense, synset and confidence', async (t) => {
  const { spans } = await model.tag(`${RIVER} ${MONEY}`);
  t.like(spans, [
    { start: 27, end: 31, lemma: 'bank', pos: 'NOUN', sense: 'river', synset: '09213565-n' },
    { start: 50, end: 54, lemma: 'bank', pos: 'NOUN', sense: 'money', synset: '08420278-n' },
  ]);
  t.true(spans.every(({ confidence }) => confidence > 0.5 && confidence <= 1));
});

test('finds inflected forms, capitals, possessives and phrases', async (t) => {
  const tagged = await model.tag(
    "The geese were feeding. BANKS fail. The bank's vault. He gave\nup smoking. Bankers.",
  );
  t.deepEqual(wordsOf(tagged), ['geese', 'BANKS', 'bank', 'gave\nup']);
  t.deepEqual(
    tagged.spans.map(({ lemma }) => lemma),
    ['goose', 'bank', 'bank', 'give up'],
  );
});

test('offsets slice back to the word, whatever comes before it', async (t) => {
  const prefix = fc
    .array(
      fc.constantFrom(
        '🙂',
        'e\u0301',
        'İ',
        '\r\n',
        '\u00ad',
        '\u00a0',
        '\ud83d',
        '[SEP]',
        '語',
        ' ',
      ),
    )
    .map((parts) => parts.join(''));
  const holds = async (text) => {
    const tagged = await model.tag(`${text} ${MONEY}`);
    return wordsOf(tagged).join() === 'bank' && tagged.spans[0].sense === 'money';
  };
  t.false((await fc.check(fc.asyncProperty(prefix, holds), { seed: 1, numRuns: 40 })).failed);
});

test('tags exactly the given spans, in their order, and passes other fields through', async (t) => {
  const text = `A flurbnik. ${RIVER} ${MONEY}`;
  const spans = [
    { start: 62, end: 66, note: 'kept', sense: 'stale', confidence: 0 },
    { start: 2, end: 10 },
    { start: 39, end: 43, lemma: 'Bank', pos: 'noun' },
    { start: 39, end: 43, pos: 'ADV' },
    { start: 11, end: 12, lemma: 'goose' },
  ];
  const tagged = await model.tag({ id: 7, source: { year: 1999 }, text, spans });
  t.like(tagged, {
    id: 7,
    source: { year: 1999 },
    spans: [{ note: 'kept', sense: 'money' }, { sense: null }, { sense: 'river' }, { sense: null }],
  });
  t.is(tagged.spans.length, 5);
  t.is(spans[0].sense, 'stale');
});

test('a use that fits no listed sense is null when found, and the best listed sense when given', async (t) => {
  const text = 'The pilot had to bank the aircraft sharply, tipping its wings.';
  t.deepEqual(sensesOf(await model.tag(text)), [null]);
  t.not((await model.tag({ text, spans: [{ start: 17, end: 21 }] })).spans[0].sense, null);
});

dataTest('with no corpus, few uses of the listed senses are null', async (t) => {
  const dev = await collect(
    readDocuments(join(process.env.POLYSEME_DATA, 'en/coarse/dev.jsonl.gz')),
  );
  const uses = dev.filter(({ spans }) => spans[0].lemma === 'bank').slice(0, 300);
  const tagged = await collect(model.tagAll(uses.map(({ text }) => text)));
  const nulls = tagged.filter(({ spans }, i) =>
    spans.some(({ start, sense }) => start === uses[i].spans[0].start && sense === null),
  );
  t.log(`${nulls.length} of ${uses.length}`);
  t.true(nulls.length < uses.length / 8);
});

test('top, details, only and minConfidence', async (t) => {
  const document = { text: MONEY, spans: [{ start: 4, end: 8 }] };
  const [{ candidates, gloss, synonyms, hypernyms }] = (
    await model.tag(document, { top: 3, details: true })
  ).spans;
  t.deepEqual(
    candidates.map(({ sense }) => sense),
    ['money', 'river'],
  );
  t.true(Math.abs(candidates[0].confidence + candidates[1].confidence - 1) < 1e-5);
  t.regex(gloss, /^a financial institution/);
  t.true(synonyms.includes('banking company') && hypernyms.includes('financial institution'));
  t.deepEqual(wordsOf(await model.tag(`A goose. ${MONEY}`, { only: ['Goose'] })), ['goose']);
  t.deepEqual(sensesOf(await model.tag('A bank.', { minConfidence: 1 })), [null]);
});

test('with discourse, three or more uses in a document vote', async (t) => {
  t.deepEqual(sensesOf(await model.tag(`${MONEY} ${RIVER} ${MONEY}`, { discourse: true })), [
    'money',
    'money',
    'money',
  ]);
  t.deepEqual(sensesOf(await model.tag(`${MONEY} ${RIVER}`, { discourse: true })), [
    'money',
    'river',
  ]);
});

test('a sentence longer than the encoder drops no word', async (t) => {
  const tagged = await model.tag(
    `${'and the bank lent money '.repeat(1500)}${'!,'.repeat(400)} bank ${'!,'.repeat(400)}`,
    { top: 1 },
  );
  t.is(tagged.spans.length, 1501);
  t.is(tagged.spans[750].candidates[0].sense, 'money');
});

for (const [precision, tolerance] of [
  [undefined, 0],
  ['fp32', 1e-5],
]) {
  test(`a result does not depend on its batch, in ${precision ?? 'the default precision'}`, async (t) => {
    const onCpu = await load(output, { device: 'cpu', precision });
    const texts = topicalDocuments(150).map(({ text }) => text);
    const together = await Promise.all(texts.map((text) => onCpu.tag(text)));
    for (let i = 0; i < texts.length; i += 15) {
      for (const [j, { sense, confidence }] of (await onCpu.tag(texts[i])).spans.entries()) {
        t.is(sense, together[i].spans[j].sense);
        t.true(Math.abs(confidence - together[i].spans[j].confidence) <= tolerance);
      }
    }
    await onCpu.close();
  });
}

async function agreementWithFp32(options) {
  const documents = (
    await collect(readDocuments(join(process.env.POLYSEME_DATA, 'en/coarse/dev.jsonl.gz')))
  ).slice(0, 1100);
  const [reference, other] = await Promise.all(
    [{ device: 'cpu', precision: 'fp32' }, options].map(async (settings) => {
      const opened = await load(output, settings);
      const senses = (await collect(opened.tagAll(documents))).flatMap(sensesOf);
      await opened.close();
      return senses;
    }),
  );
  return (
    reference.filter((sense, i) => sense !== null && sense === other[i]).length / reference.length
  );
}

dataTest('int8 changes at most 1% of senses', async (t) => {
  t.true((await agreementWithFp32({ device: 'cpu' })) >= 0.99);
});

testIf(hasGpu && process.env.POLYSEME_DATA, 'needs a GPU and POLYSEME_DATA')(
  'CUDA agrees with the CPU on 99% of senses',
  async (t) => {
    t.true((await agreementWithFp32({ device: 'cuda' })) >= 0.99);
  },
);

testIf(!hasGpu, 'this machine has a GPU')(
  'asking for CUDA without it is an error, never a quiet fall to the CPU',
  (t) =>
    t.throwsAsync(load(output, { device: 'cuda' }), {
      code: 'DEVICE_UNAVAILABLE',
      message: /--device cpu/,
    }),
);

test('tagAll keeps the order, and reads ahead only a bounded way', async (t) => {
  let read = 0;
  function* endless() {
    for (;;) yield { id: read++, text: read % 2 ? MONEY : `${RIVER} `.repeat(3) };
  }
  const ids = [];
  for await (const { id } of model.tagAll(endless())) if (ids.push(id) === 50) break;
  t.deepEqual(ids, [...Array(50).keys()]);
  t.true(read < 1000);
});

test('aborting tagAll rejects even while its source is idle', async (t) => {
  async function* idle() {
    yield MONEY;
    await new Promise(() => {});
  }
  const [cancel, reason] = [new AbortController(), new Error('Enough.')];
  const tagged = model.tagAll(idle(), { signal: cancel.signal });
  await tagged.next();
  const next = tagged.next();
  setImmediate(() => cancel.abort(reason));
  await t.throwsAsync(next, { is: reason });
  await t.throwsAsync(collect(model.tagAll([], { signal: cancel.signal })), { is: reason });
});

test('more concurrent calls than the queue holds all get their own answer', async (t) => {
  const tagged = await Promise.all(
    Array.from({ length: 3000 }, (_, i) => model.tag(i % 2 ? MONEY : RIVER)),
  );
  t.true(tagged.every(({ spans }, i) => spans[0].sense === (i % 2 ? 'money' : 'river')));
});

test('of several models, the first that knows a word tags it', async (t) => {
  const other = await quickModel({ targets: undefined, words: ['bank', 'crane'] });
  const stacked = await load([output, other.output]);
  t.deepEqual(sensesOf(await stacked.tag(`The crane lifted a steel beam. ${MONEY}`)), [
    'crane%1:06:00::',
    'money',
  ]);
  await Promise.all([stacked.close(), other.model.close()]);
});

test('bad arguments are errors with a code', async (t) => {
  for (const input of [
    undefined,
    null,
    7,
    {},
    { text: 7 },
    { text: 'a', spans: [{ start: 0, end: 2 }] },
  ]) {
    await t.throwsAsync(model.tag(input), { code: 'BAD_INPUT' });
  }
  await t.throwsAsync(model.tag('x'.repeat(2 ** 24 + 1)), { code: 'TOO_LARGE' });
  await t.throwsAsync(model.tag(MONEY, { top: 0 }), { code: 'INVALID_ARGUMENT', message: /top/ });
  await t.throwsAsync(model.tag(MONEY, { only: 'seal' }), { code: 'UNKNOWN_WORD' });
  await t.throwsAsync(collect(model.tagAll(MONEY)), { code: 'INVALID_ARGUMENT' });
  await t.throwsAsync(load(output, { threads: 0 }), {
    code: 'INVALID_ARGUMENT',
    message: /threads/,
  });
  await t.throwsAsync(model.tag(MONEY, { signal: AbortSignal.abort() }), {
    any: true,
    name: 'AbortError',
  });
});

test('closing waits for running calls, may be repeated, and refuses later ones', async (t) => {
  const opened = await load(output);
  const running = opened.tag(MONEY);
  await Promise.all([opened.close(), opened.close()]);
  t.deepEqual(sensesOf(await running), ['money']);
  await t.throwsAsync(opened.tag(MONEY), { code: 'CLOSED' });
});

function edit(path, change) {
  writeFileSync(path, change(readFileSync(path)));
}

for (const [name, file, damage, expectation] of [
  [
    'cut weights',
    'model.safetensors',
    (path) => truncateSync(path, 1e6),
    { code: 'BAD_MODEL', message: /model\.safetensors: the file is cut short/ },
  ],
  [
    'one changed byte',
    'model.safetensors',
    (path) => edit(path, (bytes) => bytes.fill(bytes[5e6] ^ 1, 5e6, 5e6 + 1)),
    { code: 'BAD_MODEL', message: /checksum/ },
  ],
  [
    'a Git LFS pointer',
    'model.safetensors',
    (path) => writeFileSync(path, 'version https://git-lfs.github.com/spec/v1\n'),
    { message: /Git LFS pointer/ },
  ],
  [
    'a cut manifest',
    'manifest.json',
    (path) => truncateSync(path, 100),
    { code: 'BAD_MODEL', message: /manifest\.json: not valid JSON/ },
  ],
  [
    'a wrong shape',
    'manifest.json',
    (path) => edit(path, (text) => String(text).replace('"hidden": 384', '"hidden": 96')),
    { code: 'BAD_MODEL', message: /has shape/ },
  ],
  [
    'a newer format',
    'manifest.json',
    (path) =>
      edit(path, (text) => String(text).replace('"formatVersion": 1', '"formatVersion": 9')),
    { code: 'MODEL_TOO_NEW', message: /version 9.*up to 3/ },
  ],
]) {
  test(`a model with ${name} is a clear error`, async (t) => {
    const copy = freshPath('copy');
    cpSync(output, copy, { recursive: true });
    damage(join(copy, file));
    await t.throwsAsync(load(copy), expectation);
  });
}

test('a moved model gives the same answers', async (t) => {
  const copy = freshPath('copy');
  cpSync(output, copy, { recursive: true });
  const moved = await load(copy);
  t.deepEqual(await moved.tag(RIVER), await model.tag(RIVER));
  await moved.close();
});

test('full-width letters, curly quotes and kinds of space change no confidence', async (t) => {
  const confidenceOf = async (text) => (await model.tag(text)).spans[0].confidence;
  t.is(
    await confidenceOf('The “ＯＬＤ”\u00a0cafe\u0301’s\r\nbank'),
    await confidenceOf('The "OLD" café\'s bank'),
  );
});
