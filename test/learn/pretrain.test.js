import { readFileSync } from 'node:fs';
import test from 'ava';
import { pretrain } from '../../dist/index.js';
import { topicalDocuments } from '../support/corpus.js';
import { fileWith, folderWith, freshPath, jsonl, quickModel } from '../support/index.js';

const corpus = fileWith('corpus.jsonl', jsonl(topicalDocuments(120)));
const TINY_ELMO = { maxWords: 5000, cells: 16, projection: 8, filters: [8, 8], wordClasses: 256 };

test('pretrains word vectors in which words of one topic are close', async (t) => {
  const output = freshPath('vectors.txt');
  const large = fileWith('corpus.jsonl', jsonl(topicalDocuments(4000)));
  await pretrain({
    kind: 'vectors',
    corpus: large,
    output,
    threads: 1,
    recipe: { word2vec: { dimensions: 20, epochs: 10 } },
  });
  const [header, ...lines] = readFileSync(output, 'utf8').trim().split('\n');
  t.is(header, `${lines.length} 20`);
  const vectors = new Map(
    lines.map((line) => line.split(' ')).map(([word, ...values]) => [word, values.map(Number)]),
  );
  const dot = (a, b) =>
    vectors.get(a).reduce((total, value, i) => total + value * vectors.get(b)[i], 0);
  const cosine = (a, b) => dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b));
  t.true(cosine('riverbank', 'hillside') > cosine('riverbank', 'fortran') + 0.2);
});

test('pretrains an ELMo that a recipe can name', async (t) => {
  const encoder = freshPath('elmo');
  await pretrain({ kind: 'elmo', corpus, output: encoder, recipe: { elmo: TINY_ELMO } });
  const { output } = await quickModel({
    recipe: { members: [{ kind: 'elmo', encoder }] },
  });
  t.is(
    JSON.parse(readFileSync(`${output}/manifest.json`)).training.recipe.members[0].encoder,
    'elmo',
  );
});

test('force replaces an ELMo, but no other folder of the same names', async (t) => {
  const options = { kind: 'elmo', corpus, recipe: { elmo: TINY_ELMO }, force: true };
  const output = freshPath('elmo');
  await pretrain({ ...options, output });
  await t.notThrowsAsync(pretrain({ ...options, output }));
  const foreign = folderWith({ 'options.json': '{}', 'model.safetensors': 'theirs' });
  await t.throwsAsync(pretrain({ ...options, output: foreign }), { code: 'OUTPUT_EXISTS' });
});
