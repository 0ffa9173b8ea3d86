import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import test from 'ava';
import { bootstrap } from '../../dist/index.js';

export const ENCODER = 'sentence-transformers/all-MiniLM-L6-v2';
export const CLI = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));
export const LIBRARY = new URL('../../dist/index.js', import.meta.url).href;

const scratch = mkdtempSync(join(tmpdir(), 'polyseme-test-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

/** A path in a new, empty folder. */
export const freshPath = (name) => join(mkdtempSync(join(scratch, 'case-')), name);

export function folderWith(files) {
  const folder = freshPath('');
  for (const [name, contents] of Object.entries(files)) writeFileSync(join(folder, name), contents);
  return folder;
}

export const fileWith = (name, contents) => join(folderWith({ [name]: contents }), name);

export const jsonl = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');
export const parseJsonl = (text) =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

export async function collect(stream) {
  const items = [];
  for await (const item of stream) items.push(item);
  return items;
}

/** NaN where the lengths differ. */
export function largestGap(ours, theirs) {
  return ours.length === theirs.length
    ? theirs.reduce((gap, value, i) => Math.max(gap, Math.abs(value - ours[i])), 0)
    : Number.NaN;
}

/** A test that shows as skipped, with the reason, unless its condition holds. */
export const testIf = (condition, reason, declare = test) =>
  condition ? declare : (title, body) => test.skip(`${title} (skipped: ${reason})`, body);
export const dataTest = testIf(process.env.POLYSEME_DATA, 'POLYSEME_DATA is not set');
export const isDeep = Boolean(process.env.POLYSEME_DEEP);
export const SEED = Number(process.env.POLYSEME_SEED || 1);
export const deepTest = testIf(isDeep, 'runs in npm run test:deep', test.serial);

export function node(args, { input = '', env } = {}) {
  return new Promise((resolve) => {
    const options = { env: { ...process.env, ...env }, maxBuffer: 2 ** 28, timeout: 300_000 };
    const child = execFile(process.execPath, args, options, (error, stdout, stderr) =>
      resolve({ status: error ? (error.signal ?? error.code) : 0, stdout, stderr }),
    );
    child.stdin.on('error', () => {}).end(input);
  });
}

export const polyseme = (args, options) => node([CLI, ...args], options);

export const TARGETS = {
  words: [
    {
      lemma: 'bank',
      senses: [
        { id: 'money', synsets: ['08420278-n'] },
        { id: 'river', synsets: ['09213565-n'] },
      ],
    },
    {
      lemma: 'python',
      senses: [
        { id: 'snake', synsets: ['01743605-n'] },
        {
          id: 'language',
          gloss: 'a programming language',
          examples: ['I wrote it in Python.'],
          relatives: ['Fortran'],
        },
      ],
    },
    {
      lemma: 'goose',
      senses: [
        { id: 'bird', gloss: 'a large water bird' },
        { id: 'fool', gloss: 'a silly, foolish person' },
      ],
    },
    {
      lemma: 'give up',
      pos: 'VERB',
      senses: [
        { id: 'quit', gloss: 'to stop a habit such as smoking or drinking' },
        { id: 'surrender', gloss: 'to surrender to the enemy in a war' },
      ],
    },
  ],
};

/** A real model, learned in seconds from definitions alone. */
export async function quickModel(options) {
  const output = freshPath('model');
  return {
    output,
    model: await bootstrap({ targets: TARGETS, encoder: ENCODER, output, ...options }),
  };
}
