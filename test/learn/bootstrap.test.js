import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import test from 'ava';
import { parse } from 'csv-parse/sync';
import { tableLine } from '../../dist/base/table.js';
import { bootstrap, evaluate, review } from '../../dist/index.js';
import { topicalDocuments } from '../support/corpus.js';
import {
  CLI,
  collect,
  ENCODER,
  fileWith,
  freshPath,
  jsonl,
  parseJsonl,
  polyseme,
  quickModel,
  TARGETS,
} from '../support/index.js';

const corpus = fileWith('corpus.jsonl', jsonl(topicalDocuments(120)));
const targets = { words: TARGETS.words.slice(0, 2) };
const manifestOf = (folder) => JSON.parse(readFileSync(join(folder, 'manifest.json'), 'utf8'));
const gold = fileWith(
  'gold.jsonl',
  jsonl(
    topicalDocuments(30, 2).map(({ text, topic }) => ({
      text,
      spans: [...text.matchAll(/\b(?:bank|python)\b/gi)].map(({ index, 0: word }) => ({
        start: index,
        end: index + word.length,
        gold: [topic],
      })),
    })),
  ),
);
const accuracy = async (model) => (await evaluate(model, gold)).pooled.recall;
const TINY_ELMO = { maxWords: 5000, cells: 16, projection: 8, filters: [8, 8], wordClasses: 256 };

test.serial('learns from a corpus with no labels, and exports what it labelled', async (t) => {
  const stages = new Set();
  const exported = freshPath('labelled.jsonl');
  const { model, output } = await quickModel({
    targets,
    corpus,
    export: exported,
    recipe: { rounds: 2 },
    onProgress: ({ stage }) => stages.add(stage),
  });
  t.true((await accuracy(model)) >= 0.95);
  t.deepEqual(readdirSync(dirname(output)), ['model', 'model.report.html']);
  t.true(stages.has('Reading') && stages.has('Training word vectors'));

  const examples = parseJsonl(readFileSync(exported, 'utf8'));
  const substituted = examples.filter(
    ({ source, spans }) => source === 'relative' && spans[0].sense === 'river',
  );
  t.true(substituted.length > 10 && examples.some(({ source }) => source === 'corpus'));
  t.true(
    substituted.every(({ text, spans: [{ start, end }] }) => text.slice(start, end) === 'bank'),
  );
  t.false(JSON.stringify(manifestOf(output)).includes(dirname(corpus)));
});

test.serial("the report's shares are those that tagging the corpus gives", async (t) => {
  const documents = topicalDocuments(60).filter(({ topic }, i) => topic !== 'river' || i % 3 === 0);
  const skewed = fileWith('skewed.jsonl', jsonl(documents));
  const { model, output } = await quickModel({
    targets,
    corpus: skewed,
    recipe: { sources: ['definitions'] },
  });
  const tagged = await collect(model.tagAll(documents, { only: 'bank' }));
  const found = tagged.flatMap(({ spans }) => spans.flatMap(({ sense }) => sense ?? []));
  const [, share] = /<h3>river <meter value="([\d.]+)"/.exec(
    readFileSync(`${output}.report.html`, 'utf8'),
  );
  t.is(Number(share), found.filter((sense) => sense === 'river').length / found.length);
});

test.serial('learns from monosemous relatives alone', async (t) => {
  const { model } = await quickModel({
    targets,
    corpus,
    recipe: { sources: ['relatives'], rounds: 0, background: false },
  });
  t.true((await accuracy(model)) >= 0.9);
});

test.serial('fine-tunes the student, the same way for the same seed', async (t) => {
  const recipe = { sources: ['definitions'], occurrencesPerWord: 40, student: { layers: 1 } };
  const [first, second] = [
    await quickModel({ targets, corpus, recipe, threads: 1 }),
    await quickModel({ targets, corpus, recipe, threads: 1 }),
  ];
  const frozen = await quickModel({
    targets,
    corpus,
    recipe: { ...recipe, student: { layers: 0 } },
    threads: 1,
  });
  t.true((await accuracy(first.model)) >= 0.95);
  t.deepEqual(manifestOf(first.output).sha256, manifestOf(second.output).sha256);
  t.notDeepEqual(manifestOf(first.output).sha256, manifestOf(frozen.output).sha256);
});

