import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import test from 'ava';
import { bootstrap, load, train } from '../../dist/index.js';
import { CLI, fileWith, folderWith, freshPath, jsonl, node } from '../support/index.js';
import { fixture, LABELLED, TEXTS, TINY_TARGETS, writeTinyEncoder } from '../support/tiny.js';

const encoder = await writeTinyEncoder(freshPath('encoder'));
const MODEL_FILES = ['manifest.json', 'model.safetensors', 'tokenizer.json'];
const data = fileWith('labelled.jsonl', jsonl(LABELLED));
const LEARNERS = {
  bootstrap: (options) => bootstrap({ targets: TINY_TARGETS, encoder, ...options }),
  train: (options) => train({ data, arch: 'bert', encoder, recipe: { epochs: 1 }, ...options }),
};

test("the model's folder holds no sentence of the corpus, and the report lies beside it", async (t) => {
  const output = freshPath('model');
  const corpus = fileWith('private.txt', 'Zebedee owes the bank a fortune.');
  const notices = [];
  await LEARNERS.bootstrap({ output, corpus, onProgress: ({ message }) => notices.push(message) });
  t.deepEqual(readdirSync(output), MODEL_FILES);
  for (const name of MODEL_FILES) t.false(readFileSync(join(output, name)).includes('Zebedee'));
  t.true(notices.some((notice) => notice?.includes(`${output}.report.html`)));
  t.regex(readFileSync(`${output}.report.html`, 'utf8'), /Uses in the corpus/);
});

test("force takes the report out of a released model's folder, and spares another page", async (t) => {
  const output = freshPath('model');
  cpSync(fixture('models/v1/bootstrap'), output, { recursive: true });
  writeFileSync(`${output}.report.html`, 'My own notes');
  await t.throwsAsync(LEARNERS.bootstrap({ output, force: true }), { code: 'OUTPUT_EXISTS' });
  await LEARNERS.train({ output, force: true });
  t.deepEqual(readdirSync(output), MODEL_FILES);
  t.is(readFileSync(`${output}.report.html`, 'utf8'), 'My own notes');
});

for (const [name, learn] of Object.entries(LEARNERS)) {
  test(`${name} keeps a file that is saved in its output meanwhile`, async (t) => {
    const output = freshPath('model');
    const onProgress = () => {
      mkdirSync(output, { recursive: true });
      writeFileSync(join(output, 'notes.txt'), 'mine');
    };
    await learn({ output, onProgress });
    t.deepEqual(readdirSync(output), [...MODEL_FILES, 'notes.txt'].sort());
  });

  test(`${name} never replaces another program's files of the same names`, async (t) => {
    const foreign = folderWith({
      'manifest.json': '{"name":"app"}',
      'model.safetensors': 'theirs',
    });
    const mixed = freshPath('model');
    cpSync(fixture('models/v1/bert'), mixed, { recursive: true });
    writeFileSync(join(mixed, 'model.safetensors'), 'theirs');
    for (const output of [foreign, mixed]) {
      await t.throwsAsync(learn({ output, force: true }), { code: 'OUTPUT_EXISTS' });
      t.is(readFileSync(join(output, 'model.safetensors'), 'utf8'), 'theirs');
    }
  });
}

test("a model may have its preset's name", async (t) => {
  const enter = `data:text/javascript,process.chdir(${JSON.stringify(folderWith({}))})`;
  const args = ['bootstrap', '--words', 'bank', '--encoder', encoder, '--recipe', 'fast'];
  for (const _ of ['first', 'again']) {
    const { status, stderr } = await node([
      '--import',
      enter,
      CLI,
      ...args,
      '--output',
      'fast',
      '--force',
    ]);
    t.is(status, 0, stderr);
  }
});

test('bootstrap writes into the current folder', async (t) => {
  const output = freshPath('here');
  mkdirSync(output);
  const args = ['bootstrap', '--words', 'bank', '--encoder', encoder, '--output', '.'];
  const enter = `data:text/javascript,process.chdir(${JSON.stringify(output)})`;
  const { status, stderr } = await node(['--import', enter, CLI, ...args]);
  t.is(status, 0, stderr);
  t.is((await (await load(output)).tag(TEXTS[0])).spans.length, 1);
  t.true(existsSync(join(dirname(output), `${basename(output)}.report.html`)));
});
