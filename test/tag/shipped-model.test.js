import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { shippedModelPath } from '../../dist/base/paths.js';
import { evaluate, load } from '../../dist/index.js';
import { collect, dataTest, parseJsonl, polyseme, quickModel } from '../support/index.js';

const model = await load();

/** The tagged words, each as it is written. */
async function tagged(text, options, by = model) {
  const { spans } = await by.tag(text, options);
  return Object.fromEntries(spans.map((span) => [text.slice(span.start, span.end), span]));
}

test('the model is at most 40 MB', (t) => {
  const sizes = readdirSync(shippedModelPath).map(
    (name) => statSync(join(shippedModelPath, name)).size,
  );
  t.true(sizes.reduce((a, b) => a + b) <= 40e6);
});

test('tells senses and parts of speech apart', async (t) => {
  t.like((await tagged('She sat on the bank of the river.')).bank, {
    lemma: 'bank',
    pos: 'NOUN',
    sense: 'bank%1:17:01::',
    synset: '09213565-n',
  });
  t.is((await tagged('The bank raised its interest rates.')).bank.sense, 'bank%1:14:00::');
  t.is((await tagged('They bank online.')).bank.pos, 'VERB');
  t.like((await tagged('The geese were feeding.')).geese, { lemma: 'goose', pos: 'NOUN' });
});

test('finds a phrase, but not words that only stand together', async (t) => {
  t.is((await tagged('He gave up smoking.'))['gave up'].lemma, 'give up');
  t.is((await tagged('She opened two bank accounts.'))['bank accounts'].lemma, 'bank account');
  t.deepEqual(Object.keys(await tagged('They went to the city.')), ['went', 'city']);
});

test('leaves function words, unknown names, numbers and addresses alone', async (t) => {
  const text =
    'He will be living in Paris with John Baker for 12 years; see https://bank.example/river or mail bill@post.org.';
  t.deepEqual(Object.keys(await tagged(text)), ['living', 'Paris', 'years', 'see', 'mail']);
});

test('a given span gets a sense of its lemma and part of speech, or null', async (t) => {
  const spans = [
    { start: 0, end: 4, lemma: 'bank', pos: 'VERB', note: 'kept' },
    { start: 5, end: 13 },
    { start: 0, end: 4, pos: 'ADV' },
    { start: 14, end: 22 },
  ];
  const [verb, unknown, misfit, phrase] = (
    await model.tag({ text: 'bank flurbnik gives up', spans })
  ).spans;
  t.regex(verb.sense, /^bank%2/);
  t.is(verb.note, 'kept');
  t.deepEqual([unknown.sense, misfit.sense, phrase.lemma], [null, null, 'give up']);
});

test('a name whose capital is not its first letter is still a name', async (t) => {
  for (const text of ['al-Qaeda', 'de Gaulle']) {
    const { spans } = await model.tag({
      text,
      spans: [{ start: 0, end: text.length, pos: 'PROPN' }],
    });
    t.regex(spans[0].sense, /^(?:al-qaeda|de_gaulle)%1/);
  }
});

test('details give what a search index expands with', async (t) => {
  const { car } = await tagged('She parked the car.', { details: true });
  t.is(car.supersense, 'noun.artifact');
  t.true(car.synonyms.includes('automobile') && car.hypernyms.includes('motor vehicle'));
  t.regex(car.gloss, /motor vehicle/);
});

test('only keeps the forms of the named lemmas, and refuses an unknown one', async (t) => {
  const text = 'She found two keys. They will found a school.';
  const { spans } = await model.tag(text, { only: ['Find', 'key'] });
  t.deepEqual(
    spans.map(({ lemma }) => lemma),
    ['find', 'key'],
  );
  await t.throwsAsync(model.tag(text, { only: 'flurbnik' }), { code: 'UNKNOWN_WORD' });
});

test('only keeps some of the same spans, and splits no phrase', async (t) => {
  const text =
    'He fed the dog a hot dog. They turned down one loan, turned another down and turned left.';
  const { spans } = await model.tag(text);
  for (const lemma of ['dog', 'turn', 'down', 'hot dog', 'turn down']) {
    const kept = spans.filter((span) => span.lemma === lemma);
    t.deepEqual((await model.tag(text, { only: lemma })).spans, kept, lemma);
  }
  t.is(spans.filter(({ lemma }) => lemma === 'dog').length, 1);
});

test('pos refuses PROPN, which would keep common nouns', async (t) => {
  await t.throwsAsync(model.tag('A dog.', { pos: 'propn' }), { message: /a name has NOUN/ });
});

test("a concordance's rows have the prose around a word, and its offsets in the markup", async (t) => {
  const text = '<p>We sat on the <a href="/r">river</a> <em>bank</em>.</p>';
  const flags = ['--sense', 'bank%1:17:01::', '--format', 'tsv'];
  const { stdout } = await polyseme(['tag', '--text', text, ...flags]);
  const [, start, , word, ...rest] = stdout.split('\n')[1].split('\t');
  t.deepEqual([Number(start), word], [text.indexOf('bank'), 'bank']);
  t.deepEqual(
    rest.slice(-2).map((side) => side.trim()),
    ['We sat on the river', '.'],
  );
});

test('a bootstrapped model stacks over it', async (t) => {
  const stacked = await load([(await quickModel()).output, 'default']);
  const words = await tagged('I wrote the script in Python.', {}, stacked);
  t.is(words.Python.sense, 'language');
  t.regex(words.wrote.sense, /^write%2/);
});

test('the command needs no model', async (t) => {
  const { stdout } = await polyseme(['tag', '--text', 'A crane lifted the beam.']);
  t.is(parseJsonl(stdout)[0].spans[0].sense, 'crane%1:06:00::');
});

const SENTENCES = [
  'A dog barked.',
  'They set the table and left.',
  'Light travels fast.',
  'Prices fell in March.',
];

test('a long text gives each sentence its own answers', async (t) => {
  const sentences = Array(300).fill(SENTENCES).flat();
  const { spans } = await model.tag(sentences.join(' '));
  const alone = await collect(model.tagAll(sentences));
  const answer = ({ sense, confidence }) => [sense, confidence];
  t.deepEqual(
    spans.map(answer),
    alone.flatMap((document) => document.spans.map(answer)),
  );
});

test('a lone sentence, which an idle thread helps with, has the answers of one thread', async (t) => {
  const [alone, helped] = await Promise.all([1, 3].map((threads) => load([], { threads })));
  t.teardown(() => Promise.all([alone.close(), helped.close()]));
  for (let count = 1; count <= 40; count++) {
    const text = Array(count).fill(SENTENCES).flat().slice(0, count).join(' ').replaceAll('.', ',');
    t.deepEqual(await helped.tag(text), await alone.tag(text));
  }
});

test('a lemma that WordNet spells with an underscore has a space', async (t) => {
  t.true(model.senses('comics').some(({ lemma }) => lemma === 'comic strip'));
  t.false(model.senses('comics').some(({ lemma }) => lemma.includes('_')));
});

dataTest('scores on SemEval-2007 as its card says', async (t) => {
  const path = join(process.env.POLYSEME_DATA, 'en/unified/semeval2007.data.xml');
  t.true((await evaluate(model, path)).pooled.f1 > 0.73);
  t.true((await evaluate(model, path, { findSpans: true })).pooled.recall > 0.68);
});
