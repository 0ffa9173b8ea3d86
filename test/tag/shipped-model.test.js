import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Writable } from 'node:stream';
import { setTimeout } from 'node:timers/promises';
import test from 'ava';
import { shippedModelPath } from '../../dist/base/paths.js';
import { evaluate, load, tagFiles } from '../../dist/index.js';
import { spansAsJson } from '../../dist/tag/overflow.js';
import {
  collect,
  dataTest,
  fileWith,
  jsonl,
  LIBRARY,
  node,
  parseJsonl,
  polyseme,
  quickModel,
} from '../support/index.js';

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

test('worker threads write the same bytes', async (t) => {
  const padding = ' '.repeat(4000);
  const path = fileWith(
    'in.jsonl',
    jsonl(
      Array(20)
        .fill(SENTENCES)
        .flat()
        .map((text, id) => ({ id, text: text + padding })),
    ),
  );
  const outputOf = async (by) => {
    const pieces = [];
    const output = new Writable({ write: (piece, _, done) => done(void pieces.push(piece)) });
    await tagFiles(by, path, { output, top: 2 });
    return Buffer.concat(pieces).toString();
  };
  const threaded = await withWorkers();
  const expected = await outputOf(model);
  t.is(await outputOf(threaded), expected);
  await threaded.close();
  t.is((await model.tag('A dog.')).spans.length, 1);
});

test('calls that overflow to worker threads get the same answers, each with its own options', async (t) => {
  const threaded = await withWorkers();
  const choices = [
    {},
    { top: 2, details: true },
    { only: 'bank' },
    { minConfidence: 0.9, discourse: true },
  ];
  const texts = Array(20).fill(SENTENCES).flat();
  const tagEach = (by) =>
    Promise.all(texts.map((text, id) => by.tag({ id, text }, choices[id % choices.length])));
  const asJson = (value) => JSON.parse(JSON.stringify(value));
  const expected = asJson(await tagEach(model));
  t.deepEqual(await collect(threaded.tagAll(texts)), await collect(model.tagAll(texts)));

  const cancel = new AbortController();
  const [underWay, cancelled] = [
    tagEach(threaded),
    threaded.tag('A dog.', { signal: cancel.signal }),
  ];
  cancel.abort();
  const closed = threaded.close();
  t.is(await cancelled.catch(({ name }) => name), 'AbortError');
  t.deepEqual(asJson(await underWay), expected);
  await closed;
});

test('cancelled calls are not sent to worker threads', async (t) => {
  const threaded = await withWorkers();
  const cancel = new AbortController();
  const { offer } = threaded.workers;
  let sent = 0;
  threaded.workers.offer = (module, task, calls) => {
    sent += calls.length;
    cancel.abort();
    return offer.call(threaded.workers, module, task, calls);
  };
  const text = `A bank.${' '.repeat(20_000)}`;
  const calls = Array.from({ length: 50 }, () => threaded.tag(text, { signal: cancel.signal }));
  const outcomes = await Promise.allSettled(calls);
  t.is(outcomes.at(-1).reason.name, 'AbortError');
  t.is(sent, 1);
  await threaded.close();
});

test('tags where Node forbids worker threads', async (t) => {
  const script = `const model = await (await import(${JSON.stringify(LIBRARY)})).load('default', { threads: 7 });
    let spans = 0;
    for await (const document of model.tagAll(Array(100).fill('A bank.'.padEnd(9000))))
      spans += document.spans.length;
    console.log(spans);`;
  const permission = process.allowedNodeEnvironmentFlags.has('--permission')
    ? '--permission'
    : '--experimental-permission';
  const flags = [permission, '--allow-fs-read=*', '--allow-addons', '--input-type=module'];
  t.like(await node([...flags, '-e', script]), { status: 0, stdout: '100\n' });
});

async function withWorkers() {
  const threaded = await load(undefined, { threads: 7 });
  const module = import.meta.resolve('../../dist/tag/overflow.js');
  while (!(await threaded.workers.offer(module, spansAsJson, []))) await setTimeout(10);
  return threaded;
}

test('a lemma that WordNet spells with an underscore has a space', async (t) => {
  t.true(model.senses('comics').some(({ lemma }) => lemma === 'comic strip'));
  t.false(model.senses('comics').some(({ lemma }) => lemma.includes('_')));
});

dataTest('scores on SemEval-2007 as its card says', async (t) => {
  const path = join(process.env.POLYSEME_DATA, 'en/unified/semeval2007.data.xml');
  t.true((await evaluate(model, path)).pooled.f1 > 0.73);
  t.true((await evaluate(model, path, { findSpans: true })).pooled.recall > 0.68);
});
