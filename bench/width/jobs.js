// Each job makes `count` documents with `input`, and gives them to the command or to a `script`.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { range } from '../../dist/base/collections.js';
import { defaultEncoders } from '../../dist/learn/default-encoders.js';
import { INTERFACES } from './interfaces.js';
import { articles, inData, LANGUAGES, labelled, sentences, WRITERS } from './samples.js';

const english = (count) => sentences('en', count);
const joined = async (count) => (await english(count)).map(({ text }) => text).join(' ');

async function twoWordDocuments(count) {
  const documents = await english(Math.min(count, 20_000));
  const twoWords = ({ text }) => ({ text: text.split(' ').slice(1, 3).join(' ') });
  return range(count).map((i) => twoWords(documents[i % documents.length]));
}

const hugeDocument = async () => [{ text: (await joined(150_000)).slice(0, 2 ** 24) }];

function tagging(name, flags = [], settings = {}) {
  const args = (path) => ['tag', path, ...flags];
  return { name: `tag ${name}`, usual: 1000, input: english, args, ...settings };
}

function through(name) {
  const script = join(import.meta.dirname, 'interfaces.js');
  return { name, script, usual: 1000, input: english, args: (path) => [name, path] };
}

const OPTIONS = [
  ...['table', 'tsv', 'conllu', 'keys'].map((format) => `--format ${format}`),
  ...['--top 5', '--details', '--discourse', '--only bank', '--precision bf16', '--precision fp32'],
];

const SHAPES = {
  'one document': { input: async (count) => [{ text: await joined(count) }] },
  'a line with no spaces': {
    input: async (count) => [{ text: (await joined(count)).replace(/\s/g, '') }],
  },
  'two-word documents': { input: twoWordDocuments, usual: 10_000 },
};

const EXTREMES = {
  'a million two-word documents': () => twoWordDocuments(1_000_000),
  'one document of 16 MiB': hugeDocument,
};

// RUSSE's development set and Wikinews are too small for more.
const SETTINGS = {
  en: { labels: 300, corpus: 10_000, words: ['bank', 'crane'], inventory: [] },
  ru: {
    labels: 70,
    corpus: 10_000,
    words: ['акция', 'среда'],
    inventory: ['--inventory', inData('ru/nouns-approx')],
  },
  ja: {
    labels: 300,
    corpus: 6000,
    words: ['会社', '時間'],
    inventory: ['--inventory', inData('ja/wordnet/wn-wikt-jpn.tab.gz')],
  },
};

/** Later jobs use the models that earlier ones leave in `folder`. */
function learning(language, folder) {
  const { labels, corpus, words, inventory } = SETTINGS[language];
  const setting = ['--language', language, ...inventory];
  const model = (kind) => join(folder, `${language}-${kind}`);
  const output = (kind) => ['--output', model(kind), '--force'];
  // A small set would otherwise get more epochs, and a large one all of WordNet's words.
  const oneEpoch = join(folder, 'one-epoch.json');
  writeFileSync(oneEpoch, '{"epochs":1,"words":"seen"}');

  const onLabels = { usual: labels, input: (count) => labelled(language, count) };
  const onCorpus = { usual: corpus, input: (count) => articles(language, count) };
  const onSentences = { usual: 1000, input: (count) => sentences(language, count) };
  const job = (name, on, args) => ({ name: `${name} (${language})`, ...on, args });
  const reading = (name, flags) => job(name, onCorpus, (path) => [...flags, '--corpus', path]);
  const using = (kind) => [
    job(`tag with ${kind}`, onSentences, (path) => ['tag', path, '--model', model(kind)]),
  ];
  // RUSSE's labels have no glosses.
  const architectures = language === 'ru' ? ['bert', 'bilstm'] : ['gloss', 'bert', 'bilstm'];
  return [
    ...architectures.flatMap((arch) => [
      job(`train ${arch}`, onLabels, (path) => [
        ...['train', '--arch', arch, '--data', path, '--language', language],
        ...['--recipe', oneEpoch, ...output(arch)],
      ]),
      ...using(arch),
    ]),
    job('eval', onLabels, (path) => ['eval', path, '--model', model('bert')]),
    reading('bootstrap', [
      'bootstrap',
      '--words',
      words.join(),
      ...setting,
      ...output('bootstrap'),
    ]),
    ...using('bootstrap'),
    reading('review', ['review', '--model', model('bootstrap'), ...output('review.csv')]),
    reading('suggest', ['suggest', ...setting]),
    reading('relatives', ['relatives', words[0], ...setting]),
    reading('pretrain vectors', ['pretrain', 'vectors', ...setting, ...output('vectors.bin')]),
    { name: `senses (${language})`, args: () => ['senses', words[0], ...setting] },
  ];
}

/** The paper's three members, each alone and on a small encoder. */
function member(kind, folder) {
  const recipe = join(folder, `${kind}.json`);
  const settings = { members: [{ kind }], sources: ['relatives'], background: false };
  writeFileSync(recipe, JSON.stringify({ extends: 'fast', ...settings }));
  const args = (path) => [
    ...['bootstrap', '--words', 'crane', '--corpus', path, '--recipe', recipe],
    ...['--encoder', defaultEncoders('en').small, '--output', join(folder, kind), '--force'],
  ];
  return {
    name: `bootstrap with ${kind}`,
    usual: 1000,
    input: (count) => articles('en', count),
    args,
  };
}

export function jobs(folder) {
  const elmo = ['--output', join(folder, 'pretrained'), '--force'];
  return [
    ...Object.keys(WRITERS).map((extension) => tagging(`.${extension}`, [], { extension })),
    ...OPTIONS.map((option) => tagging(option, option.split(' '))),
    tagging('--output .gz', ['--output', join(folder, 'output.jsonl.gz'), '--force']),
    ...Object.entries(SHAPES).map(([name, settings]) => tagging(name, [], settings)),
    ...Object.keys(INTERFACES).map(through),
    {
      name: 'eval --find-spans',
      usual: 1000,
      input: (count) => labelled('en', count),
      args: (path) => ['eval', path, '--find-spans'],
    },
    { name: 'doctor', args: () => ['doctor'] },
    ...LANGUAGES.flatMap((language) => learning(language, folder)),
    ...['elmo', 'bert', 'context-gloss'].map((kind) => member(kind, folder)),
    {
      name: 'pretrain elmo',
      usual: 300,
      input: english,
      args: (path) => ['pretrain', 'elmo', '--corpus', path, ...elmo],
    },
    ...Object.entries(EXTREMES).map(([name, input]) => tagging(name, [], { input, usual: 0 })),
    {
      ...through('tagAll()'),
      name: 'tagAll() on one document of 16 MiB',
      input: hugeDocument,
      usual: 0,
    },
  ];
}
