import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Writable } from 'node:stream';
import { setTimeout } from 'node:timers/promises';
import { tagFiles } from '../../dist/index.js';
import { CLI } from './index.js';

const SENTENCES = [
  'The bank refused to lend us the money.',
  'A python swallowed the goose on the bank of the river.',
  'She wrote it in Python at the café 🐍.',
];

/** Each has a word to tag. The padding fills chunks at no cost in tagging. */
export const documents = (count, padding = 500) =>
  Array.from({ length: count }, (_, n) => ({
    n,
    text: `${SENTENCES[n % SENTENCES.length]} (${n})`,
    padding: `${n} `.repeat(padding).slice(0, padding),
  }));

/** What `tagFiles` writes to a stream. */
export async function tagged(model, paths, options, tag = tagFiles) {
  const pieces = [];
  const write = (piece, _, done) => {
    pieces.push(piece);
    done();
  };
  await tag(model, paths, { ...options, output: new Writable({ write }) });
  return Buffer.concat(pieces).toString();
}

/** Starts a program that is killed when the test ends. */
export function start(t, command, args, options) {
  const child = spawn(command, args, options);
  const running = { child, stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'])
    child[name].setEncoding('utf8').on('data', (text) => (running[name] += text));
  child.stdin.on('error', () => {});
  running.ended = once(child, 'close').then(([code, signal]) => signal ?? code);
  running.kill = (signal = 'SIGKILL') => {
    child.kill(signal);
    return running.ended;
  };
  t.teardown(() => running.kill());
  return running;
}

export const startPolyseme = (t, args, options) =>
  start(t, process.execPath, [CLI, ...args, '--threads', '1'], options);

export async function until(condition) {
  for (let tries = 0; !(await condition()); tries++) {
    if (tries > 6000) throw new Error(`Never came true: ${condition}`);
    await setTimeout(20);
  }
}
