import { once } from 'node:events';
import { request } from 'node:http';
import { connect } from 'node:net';
import { text as textOf } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import test from 'ava';
import { fastify } from 'fastify';
import plugin from 'polyseme/fastify';
import { load } from '../../dist/index.js';
import { start, startPolyseme, until } from '../support/batch.js';
import { CLI, deepTest } from '../support/index.js';
import { metric, openRequest, post, startService, untilMetric } from '../support/service.js';

const model = await load('default', { threads: 1 });
const TOO_LARGE = { status: 413, body: { error: { code: 'TOO_LARGE' } } };
const ALL = '/v1/tag?top=100&details';
// Each use has 70 candidates, so an answer is a thousand times as long as its text.
const dense = (bytes) => ({ text: 'cut, '.repeat(bytes / 5) });
const onOneWord = (count) => ({ text: 'cut', spans: Array(count).fill({ start: 0, end: 3 }) });

/** Sends a request, and reads nothing of its answer. */
function sendUnread(t, url, path, body) {
  const json = JSON.stringify(body);
  const socket = connect(Number(new URL(url).port), '127.0.0.1').on('error', () => {});
  socket.write(
    `POST ${path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: ${json.length}\r\n\r\n${json}`,
  );
  t.teardown(() => socket.destroy());
  return socket;
}

async function urlOf(service) {
  await until(() => service.stderr.includes('\n'));
  return /http:\S+/.exec(service.stderr)[0];
}

test.serial('a text that is tagged in parts gets the answer of the whole', async (t) => {
  const url = await startService(t);
  const gap = `${'!'.repeat(5000)}\n\n`;
  const text = gap + 'The crane 🙂 lifted a beam. They fished from the bank. '.repeat(200) + gap;
  const documents = [{ id: 1, text, note: 'é' }, { text: gap + gap }, onOneWord(600)];
  const expected = await Promise.all(documents.map((one) => model.tag(one, { top: 2 })));
  t.deepEqual((await post(`${url}/v1/tag?top=2`, documents)).body, expected);
});

test.serial('a document that must be tagged whole is refused if its answer is huge', async (t) => {
  const url = await startService(t);
  t.like(await post(url + ALL, onOneWord(200_000)), TOO_LARGE);
  t.like(await post(`${url + ALL}&discourse`, [{ text: 'A bank.' }, dense(200_000)]), TOO_LARGE);
  // What counts is the words and senses that there are, not those that there might be.
  const sparse = { text: `A bank.${' '.repeat(2 ** 20)}` };
  t.is((await post(`${url}/v1/tag?top=1000000&discourse`, sparse)).status, 200);
});

test.serial(
  'a body of too many values is refused, but marks in a text are no values',
  async (t) => {
    const url = await startService(t);
    t.like(await post(`${url}/v1/tag`, Array(600_000).fill({ text: '' })), TOO_LARGE);
    t.like(await post(`${url}/v1/tag`, { text: '', other: Array(600_000).fill([]) }), TOO_LARGE);
    t.is((await post(`${url}/v1/tag`, { text: '', other: '",{['.repeat(1e6) })).status, 200);
  },
);

test.serial('an answer is made only as fast as it is read, in a small heap', async (t) => {
  const flags = ['--max-old-space-size=256', CLI, 'serve', '--port', '0', '--threads', '1'];
  const url = await urlOf(start(t, process.execPath, flags));
  const sockets = [2 ** 23, 2 ** 23, 2 ** 17, 2 ** 17].map((bytes) =>
    sendUnread(t, url, ALL, dense(bytes)),
  );
  await untilMetric(url, 'lane_waiting{lane="long"}', 1);
  await untilMetric(url, 'lane_waiting{lane="medium"}', 1);
  await Promise.race(sockets.map((socket) => once(socket, 'readable')));
  t.is((await post(url + ALL, { text: 'A bank.' })).status, 200);
  for (const socket of sockets) socket.destroy();
  await untilMetric(url, 'abandoned_total', 4);
  t.is(await metric(url, 'documents_total'), 1);
});

test.serial('a failure in mid-answer breaks the connection, and is logged', async (t) => {
  const failing = await load('default', { threads: 1 });
  const warnings = [];
  const app = fastify().register(plugin, {
    model: failing,
    onWarning: (line) => warnings.push(line),
  });
  t.teardown(() => app.close());
  const url = await app.listen({ host: '127.0.0.1', port: 0 });
  const upload = request(url + ALL, { method: 'POST' }).end(JSON.stringify(dense(2 ** 20)));
  const [response] = await once(upload, 'response');
  await failing.close();
  await t.throwsAsync(textOf(response), { code: 'ECONNRESET' });
  t.is(await metric(url, 'lane_held{lane="long"}'), 0);
  t.regex(warnings.join(), /^\/v1\/tag failed: CLOSED/);
});

deepTest('stalled callers are cut off after a minute, and delay SIGTERM no longer', async (t) => {
  const service = startPolyseme(t, ['serve', '--port', '0']);
  const url = await urlOf(service);
  openRequest(url, 100).upload.write('{');
  for (let i = 0; i < 2; i++) sendUnread(t, url, ALL, dense(2 ** 19));
  await untilMetric(url, 'lane_waiting{lane="long"}', 1);
  const ended = service.kill('SIGTERM');
  t.is(await Promise.race([ended, setTimeout(50_000, 'waiting')]), 'waiting');
  t.is(await Promise.race([ended, setTimeout(20_000, 'waiting', { ref: false })]), 0);
});