test.serial("runs the paper's recipe, with an ELMo trained on the corpus", async (t) => {
  const tuning = { encoder: ENCODER, layers: 1, learningRate: 3e-4, epochs: 2 };
  const members = [
    { kind: 'elmo' },
    { kind: 'bert', ...tuning },
    { kind: 'context-gloss', ...tuning },
  ];
  const recipe = {
    extends: 'paper',
    members,
    elmo: TINY_ELMO,
    examplesPerSense: 40,
    occurrencesPerWord: 30,
    eda: 2,
  };
  const { model, output } = await quickModel({ targets, corpus, recipe, threads: 1 });
  t.true((await accuracy(model)) >= 0.8);
  t.regex(readFileSync(`${output}.report.html`, 'utf8'), /context-gloss/);
});

test.serial('a killed run leaves no model, and the same command resumes it', async (t) => {
  const output = freshPath('model');
  const args = [
    'bootstrap',
    '--targets',
    fileWith('t.json', JSON.stringify(targets)),
    '--corpus',
    corpus,
    '--encoder',
    ENCODER,
    '--output',
    output,
  ];
  const child = spawn(process.execPath, [CLI, ...args]);
  const exit = once(child, 'exit');
  while (child.exitCode === null && !existsSync(`${output}.unfinished/examples.saved`))
    await setTimeout(10);
  child.kill('SIGKILL');
  await exit;
  t.false(existsSync(output));

  const { status, stderr } = await polyseme(args);
  t.is(status, 0);
  t.regex(stderr, /Resuming: the stage "examples"/);
  t.deepEqual(readdirSync(dirname(output)), ['model', 'model.report.html']);
});

test.serial('a corrected review table teaches the model', async (t) => {
  const ours = {
    words: [
      {
        lemma: 'bank',
        senses: [
          { id: 'A', gloss: 'the first kind' },
          { id: 'B', gloss: 'the second kind' },
        ],
      },
    ],
  };
  const settings = {
    targets: ours,
    corpus,
    recipe: { background: false, sources: ['definitions'], occurrencesPerWord: 60 },
  };
  const table = freshPath('review.csv');
  t.is(
    await review((await quickModel(settings)).model, { corpus, output: table, perWord: 40 }),
    40,
  );

  const rows = parse(readFileSync(table), { columns: true, bom: true });
  const isMoney = ({ text }) => /loans|savings|mortgages|dividend/.test(text);
  const answers = rows.map((row) => tableLine([row.word, isMoney(row) ? 'b' : 'A', row.text], ','));
  const extra = [
    'bank,A,A steep [[bank]] by the water\n',
    'bank,B,A [[bank]] gave a loan\n',
    'bank,none,Pilots [[bank]] to turn\n',
    'bank,,Left [[bank]]\n',
  ];
  const labelled = fileWith('review.csv', ['Word,Sense,Text\n', ...answers, ...extra].join(''));
  const { model } = await quickModel({ ...settings, labelled });
  const tagged = await collect(
    model.tagAll([
      'The bank lent her money for a mortgage.',
      'Reeds grew on the muddy bank of the river.',
    ]),
  );
  t.deepEqual(
    tagged.map(({ spans }) => spans[0].sense),
    ['B', 'A'],
  );
});

test.serial('calibrates on --dev labels, and does not learn from them', async (t) => {
  const exported = freshPath('labelled.jsonl');
  const { output } = await quickModel({ targets, dev: [gold, gold], export: exported });
  t.not(manifestOf(output).calibration.temperature, 1);
  t.false(readFileSync(exported, 'utf8').includes('"labelled"'));
});

test.serial('learns aliases, case-sensitive names and a language with no analyser', async (t) => {
  const senseList = [
    { id: 'chat', gloss: 'messaging software for teams' },
    { id: 'loose', examples: ['The rope went Slack.'] },
  ];
  const { model } = await quickModel({
    targets: {
      language: 'nl',
      words: [{ lemma: 'Slack', forms: ['SLK'], caseSensitive: true, senses: senseList }],
    },
  });
  const { text, spans } = await model.tag('slack Slack SLK');
  t.deepEqual(
    spans.map(({ start, end }) => text.slice(start, end)),
    ['Slack', 'SLK'],
  );
});

