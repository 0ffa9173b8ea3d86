import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { load, train } from '../../dist/index.js';
import { ENCODER, fileWith, freshPath, jsonl, polyseme } from '../support/index.js';

const RIVER = 'bank%1:17:01::';
const MONEY = 'bank%1:14:00::';
const SENTENCES = {
  river: [
    'We fished from the muddy bank.',
    'Reeds grow along the bank of the stream.',
    'The canoe drifted to the far bank.',
    'Floods wore the bank away.',
  ],
  money: [
    'The bank raised its interest rate.',
    'She asked the bank for a loan.',
    'My bank charges a monthly fee.',
    'The bank froze his savings.',
  ],
};

const labelled = (text, word, gold) => {
  const start = text.indexOf(word);
  return { text, spans: [{ start, end: start + word.length, gold: [gold] }] };
};
const dataWith = (ids) =>
  fileWith(
    'train.jsonl',
    jsonl(
      Object.entries(SENTENCES).flatMap(([sense, texts]) =>
        texts.map((text) => labelled(text, 'bank', ids[sense])),
      ),
    ),
  );
const OWN_IDS = dataWith({ river: 'river', money: 'money' });
const WORDNET_KEYS = dataWith({ river: RIVER, money: MONEY });
const RAW = fileWith(
  'raw.txt',
  'Willows line the river bank.\n\nThe bank lends money to farmers.\n\nNothing here.',
);
const QUICK = { epochs: 8, layers: 1, batchSequences: 4 };

async function trained(options) {
  const output = options.output ?? freshPath('model');
  const model = await train({
    encoder: ENCODER,
    threads: 1,
    output,
    ...options,
    recipe: { ...QUICK, ...options.recipe },
  });
  return { output, model };
}
const noticesInto =
  (messages) =>
  ({ message }) =>
    message && messages.push(message);
const senseIn = async (model, text) => (await model.tag(text)).spans[0].sense;
const manifestOf = (folder) => JSON.parse(readFileSync(join(folder, 'manifest.json'), 'utf8'));

test('without an inventory, a word has the senses seen in training', async (t) => {
  const { model, output } = await trained({ data: OWN_IDS });
  t.is(manifestOf(output).training.arch, 'bert');
  t.deepEqual(
    model.senses('bank').map(({ id }) => id),
    ['river', 'money'],
  );
  t.is(await senseIn(model, 'Ducks nest on the banks of the river.'), 'river');
  t.is(await senseIn(model, 'Banks lend money.'), 'money');
});

for (const learnDefinitions of [false, true]) {
  test(`gloss chooses a sense that had no example (learnDefinitions: ${learnDefinitions})`, async (t) => {
    const recipe = { learnDefinitions, dictionary: false, epochs: 2 };
    const { model, output } = await trained({ data: WORDNET_KEYS, recipe });
    t.is(manifestOf(output).training.arch, 'gloss');
    t.is(await senseIn(model, 'They sat on the sloping bank beside the water.'), RIVER);
    const { spans } = await model.tag('The pilot banked the aircraft to turn.', { details: true });
    t.regex(spans[0].gloss, /tip laterally/);
  });
}

test('gloss leaves the encoder frozen by default, and can still learn from raw text', async (t) => {
  const stages = new Set();
  const { model, output } = await trained({
    data: WORDNET_KEYS,
    unlabelled: RAW,
    recipe: { layers: undefined, selfLearning: { threshold: 0 } },
    onProgress: ({ stage }) => stages.add(stage),
  });
  t.true(manifestOf(output).architecture.encoder.appendSentence);
  t.true(stages.has('Self-learning'));
  t.is(await senseIn(model, 'They sat on the muddy bank of the river.'), RIVER);
  t.is(await senseIn(model, 'The bank refused me a loan.'), MONEY);
});

test('a use labelled "none" teaches when to give no sense', async (t) => {
  const names = [
    'Tyra Banks hosted the show.',
    'Iain Banks wrote novels.',
    'I met Mr Banks today.',
  ];
  const none = fileWith(
    'none.jsonl',
    jsonl(
      names.map((text) => ({
        text,
        spans: [{ ...labelled(text, 'Banks', 'none').spans[0], lemma: 'bank' }],
      })),
    ),
  );
  const { model } = await trained({ data: [OWN_IDS, none] });
  t.is(await senseIn(model, 'Gordon Banks wrote a book.'), null);
});

const resumes = test.macro(async (t, layers) => {
  const options = { data: OWN_IDS, dev: OWN_IDS, recipe: { epochs: 4, patience: 9, layers } };
  const whole = await trained(options);

  const output = freshPath('model');
  const controller = new AbortController();
  const onProgress = ({ message }) =>
    /epoch 2/.test(message) && controller.abort(new Error('stop'));
  await t.throwsAsync(trained({ ...options, output, onProgress, signal: controller.signal }), {
    message: 'stop',
  });
  const messages = [];
  await trained({ ...options, output, onProgress: noticesInto(messages) });
  t.regex(messages[0], /Resuming/);
  t.regex(messages[1], /epoch 3/);
  t.is(manifestOf(output).sha256.weights, manifestOf(whole.output).sha256.weights);
  t.deepEqual(readdirSync(join(output, '..')), ['model']);
});

test('a cancelled run carries on from its checkpoint, to the same weights', resumes, 1);
test('so does one with a frozen encoder', resumes, 0);

