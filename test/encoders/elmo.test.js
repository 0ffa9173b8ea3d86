import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import test from 'ava';
import { zipSync } from 'fflate';
import * as hdf5 from 'h5wasm/node';
import { Random } from '../../dist/base/random.js';
import { batchOf } from '../../dist/encoders/batching.js';
import { loadElmo as load } from '../../dist/encoders/elmo/elmo.js';
import { CLOSING, OPENING, spell, WordBytes } from '../../dist/encoders/elmo/family.js';
import { parseElmoOptions, tensorShapes } from '../../dist/encoders/elmo/options.js';
import { BatchBuilder } from '../../dist/engine/batch.js';
import { Network } from '../../dist/engine/network.js';
import { placeInference } from '../../dist/engine/placement.js';
import { pretrain as pretrainOn } from '../../dist/index.js';
import { elmoSettings, untrainedLanguageModel } from '../../dist/learn/pretrain/elmo.js';
import { plainSegmenter } from '../../dist/text/plain.js';
import { dataTest, fileWith, jsonl } from '../support/index.js';

const reference = process.env.POLYSEME_DATA && join(process.env.POLYSEME_DATA, 'elmo');

const CPU = { device: 'cpu', threads: 1 };
const segmenter = plainSegmenter();
const loadElmo = (path, watch) => load(path, segmenter, watch);
const widthOf = ({ config }) => 2 * config.projection;
const OPTIONS = JSON.stringify({
  char_cnn: {
    embedding: { dim: 4 },
    filters: [
      [1, 8],
      [3, 8],
    ],
    activation: 'relu',
    n_highway: 1,
  },
  lstm: { n_layers: 2, dim: 12, projection_dim: 6, cell_clip: 3, use_skip_connections: true },
});
const TINY = { filters: [8, 16, 16], cells: 32, projection: 16, wordClasses: 512 };

let root;
let weights;

test.before(async () => {
  await hdf5.ready;
  root = await mkdtemp(join(tmpdir(), 'polyseme-elmo-'));
  const random = new Random(1);
  const file = new hdf5.File(join(root, 'random.hdf5'), 'w');
  for (const [name, shape] of tensorShapes(parseElmoOptions(OPTIONS, 'options'))) {
    const groups = name.split('/').slice(0, -1);
    groups.reduce((parent, group) => parent.get(group) ?? parent.create_group(group), file);
    const length = shape.reduce((a, b) => a * b);
    const data = Float32Array.from({ length }, () => random.next() - 0.5);
    file.create_dataset({ name, shape, data });
  }
  file.close();
  weights = await readFile(join(root, 'random.hdf5'));
});

test.after.always(() => rm(root, { recursive: true }));

async function folderWith(files = {}) {
  const folder = await mkdtemp(join(root, 'model-'));
  for (const [name, data] of Object.entries(files)) await writeFile(join(folder, name), data);
  return folder;
}

async function loadRandom() {
  return loadElmo(await folderWith({ 'options.json': OPTIONS, 'model.hdf5': weights }));
}

async function run({ config, tensors }, batch) {
  const network = await Network.open({ encoder: config, tensors }, placeInference(CPU));
  return network.run(batch).finally(() => network.close());
}

async function embed(elmo, usages, splitter = segmenter) {
  return run(elmo, await batchOf({ ...elmo, tokenizer: new WordBytes(splitter) }, usages));
}

/** A sentence's ids between its marks, and where each word starts, and then the closing mark. */
function spelledOut(text) {
  const ids = [...OPENING];
  const offsets = [ids.length];
  for (const word of text.trim().split(/\s+/)) offsets.push(ids.push(...spell(word)));
  return { ids: [...ids, ...CLOSING], offsets };
}

function usage(text, word) {
  const start = text.indexOf(word);
  return { text, start, end: start + word.length };
}

