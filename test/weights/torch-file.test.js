import { copyFile, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import test from 'ava';
import { unzipSync, zipSync } from 'fflate';
import { Random } from '../../dist/base/random.js';
import { loadEncoder } from '../../dist/encoders/checkpoint.js';
import { readTorchFile } from '../../dist/weights/torch-file.js';
import { folderWith } from '../support/index.js';

const fixture = (name) => fileURLToPath(new URL(`../fixtures/torch/${name}`, import.meta.url));
const expected = JSON.parse(await readFile(fixture('expected.json'), 'utf8'));

async function readBytes(bytes) {
  return readTorchFile(join(folderWith({ 'weights.bin': bytes }), 'weights.bin'));
}

async function valuesOf({ values, path, byteOffset, byteLength }) {
  if (values) return [...values];
  const bytes = (await readFile(path)).subarray(byteOffset, byteOffset + byteLength);
  return [...new Float32Array(Uint8Array.from(bytes).buffer)];
}

for (const name of ['zip.bin', 'legacy.bin', 'protocol4.bin']) {
  test(`reads the values that PyTorch wrote to ${name}`, async (t) => {
    const tensors = await readTorchFile(fixture(name));
    for (const [key, tensor] of Object.entries(expected)) {
      t.deepEqual({ shape: tensors[key].shape, values: await valuesOf(tensors[key]) }, tensor, key);
    }
    t.is(tensors.tied.byteOffset, tensors.matrix.byteOffset);
    t.is(tensors.position_ids.dtype, 'I64');
  });

  test(`reads ${name} or calls it a bad model, however it is damaged`, async (t) => {
    const whole = await readFile(fixture(name));
    const path = join(folderWith({}), name);
    const random = new Random(1);
    for (let i = 0; i < 300; i++) {
      const isCut = i % 3 === 0;
      const bytes = Buffer.from(isCut ? whole.subarray(0, random.below(whole.length)) : whole);
      if (!isCut) bytes[random.below(bytes.length)] = random.below(256);
      await writeFile(path, bytes);
      const error = await readTorchFile(path).catch((thrown) => thrown);
      if (isCut || error instanceof Error) t.is(error.code, 'BAD_MODEL', error.message);
    }
  });
}

test('refuses a zip whose directory lies at an impossible offset', async (t) => {
  const bytes = await readFile(fixture('zip.bin'));
  const record = bytes.lastIndexOf('PK\x06\x06');
  await t.throwsAsync(readBytes(bytes.fill(0xff, record + 48, record + 56)), { code: 'BAD_MODEL' });
});

test('refuses a pickle that needs code, and names the code', async (t) => {
  await t.throwsAsync(readTorchFile(fixture('module.bin')), {
    code: 'BAD_MODEL',
    message: /torch\.nn\.modules\.linear\.Linear.*no code is run/,
  });
});

test('refuses a tensor that would expand to terabytes', async (t) => {
  await t.throwsAsync(readTorchFile(fixture('expanded.bin')), { message: /repeats its stored/ });
});

test('reads a zip that was packed again, unless it was compressed', async (t) => {
  const entries = unzipSync(await readFile(fixture('zip.bin')));
  const { row } = await readBytes(zipSync(entries, { level: 0 }));
  t.deepEqual(await valuesOf(row), expected.row.values);
  await t.throwsAsync(readBytes(zipSync(entries)), { message: /with compression/ });
});

test('tells a Git LFS pointer from a foreign file', async (t) => {
  const pointer = 'version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n';
  await t.throwsAsync(readBytes(pointer), { message: /git lfs pull/ });
  await t.throwsAsync(readBytes('<html>'), { message: /not a file of PyTorch weights/ });
});

const CONFIG = JSON.stringify({
  vocab_size: 3,
  hidden_size: 4,
  num_hidden_layers: 1,
  num_attention_heads: 1,
  intermediate_size: 4,
  max_position_embeddings: 8,
});
const MARKS = ['[PAD]', '[UNK]', '[CLS]', '[SEP]'];

async function checkpointWith(files) {
  const folder = folderWith({ 'config.json': CONFIG, ...files });
  await copyFile(fixture('legacy.bin'), join(folder, 'pytorch_model.bin'));
  return loadEncoder(folder);
}

async function split(text, words, settings) {
  const vocabulary = [...MARKS, ...words];
  const { tokenizer } = await checkpointWith({
    'vocab.txt': `${vocabulary.join('\r\n')}\r\n`,
    ...(settings && { 'tokenizer_config.json': JSON.stringify(settings) }),
  });
  const [{ ids }] = await tokenizer.tokenize([text]);
  return ids.map((id) => vocabulary[id]).join(' ');
}

test('opens a checkpoint of pytorch_model.bin and vocab.txt', async (t) => {
  const { tensors, tokenizer } = await checkpointWith({ 'vocab.txt': MARKS.join('\n') });
  t.deepEqual(Object.keys(tensors), ['embeddings.word_embeddings.weight']);
  t.deepEqual([tokenizer.opening, tokenizer.closing], [[2], [3]]);
});

test('follows the casing and accents of tokenizer_config.json', async (t) => {
  const words = ['Чай', 'чай', 'чаи', '##ник'];
  t.is(await split('Чайник', words, { do_lower_case: false }), 'Чай ##ник');
  t.is(await split('Чайник', words, { do_lower_case: true }), 'чаи ##ник');
  t.is(await split('Чайник', words, { do_lower_case: true, strip_accents: false }), 'чай ##ник');
});

test('infers casing and accents from the vocabulary', async (t) => {
  t.is(await split('Чай', ['Чай', 'чай']), 'Чай');
  t.is(await split('Чай', ['чай', 'чаи']), 'чай');
  t.is(await split('Café', ['cafe']), 'cafe');
});

test('says which files a checkpoint lacks', async (t) => {
  await t.throwsAsync(loadEncoder(folderWith({ 'config.json': CONFIG })), {
    code: 'BAD_MODEL',
    message: /neither model\.safetensors nor pytorch_model\.bin/,
  });
  await t.throwsAsync(checkpointWith({}), { message: /neither tokenizer\.json nor vocab\.txt/ });
  await t.throwsAsync(checkpointWith({ 'vocab.txt': 'a 12\n' }), { message: /not a WordPiece/ });
});
