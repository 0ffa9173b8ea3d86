// A user's senses over the shipped model, and output that is tagged again.
import { readFileSync } from 'node:fs';
import test from 'ava';
import fc from 'fast-check';
import { load, review, tagFiles } from '../../dist/index.js';
import { fileWith, freshPath, quickModel, SEED } from '../support/index.js';

const glossed = (lemma, glosses) => ({
  lemma,
  senses: Object.entries(glosses).map(([id, gloss]) => ({ id, gloss })),
});
const { model: own, output } = await quickModel({
  targets: {
    words: [
      glossed('stock', { shares: 'shares of a company', goods: 'goods that a shop has on hand' }),
      glossed('share', {
        equity: 'a unit of ownership in a company',
        market: 'a part of a market',
      }),
      glossed('python', {
        snake: 'a large snake that squeezes its prey',
        code: 'a programming language',
      }),
      glossed('mercury', {
        planet: 'the planet nearest to the Sun',
        metal: 'a toxic liquid metal',
      }),
    ],
  },
});
const both = await load([output, 'default']);
const shipped = await load();

const spanOn = (text, word) => ({
  start: text.indexOf(word),
  end: text.indexOf(word) + word.length,
});
async function answerOn(model, text, word, options) {
  const { start, end } = spanOn(text, word);
  return (await model.tag(text, options)).spans.find(
    (span) => span.start < end && span.end > start,
  );
}

const BROTH = 'Simmer the bones and vegetables to make a rich stock for the soup.';

test("a use that fits none of the user's senses goes to the next model", async (t) => {
  t.is((await answerOn(own, BROTH, 'stock')).sense, null);
  t.deepEqual(await answerOn(both, BROTH, 'stock'), await answerOn(shipped, BROTH, 'stock'));
  t.is(
    (await answerOn(both, 'The company issued new stock to investors.', 'stock')).sense,
    'shares',
  );
});

test("a review of the stack asks only about the user's senses", async (t) => {
  const table = freshPath('review.csv');
  await review(both, { corpus: fileWith('a.txt', BROTH), output: table });
  t.regex(readFileSync(table, 'utf8'), /^stock,,none,.*\[\[stock\]\].*shares \| goods \| none/m);
});

test("a given span that fits none of the user's senses goes to the next model", async (t) => {
  const document = () => ({ text: BROTH, spans: [{ ...spanOn(BROTH, 'stock'), pos: 'NOUN' }] });
  t.regex((await own.tag(document())).spans[0].sense, /^(?:shares|goods)$/);
  t.deepEqual(await both.tag(document()), await shipped.tag(document()));
});

test('tagging CoNLL-U output again changes nothing', async (t) => {
  for (const model of [own, both]) {
    const [once, twice] = [freshPath('once.conllu'), freshPath('twice.conllu')];
    await tagFiles(model, fileWith('a.txt', `He sat in a boat. ${BROTH}`), { output: once });
    await tagFiles(model, once, { output: twice });
    t.is(readFileSync(twice, 'utf8'), readFileSync(once, 'utf8'));
  }
});

test("a name that no corpus has shown does not take its topic from the user's sense", async (t) => {
  t.is(
    (await answerOn(own, 'NASA sent a spacecraft to orbit Mercury.', 'Mercury')).sense,
    'planet',
  );
});

test('a null for want of confidence is not passed on', async (t) => {
  const text = 'The company issued new stock to investors.';
  t.is((await answerOn(both, text, 'stock', { minConfidence: 1 })).sense, null);
});

test("the inventory's wording of a user's sense is no rival to it", async (t) => {
  t.is(
    (await answerOn(both, 'The Burmese python lives in the swamps of Asia.', 'python')).sense,
    'snake',
  );
  t.is(
    (await answerOn(both, 'An old mercury barometer hung on the wall.', 'mercury')).sense,
    'metal',
  );
});

const SENTENCES = [
  BROTH,
  'We share a flat.',
  'Add the chicken stock.',
  'Her shares fell, so she sold the stock.',
  'Freddie Mercury sang.',
  'The banks gave up on Python.',
  'They saw axes and leaves.',
];

test('tagging tagged output again changes nothing', async (t) => {
  const options = fc.record({ top: fc.constant(2), details: fc.boolean() }, { requiredKeys: [] });
  const models = fc.integer({ min: 0, max: 2 });
  await fc.assert(
    fc.asyncProperty(fc.shuffledSubarray(SENTENCES), models, options, async (texts, m, given) => {
      const model = [own, both, shipped][m];
      const once = JSON.stringify(await model.tag(texts.join(' '), given));
      t.is(JSON.stringify(await model.tag(JSON.parse(once), given)), once);
    }),
    { seed: SEED, numRuns: 25 },
  );
});

test('given spans keep their senses and confidences when they are tagged again', async (t) => {
  const text = `${BROTH} They bank in Turkey.`;
  const spans = [
    spanOn(text, 'stock'),
    spanOn(text, 'rich'),
    { ...spanOn(text, 'bank'), pos: 'VERB' },
    { ...spanOn(text, 'Turkey'), pos: 'PROPN' },
  ];
  const answers = (document) =>
    document.spans.map(({ sense, confidence }) => [sense, confidence?.toFixed(4)]);
  for (const model of [own, both, shipped]) {
    const once = await model.tag({ text, spans });
    t.not(once.spans[0].sense, null);
    t.deepEqual(answers(await model.tag(once)), answers(once));
  }
});

test('a first model does not take over a form that it would not have found', async (t) => {
  const brand = {
    ...glossed('Bank', { band: 'a rock band', film: 'a film' }),
    caseSensitive: true,
  };
  const stack = await load([(await quickModel({ targets: { words: [brand] } })).output, 'default']);
  const once = await stack.tag('The bank closed.');
  t.deepEqual(await stack.tag(structuredClone(once)), once);
});

test("a span given as a proper noun gets a name's sense, or none", async (t) => {
  const text = 'Target and Sprint opened offices in Turkey.';
  const spans = ['Target', 'Sprint', 'Turkey'].map((word) => ({
    ...spanOn(text, word),
    pos: 'PROPN',
  }));
  t.like((await shipped.tag({ text, spans })).spans, [
    { sense: null, pos: 'PROPN' },
    { sense: null },
    { sense: 'turkey%1:15:00::', pos: 'PROPN' },
  ]);
  const code = 'The script is written in Python.';
  const name = { ...spanOn(code, 'Python'), pos: 'PROPN' };
  t.is((await both.tag({ text: code, spans: [name] })).spans[0].sense, 'code');
});