function assertClose(t, actual, expected, tolerance) {
  t.is(actual.length, expected.length);
  const worst = actual.reduce((most, value, i) => Math.max(most, Math.abs(value - expected[i])), 0);
  t.true(worst <= tolerance, `off by ${worst}`);
}

function wordsOf(text) {
  return [...text.matchAll(/\S+/g)].map(({ 0: word, index }) => ({
    text,
    start: index,
    end: index + word.length,
  }));
}

function readReference(name, dataset) {
  const file = new hdf5.File(join(reference, name), 'r');
  const value = file.get(dataset).to_array();
  file.close();
  return value;
}

async function referenceRows() {
  return JSON.parse(await readFile(join(reference, 'sentences.json'), 'utf8'));
}

dataTest("equals the reference on each row's first sentence", async (t) => {
  const usages = (await referenceRows()).flatMap(([sentence]) => wordsOf(sentence));
  const expected = [0, 1, 2].flatMap((row) => {
    const [forward, backward] = readReference(`lm_embeddings_${row}.hdf5`, '0');
    return forward.flatMap((vector, word) => [...vector, ...backward[word]]);
  });
  assertClose(
    t,
    await embed(await loadElmo(reference), usages, { tokens: wordsOf }),
    expected,
    1e-4,
  );
});

// The reference carries state from sentence to sentence, as one sequence does that holds them all,
// marks included, in the order in which a direction meets them.
dataTest('equals the reference on later sentences, read as one sequence', async (t) => {
  const elmo = await loadElmo(reference);
  for (const [row, sentences] of (await referenceRows()).entries()) {
    for (const direction of [0, 1]) {
      const numbered =
        direction === 0 ? [...sentences.entries()] : [...sentences.entries()].reverse();
      const spelled = numbered.map(([, text]) => spelledOut(text));
      const builder = new BatchBuilder();
      builder.addSequence(spelled.flatMap(({ ids }) => ids));
      let base = 0;
      for (const { ids, offsets } of spelled) {
        for (const start of offsets.slice(0, -1))
          builder.addTarget(base + start, base + start + 1, {});
        base += ids.length;
      }
      const vectors = await run(elmo, builder.build());
      const half = vectors.filter((_, i) => Math.floor(i / 16) % 2 === direction);
      const expected = numbered.flatMap(([number]) =>
        readReference(`lm_embeddings_${row}.hdf5`, String(number))[direction].flat(),
      );
      assertClose(t, half, expected, 1e-4);
    }
  }
});

dataTest("equals the reference's character encoder", async (t) => {
  const { config, tensors } = await loadElmo(reference);
  const words = (await readFile(join(reference, 'vocab_test.txt'), 'utf8')).trim().split('\n');
  const builder = new BatchBuilder();
  for (const word of words) {
    const { ids, offsets } = spelledOut(word);
    const start = word === '<S>' ? 0 : word === '</S>' ? offsets[1] : offsets[0];
    builder.addSequence(ids);
    builder.addTarget(start, start + 1, {});
  }
  const expected = readReference('elmo_token_embeddings.hdf5', 'embedding');
  const vectors = await run({ config: { ...config, layers: 0 }, tensors }, builder.build());
  assertClose(
    t,
    vectors,
    expected.flatMap((vector) => [...vector, ...vector]),
    1e-4,
  );
});

test('reads a zip as it reads a folder', async (t) => {
  const zip = zipSync({
    '__MACOSX/196/._model.hdf5': Buffer.from('attributes'),
    '196/meta.json': Buffer.from('{}'),
    '196/model.hdf5': weights,
    '196/options.json': Buffer.from(OPTIONS),
  });
  const fromZip = await loadElmo(join(await folderWith({ '196.zip': zip }), '196.zip'));
  const files = { 'elmo_options.json': OPTIONS, 'elmo_weights.hdf5': weights };
  t.deepEqual(fromZip, await loadElmo(await folderWith(files)));
  t.is(widthOf(fromZip), 12);
});

