import { appendFileSync, existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { bootstrap } from '../../dist/index.js';
import { fileWith, freshPath } from '../support/index.js';
import { TEXTS, TINY_TARGETS, writeTinyEncoder } from '../support/tiny.js';

const encoder = await writeTinyEncoder(freshPath('encoder'));
const corpus = fileWith('corpus.txt', TEXTS.join(' '));
const COMMON = { targets: TINY_TARGETS, encoder, corpus };

/** Does something once the examples and the first round are saved. */
function atDistilling(action) {
  return ({ stage }) => stage === 'Distilling' && action();
}

async function interrupted(t, options) {
  const output = freshPath('model');
  const stop = new AbortController();
  const onProgress = atDistilling(() => stop.abort(new Error('stop')));
  const run = bootstrap({ ...COMMON, ...options, output, onProgress, signal: stop.signal });
  await t.throwsAsync(run, { message: 'stop' });
  return output;
}

async function resumes(output, options) {
  let isResumed = false;
  const onProgress = ({ message }) => {
    isResumed ||= /^Resuming/.test(message);
  };
  await bootstrap({ ...COMMON, ...options, output, onProgress });
  return isResumed;
}

test('the same command resumes, even after a mistyped one', async (t) => {
  const output = await interrupted(t);
  await t.throwsAsync(resumes(output, { recipe: { round: 1 } }), { code: 'INVALID_ARGUMENT' });
  t.true(await resumes(output));
});

test('another language or inventory starts again', async (t) => {
  const recipe = { glossWeight: 1, rounds: 0 };
  t.false(
    await resumes(await interrupted(t, { language: 'nl', recipe }), { language: 'sv', recipe }),
  );

  const inventory = fileWith('tiny.tab', '# Tiny\tnld\t-\t-\n02084071-n\tnld:lemma\thond\n');
  const output = await interrupted(t, { inventory });
  appendFileSync(inventory, '02121620-n\tnld:lemma\tkat\n');
  t.false(await resumes(output, { inventory }));
});

test('labels that move from labelled to dev start it again, but a targets file saved anew does not', async (t) => {
  const labels = fileWith('labels.csv', 'word,sense,text\nbank,river,A muddy [[bank]].\n');
  t.false(await resumes(await interrupted(t, { labelled: labels }), { dev: labels }));

  const targets = fileWith('targets.json', JSON.stringify(TINY_TARGETS));
  const output = await interrupted(t, { targets });
  appendFileSync(targets, '\n');
  t.true(await resumes(output, { targets }));
});

test("another version's unfinished run is refused, and left as it is", async (t) => {
  const output = freshPath('model');
  mkdirSync(`${output}.unfinished`);
  writeFileSync(join(`${output}.unfinished`, 'run.txt'), 'a1'.repeat(32));
  writeFileSync(join(`${output}.unfinished`, 'examples.jsonl'), '{}\n');
  await t.throwsAsync(resumes(output), { code: 'OUTPUT_EXISTS', message: /this version/ });
  t.deepEqual(readdirSync(`${output}.unfinished`), ['examples.jsonl', 'run.txt']);
});

test('a run that loses its lock stops, and touches nothing more', async (t) => {
  const output = freshPath('model');
  const onProgress = atDistilling(() => writeFileSync(`${output}.unfinished.lock`, 'another run'));
  await t.throwsAsync(bootstrap({ ...COMMON, output, onProgress }), { message: /Another run/ });
  t.false(existsSync(output));
  t.true(existsSync(join(`${output}.unfinished`, 'examples.saved')));
});