test('stops early when the dev labels get no better', async (t) => {
  const messages = [];
  const dev = dataWith({ river: 'money', money: 'river' });
  await trained({
    data: OWN_IDS,
    dev,
    recipe: { epochs: 30, patience: 2 },
    onProgress: noticesInto(messages),
  });
  t.true(messages.length > 2 && messages.length < 10, messages.join('\n'));
});

test('a tie on the dev labels is no gain', async (t) => {
  const messages = [];
  const recipe = { epochs: 30, patience: 2, learningRate: 1e-12, headLearningRate: 1e-12 };
  await trained({
    data: WORDNET_KEYS,
    dev: WORDNET_KEYS,
    recipe,
    onProgress: noticesInto(messages),
  });
  t.is(messages.length, 3, messages.join('\n'));
});

for (const regime of ['joint', 'labelled-first', 'unlabelled-first']) {
  test(`self-learning runs in the regime ${regime}`, async (t) => {
    const stages = new Set();
    const recipe = { selfLearning: { regime, threshold: 0.5, weighted: true } };
    const { model } = await trained({
      data: OWN_IDS,
      unlabelled: RAW,
      recipe,
      onProgress: ({ stage }) => stages.add(stage),
    });
    t.true(stages.has('Self-learning'));
    t.is(stages.has('Fine-tuning'), regime === 'unlabelled-first');
    t.is(await senseIn(model, 'Banks lend money.'), 'money');
  });
}

test('a threshold that nothing passes leaves the labelled data alone, and says so', async (t) => {
  const messages = [];
  await trained({
    data: OWN_IDS,
    unlabelled: RAW,
    recipe: { epochs: 1, selfLearning: { threshold: 1 } },
    onWarning: (message) => messages.push(message),
  });
  t.regex(messages.join(), /clear enough/);
});

test('a teacher of other words is refused', async (t) => {
  const { output } = await trained({ data: WORDNET_KEYS, recipe: { epochs: 1 } });
  await t.throwsAsync(
    trained({ data: OWN_IDS, unlabelled: RAW, recipe: { selfLearning: { teachers: output } } }),
    { message: /other words or senses/ },
  );
});

const BILSTM = { arch: 'bilstm', data: OWN_IDS };
const SMALL = { cells: 16, rank: 8, epochs: 40, dropout: 0, learningRate: 0.01 };
// Two topics, and a dimension that tells "bank" from the words around it.
const TOPICS = {
  '1 0 0': 'fished muddy reeds stream canoe drifted floods wore ducks swim',
  '0 1 0': 'raised interest rate loan charges fee froze savings cash lends',
  '0 0 1': 'bank',
  '-1 -1 -1': 'the a',
};
const VECTORS = fileWith(
  'vectors.txt',
  Object.entries(TOPICS)
    .flatMap(([numbers, words]) => words.split(' ').map((word) => `${word} ${numbers}\n`))
    .join(''),
);

test('a BiLSTM knows words from a file of vectors that its labels never showed', async (t) => {
  const { output } = await trained({ ...BILSTM, vectors: VECTORS, recipe: SMALL });
  const model = await load(output);
  t.is(await senseIn(model, 'Ducks swim to the bank.'), 'river');
  t.is(await senseIn(model, 'The bank lends cash.'), 'money');
  const { spans } = await model.tag(`${'far, '.repeat(3000)}ducks swim to the bank`);
  t.is(spans.length, 1);
});

test('a BiLSTM learns its own vectors, and from a transformer as its teacher', async (t) => {
  const teacher = await trained({ data: OWN_IDS });
  const { model } = await trained({
    ...BILSTM,
    unlabelled: RAW,
    recipe: {
      ...SMALL,
      word2vec: { dimensions: 16, minCount: 1 },
      selfLearning: { teachers: teacher.output, threshold: 0.5 },
    },
  });
  t.is(await senseIn(model, 'Willows line the river bank.'), 'river');
  t.is(await senseIn(model, 'The bank lends money to farmers.'), 'money');
});

test('a BiLSTM takes its senses from glosses where there are some', async (t) => {
  const { model } = await trained({
    ...BILSTM,
    data: WORDNET_KEYS,
    vectors: VECTORS,
    recipe: SMALL,
  });
  t.is(await senseIn(model, SENTENCES.river[0]), RIVER);
  t.is(await senseIn(model, SENTENCES.money[0]), MONEY);
});

test('vectors of another language, or for another architecture, are refused', async (t) => {
  const vectors = fileWith('ru.vec', '1 2\nзамок 1 2\n');
  await t.throwsAsync(trained({ ...BILSTM, vectors }), { message: /has vectors for 0%/ });
  await t.throwsAsync(trained({ data: OWN_IDS, vectors }), { message: /--arch bilstm/ });
  await t.throwsAsync(trained({ ...BILSTM, vectors: 'absent.vec' }), { code: 'FILE_NOT_FOUND' });
});

test('data with no labels is refused', async (t) => {
  await t.throwsAsync(trained({ data: RAW }), { code: 'BAD_INPUT', message: /no label/ });
});

test('the command trains a model that loads', async (t) => {
  const [output, recipe] = [freshPath('model'), fileWith('recipe.json', JSON.stringify(QUICK))];
  const { status, stderr } = await polyseme([
    'train',
    '--data',
    OWN_IDS,
    '--recipe',
    recipe,
    '--output',
    output,
    '--threads',
    '1',
  ]);
  t.is(status, 0, stderr);
  t.is(await senseIn(await load(output), 'Banks lend money.'), 'money');
});