test('names the file and the fault of a damaged model', async (t) => {
  const whole = { 'options.json': Buffer.from(OPTIONS), 'model.hdf5': weights };
  const cases = [
    [{ 'model.hdf5': weights }, /holds no options\.json/],
    [{ 'options.json': OPTIONS }, /holds no \.hdf5 file/],
    [{ ...whole, 'options.json': '{' }, /options\.json: not valid JSON/],
    [{ ...whole, 'options.json': '{}' }, /options\.json: char_cnn/],
    [{ ...whole, 'options.json': OPTIONS.replace('12', '13') }, /no tensor .*W_0 of shape/],
    [{ ...whole, 'options.json': OPTIONS.replace('way":1', 'way":2') }, /no tensor CNN_high_1/],
    [{ ...whole, 'model.hdf5': weights.subarray(0, 9000) }, /model\.hdf5: not a whole HDF5/],
    [{ ...whole, 'model.hdf5': 'version https://git-lfs.github.com/spec/v1' }, /Git LFS/],
    [{ ...whole, 'model.safetensors': 'garbage' }, /model\.safetensors: not a whole safetensors/],
    [{ 'a.zip': zipSync(whole).subarray(0, 5000) }, /a\.zip: not a whole zip/, 'a.zip'],
    [{ 'a.zip': zipSync({ ...whole, 'model.hdf5': Buffer.alloc(2 ** 22) }) }, /far more/, 'a.zip'],
    [whole, /not a folder or a zip/, 'model.hdf5'],
  ];
  for (const [files, message, name = ''] of cases) {
    const path = join(await folderWith(files), name);
    await t.throwsAsync(loadElmo(path), { name: 'PolysemeError', code: 'BAD_MODEL', message });
  }
  await t.throwsAsync(loadElmo(join(root, 'absent')), { code: 'FILE_NOT_FOUND' });
});

test('stops loading when it is cancelled', async (t) => {
  const folder = await folderWith({ 'options.json': OPTIONS, 'model.hdf5': weights });
  const controller = new AbortController();
  const loading = loadElmo(folder, { signal: controller.signal });
  controller.abort();
  t.is(await loading.catch((error) => error), controller.signal.reason);
});

test('gives a usage the same vector in any batch', async (t) => {
  const elmo = await loadRandom();
  const long = `${'one more word '.repeat(500)}bank ${'and so on '.repeat(500)}`;
  const usages = [
    usage('She sat on the river bank.', 'river bank'),
    usage('She sat on the river bank.', 'She'),
    usage('bank', 'bank'),
    usage(`Ключ ${'я'.repeat(200)} 🔑 lies on the bank`, 'Ключ'),
    usage('two  spaces', '  '),
    usage('', ''),
    usage(long, 'bank'),
    usage(long, long),
  ];
  const alone = await Promise.all(usages.map((one) => embed(elmo, [one])));
  assertClose(
    t,
    await embed(elmo, usages),
    alone.flatMap((vector) => [...vector]),
    1e-5,
  );
});

test("averages a phrase's words", async (t) => {
  const usages = ['river bank', 'river', 'bank'].map((word) => usage('On the river bank', word));
  const vectors = await embed(await loadRandom(), usages);
  const mean = vectors.slice(12, 24).map((value, i) => (value + vectors[24 + i]) / 2);
  assertClose(t, vectors.slice(0, 12), mean, 1e-6);
});

test('reads any character ids, and refuses other ids and impossible sizes', async (t) => {
  const elmo = await loadRandom();
  const batchOfIds = (ids) => {
    const builder = new BatchBuilder();
    builder.addSequence(ids);
    builder.addTarget(0, ids.length, {});
    return builder.build();
  };
  for (const ids of [[259], [259, 259, 260], Array(500).fill(97)]) {
    t.is((await run(elmo, batchOfIds(ids))).length, widthOf(elmo));
  }
  await t.throwsAsync(run(elmo, batchOfIds([261])), { code: 'INVALID_ARGUMENT' });
  const changes = [
    { maxCharacters: 1 },
    { filterCounts: [8] },
    { cells: 0 },
    { hidesTargets: true },
  ];
  for (const change of changes) {
    const changed = { ...elmo, config: { ...elmo.config, ...change } };
    await t.throwsAsync(run(changed, batchOfIds([97])), { name: 'PolysemeError' });
  }
});