for (const [name, options, expectation] of [
  [
    'an unknown word',
    { targets: undefined, words: 'flurbnik' },
    { code: 'UNKNOWN_WORD', message: /"flurbnik" is not in WordNet 3\.0/ },
  ],
  [
    "another WordNet's id",
    { targets: { words: [{ lemma: 'bank', senses: [{ id: 'x', synsets: ['08437235-n'] }] }] } },
    { code: 'UNKNOWN_SYNSET', message: /bank, sense x: synset 08437235-n is not in WordNet 3\.0/ },
  ],
  [
    'a missing corpus',
    { corpus: 'nowhere.txt' },
    { code: 'FILE_NOT_FOUND', message: /nowhere\.txt/ },
  ],
  [
    'an empty corpus',
    { corpus: fileWith('empty.txt', ' \n') },
    { code: 'EMPTY_CORPUS', message: /empty\.txt/ },
  ],
  [
    'a broken line',
    { corpus: fileWith('broken.jsonl', '{"text":"a"}\n{') },
    { code: 'BAD_INPUT', message: /broken\.jsonl:2/ },
  ],
  ['a missing encoder', { encoder: './nowhere' }, { code: 'FILE_NOT_FOUND', message: /nowhere/ }],
  [
    'a misspelt setting',
    { recipe: { round: 1 } },
    { code: 'INVALID_ARGUMENT', message: /"round"/ },
  ],
  ['an elmo member with no weights', { recipe: 'paper' }, { message: /elmo member needs weights/ }],
  [
    'a wrong label',
    { labelled: fileWith('l.csv', 'word,sense,text\nbank,sand,a [[bank]]') },
    { message: /l\.csv:2: "sand" is not a sense of bank/ },
  ],
  ['cancelling', { corpus, signal: AbortSignal.abort() }, { any: true, name: 'AbortError' }],
]) {
  test.serial(`${name} is a clear error that leaves nothing behind`, async (t) => {
    const output = freshPath('model');
    await t.throwsAsync(bootstrap({ targets, encoder: ENCODER, output, ...options }), expectation);
    t.deepEqual(readdirSync(dirname(output)), []);
  });
}

test.serial('replaces a model only with force, and never any other folder', async (t) => {
  const { output } = await quickModel({ targets });
  await t.throwsAsync(quickModel({ output }), { code: 'OUTPUT_EXISTS', message: /--force/ });
  await quickModel({ output, force: true });
  t.is(manifestOf(output).words.length, TARGETS.words.length);

  const precious = freshPath('web-app');
  mkdirSync(precious);
  writeFileSync(join(precious, 'manifest.json'), '{}');
  writeFileSync(join(precious, 'index.html'), 'mine');
  await t.throwsAsync(quickModel({ output: precious, force: true }), { code: 'OUTPUT_EXISTS' });
  t.true(existsSync(join(precious, 'index.html')));
});

test('refuses an export that would be lost, or would replace an input', async (t) => {
  const output = freshPath('model');
  await t.throwsAsync(quickModel({ output, export: join(output, 'all.jsonl') }), {
    message: /outside the model's folder/,
  });
  await t.throwsAsync(quickModel({ labelled: gold, export: gold, force: true }), {
    message: /is also an input/,
  });
});

test('a tiny corpus lends no unrelated word to a sense', async (t) => {
  const exported = freshPath('all.jsonl');
  await quickModel({
    targets,
    corpus: fileWith('a.txt', 'Toast with marmalade, please. '.repeat(9)),
    export: exported,
  });
  t.false(readFileSync(exported, 'utf8').includes('"topical"'));
});

test("a user's own gloss borrows from the inventory, and never competes with its twin there", async (t) => {
  const ours = [
    { id: 'bird', gloss: 'a tall wading bird' },
    { id: 'machine', gloss: 'a machine that lifts heavy objects' },
  ];
  const { model } = await quickModel({ targets: { words: [{ lemma: 'crane', senses: ours }] } });
  t.like((await model.tag('A crane waded through the marsh.')).spans, [
    { sense: 'bird', synset: undefined },
  ]);
});
