import { setTimeout } from 'node:timers/promises';
import test from 'ava';
import { load } from '../../dist/index.js';
import { tagged } from '../support/batch.js';
import { collect, fileWith, jsonl, LIBRARY, node } from '../support/index.js';

const model = await load();
const TEXTS = Array(40)
  .fill([
    'The crane lifted a steel beam.',
    'They fished from the bank of the river 🙂, by the bank.',
    'The bank raised its interest rate \ud83d again.',
    'She gave up smoking.\u2028He plays the bass.',
  ])
  .flat();

/** A model whose workers are ready, and the results of all that they are offered. */
async function withWorkers(t) {
  const threaded = await load('default', { threads: 7 });
  t.teardown(() => threaded.close());
  const { workers } = threaded;
  while (!(await workers.tagText(' '.repeat(2 ** 16), {}))) await setTimeout(10);
  const sent = [];
  for (const name of ['tagChunk', 'tagText']) {
    const send = workers[name].bind(workers);
    workers[name] = (...args) => {
      sent.push(send(...args));
      return sent.at(-1);
    };
  }
  return { threaded, sent };
}

test.serial('worker threads write the same bytes', async (t) => {
  const { threaded, sent } = await withWorkers(t);
  const path = fileWith('in.jsonl', jsonl(TEXTS.map((text) => ({ text: text.padEnd(2000) }))));
  t.is(await tagged(threaded, path, { top: 2 }), await tagged(model, path, { top: 2 }));
  t.true(sent.length > 10 && sent.every(Boolean));
});

test.serial(
  'calls get the same answers on worker threads, each with its own options',
  async (t) => {
    const { threaded, sent } = await withWorkers(t);
    const choices = [
      { offsets: 'codepoints', pos: 'NOUN' },
      {},
      { top: 2, details: true },
      { only: 'bank' },
      { minConfidence: 0.9, discourse: true },
      {},
    ];
    const tagEach = async (by) => {
      const calls = TEXTS.map((text, id) => by.tag({ id, text }, choices[id % choices.length]));
      return JSON.stringify(await Promise.all(calls));
    };
    t.deepEqual(await collect(threaded.tagAll(TEXTS)), await collect(model.tagAll(TEXTS)));
    const [underWay, closed] = [tagEach(threaded), threaded.close()];
    t.is(await underWay, await tagEach(model));
    t.true(sent.length > 0 && sent.every(Boolean));
    await closed;
  },
);

test.serial(
  'calls that share a signal are cancelled there too, and nothing is printed',
  async (t) => {
    const { threaded, sent } = await withWorkers(t);
    process.on('warning', ({ message }) => t.fail(message));
    const cancel = new AbortController();
    const text = TEXTS.join(' ').repeat(8);
    const calls = Array.from({ length: 50 }, () => threaded.tag(text, { signal: cancel.signal }));
    const outcomes = Promise.allSettled(calls);
    while (sent.length < 20) await setTimeout(1);
    cancel.abort();
    t.true((await outcomes).every(({ reason }) => reason === cancel.signal.reason));
  },
);

test.serial('tags where Node forbids worker threads', async (t) => {
  const script = `const model = await (await import(${JSON.stringify(LIBRARY)})).load('default', { threads: 7 });
    let spans = 0;
    for await (const document of model.tagAll(Array(100).fill('A bank.'.padEnd(9000))))
      spans += document.spans.length;
    console.log(spans);`;
  const permission = process.allowedNodeEnvironmentFlags.has('--permission')
    ? '--permission'
    : '--experimental-permission';
  const flags = [permission, '--allow-fs-read=*', '--allow-addons', '--input-type=module'];
  t.like(await node([...flags, '-e', script]), { status: 0, stdout: '100\n' });
});