test('hides a word from the states that predict it', async (t) => {
  const { encoder, tensors } = await untrainedLanguageModel(
    elmoSettings.parse(TINY),
    new Random(1),
  );
  const vectorOf = (text, word) => embed({ config: encoder, tensors }, [usage(text, word)]);
  const cat = await vectorOf('the cat sat down', 'cat');
  assertClose(t, await vectorOf('the dog sat down', 'dog'), cat, 1e-5);
  const moved = await vectorOf('the cat ran down', 'cat');
  assertClose(t, moved.slice(0, 16), cat.slice(0, 16), 1e-5);
  t.true(moved.slice(16).some((value, i) => Math.abs(value - cat[16 + i]) > 1e-3));
});

// Two topics, whose words are spelled no more like their own than like the other's.
const TOPICS = [
  ['river', 'water', 'fish', 'boat', 'mud', 'reed'],
  ['money', 'loan', 'cash', 'debt', 'fund', 'rate'],
];

function sentenceOn(topic, random) {
  const [a, b, c, d] = random.shuffled(TOPICS[topic]);
  return `The ${a} and ${b} of the bank are not ${c} or ${d}.`;
}

async function pretrain(sentences, settings, watch = {}) {
  const output = await folderWith();
  const corpus = fileWith('corpus.jsonl', jsonl(sentences.map((text) => ({ text }))));
  const recipe = { elmo: { ...TINY, ...settings } };
  await pretrainOn({ kind: 'elmo', language: 'xx', corpus, output, recipe, ...CPU, ...watch });
  return output;
}

function corpus(count, seed) {
  const random = new Random(seed);
  return Array.from({ length: count }, (_, i) => sentenceOn(i % 2, random));
}

/** Of the spread of the vectors of "bank" in new sentences, the share that its topic explains. */
async function topicShare(elmo) {
  const vectors = await embed(
    elmo,
    corpus(100, 2).map((text) => usage(text, 'bank')),
  );
  let [between, total] = [0, 0];
  for (let column = 0; column < widthOf(elmo); column++) {
    const values = vectors.filter((_, i) => i % widthOf(elmo) === column);
    const mean = values.reduce((sum, value) => sum + value) / values.length;
    const signed = values.reduce((sum, value, row) => sum + (row % 2 ? value : -value), 0);
    between += signed ** 2 / values.length;
    total += values.reduce((sum, value) => sum + (value - mean) ** 2, 0);
  }
  return between / total;
}

test('pretraining learns to tell two uses of a word apart, and its folder reloads', async (t) => {
  const sentences = corpus(4000, 1);
  const untrained = await loadElmo(
    await pretrain(sentences, { maxWords: 500, learningRate: 1e-9 }),
  );
  const trained = await loadElmo(await pretrain(sentences, { epochs: 2, learningRate: 0.01 }));
  const [before, after] = [await topicShare(untrained), await topicShare(trained)];
  t.true(after > 3 * before, `the topic explains ${before}, then ${after}`);
});

test('pretraining gives the same model for the same seed', async (t) => {
  const modelBytes = async () =>
    readFile(
      join(await pretrain(corpus(200, 1), { maxWords: 1000, dropout: 0.1 }), 'model.safetensors'),
    );
  t.true((await modelBytes()).equals(await modelBytes()));
});

test('pretraining refuses a corpus with no words', async (t) => {
  for (const sentences of [[], ['... !']]) {
    await t.throwsAsync(pretrain(sentences, {}), { code: 'EMPTY_CORPUS' });
  }
});
