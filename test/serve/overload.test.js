// The service under pressure. A test brings about a state and waits to see it in /metrics, so none depends on timing.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect } from 'node:net';
import { createInterface } from 'node:readline';
import test from 'ava';
import { CLI, collect, quickModel } from '../support/index.js';
import { metric, openRequest, post, startService, untilMetric } from '../support/service.js';

const { output } = await quickModel();
const SHORT = JSON.stringify({ text: 'They fished from the muddy bank of the river.' });
// Each is a million tokens of work, which no test waits for.
const BOOK = {
  text: Array.from({ length: 100_000 }, (_, i) => `The bank refused to lend us $${i}.`).join(' '),
};
const SHELF = Array(2000).fill({ text: BOOK.text.slice(0, 2000) });

/** Sends a request that ends only by hanging up. */
function sendHuge(t, url, body) {
  const { upload } = openRequest(url);
  upload.end(JSON.stringify(body));
  t.teardown(() => upload.destroy());
  return upload;
}

test.serial(
  'answers 429 when the queue is full, and takes work again when it is not',
  async (t) => {
    const url = await startService(t, { model: output, maxQueue: 2 });
    const held = [openRequest(url, SHORT.length), openRequest(url, SHORT.length)];
    await untilMetric(url, 'lane_held{lane="short"}', 2);
    const refused = await post(`${url}/v1/tag`, SHORT);
    t.like(refused, { status: 429, body: { error: { code: 'QUEUE_FULL' } } });
    t.is(refused.headers.get('retry-after'), '1');
    t.is((await fetch(`${url}/readyz`)).status, 200);

    for (const { upload, answer } of held) {
      upload.end(SHORT);
      t.is((await answer).status, 200);
    }
    t.is((await post(`${url}/v1/tag`, SHORT)).status, 200);
  },
);

for (const [name, huge] of Object.entries({ document: BOOK, list: SHELF })) {
  test.serial(`a huge ${name} neither holds up smaller ones nor takes their places`, async (t) => {
    const url = await startService(t, { model: output, maxQueue: 4 });
    sendHuge(t, url, huge);
    await untilMetric(url, 'lane_running{lane="long"}', 1);
    t.is((await post(`${url}/v1/tag`, huge)).status, 429);
    const chunked = openRequest(url);
    chunked.upload.end(JSON.stringify(huge));
    t.is((await chunked.answer).status, 429);

    for (const body of [SHORT, SHORT, { text: BOOK.text.slice(0, 5000) }])
      t.is((await post(`${url}/v1/tag`, body)).status, 200);
    t.is(await metric(url, 'lane_running{lane="long"}'), 1);
  });
}

test.serial('drops an abandoned request, be it arriving, waiting or running', async (t) => {
  const warnings = [];
  const url = await startService(t, { model: output, onWarning: (line) => warnings.push(line) });
  const running = sendHuge(t, url, BOOK);
  await untilMetric(url, 'lane_running{lane="long"}', 1);
  const waiting = sendHuge(t, url, BOOK);
  await untilMetric(url, 'lane_waiting{lane="long"}', 1);
  const arriving = openRequest(url, 1e6).upload;
  await untilMetric(url, 'lane_held{lane="long"}', 3);

  for (const [left, upload] of [
    [2, arriving],
    [1, waiting],
    [0, running],
  ]) {
    upload.destroy();
    await untilMetric(url, 'lane_held{lane="long"}', left);
  }
  t.is(await metric(url, 'abandoned_total'), 3);
  t.is(await metric(url, 'queue_seconds_count{lane="long"}'), 1);
  t.is(await metric(url, 'documents_total'), 0);
  t.is((await post(`${url}/v1/tag`, SHORT.padEnd(1e6))).status, 200);
  t.deepEqual(warnings, []);
});

test.serial('a caller that pipelines and hangs up leaves no place taken', async (t) => {
  const url = await startService(t, { model: output });
  const socket = connect(Number(new URL(url).port), '127.0.0.1');
  for (const body of [JSON.stringify(BOOK), ...Array(20).fill(SHORT)])
    socket.write(
      `POST /v1/tag HTTP/1.1\r\nHost: localhost\r\nContent-Length: ${body.length}\r\n\r\n${body}`,
    );
  await untilMetric(url, 'documents_total', 20);
  t.is(await metric(url, 'lane_held{lane="short"}'), 20);
  socket.destroy();
  await untilMetric(url, 'lane_held{lane="long"}', 0);
  t.is(await metric(url, 'lane_held{lane="short"}'), 0);
});

/** Runs the command, with a request in hand, and sends it SIGTERM. */
async function startDraining(t) {
  const child = spawn(process.execPath, [CLI, 'serve', '--model', output, '--port', '0']);
  t.teardown(() => child.kill('SIGKILL'));
  const exit = once(child, 'close');
  const lines = createInterface(child.stderr)[Symbol.asyncIterator]();
  const url = (await lines.next()).value.replace('Listening on ', '');
  await post(`${url}/v1/tag`, '{"text": a secret}');
  const inHand = openRequest(url, SHORT.length);
  await untilMetric(url, 'lane_held{lane="short"}', 1);
  child.kill('SIGTERM');
  t.is((await lines.next()).value, 'Finishing the requests in hand.');
  return { child, exit, lines, url, inHand };
}

test.serial('SIGTERM refuses new work, answers what is in hand, and logs no text', async (t) => {
  const { child, exit, lines, url, inHand } = await startDraining(t);
  const printed = collect(child.stdout);
  t.is((await fetch(`${url}/readyz`)).status, 503);
  t.is((await fetch(`${url}/healthz`)).status, 200);
  t.like(await post(`${url}/v1/tag`, SHORT), { status: 503, body: { error: { code: 'CLOSED' } } });
  inHand.upload.end(SHORT);
  t.like(await inHand.answer, { status: 200, body: { spans: [{ sense: 'river' }] } });
  t.deepEqual(await exit, [0, null]);
  t.deepEqual([await printed, await collect(lines)], [[], []]);
});

test.serial('a second SIGTERM does not wait', async (t) => {
  const { child, exit } = await startDraining(t);
  child.kill('SIGTERM');
  t.deepEqual(await exit, [null, 'SIGTERM']);
});
