import { cpSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import fc from 'fast-check';
import { fastify } from 'fastify';
import plugin from 'polyseme/fastify';
import { z } from 'zod';
import { packageRoot } from '../../dist/base/paths.js';
import { load, serve } from '../../dist/index.js';
import { collect, freshPath, node, polyseme, quickModel } from '../support/index.js';
import { metric, openRequest, post, startService } from '../support/service.js';

const { model, output } = await quickModel();
const service = await serve({ model: output, port: 0, threads: 1 });
test.after.always(() => service.close());
const TAG = `${service.url}/v1/tag`;
const RIVER = { id: 'r', text: 'They fished from the muddy bank of the river.' };
const MONEY = { text: 'The bank refused to lend us the money.', spans: [{ start: 4, end: 8 }] };
const asJson = (value) => JSON.parse(JSON.stringify(value));

test('listens on loopback, and tags a document or a list as the library does', async (t) => {
  t.regex(service.url, /^http:\/\/127\.0\.0\.1:\d+$/);
  const [river, money] = await collect(model.tagAll([RIVER, MONEY]));
  t.is(river.spans[0].sense, 'river');
  t.deepEqual((await post(TAG, RIVER)).body, river);
  t.deepEqual((await post(TAG, [RIVER, MONEY])).body, [river, money]);
  t.deepEqual((await post(TAG, [])).body, []);
});

test('takes the options of tag from the query', async (t) => {
  const text = 'A goose sat on the bank by a python.';
  const options = { top: 2, details: true, only: ['bank', 'goose'], minConfidence: 0.1 };
  const expected = asJson(await model.tag(text, options));
  t.is(expected.spans.length, 2);
  for (const query of ['details&only=bank,goose', 'details=true&only=bank&only=goose']) {
    const { body } = await post(`${TAG}?top=2&minConfidence=0.1&${query}`, { text });
    t.deepEqual(body, expected);
  }
});

test('concurrent callers each get their own answer, whatever the text', async (t) => {
  const document = fc.record({
    text: fc.string({ unit: 'binary' }).map((text) => `${text} The bank.`),
    extra: fc.string(),
  });
  const documents = fc.sample(document, { seed: 1, numRuns: 200 });
  const answers = await Promise.all(documents.map(async (one) => (await post(TAG, one)).body));
  t.deepEqual(answers, await collect(model.tagAll(documents)));
});

test('a long answer, which is streamed, is the same JSON', async (t) => {
  const long = { text: 'Bank, bank, goose, bank, python, bank. '.repeat(400), note: 'é' };
  const expected = await model.tag(long);
  t.true(expected.spans.length > 2000);
  t.deepEqual((await post(TAG, long)).body, expected);
  const empties = Array.from({ length: 1500 }, (_, id) => ({ id, text: '' }));
  t.deepEqual((await post(TAG, [...empties, long])).body, [
    ...empties.map((empty) => ({ ...empty, spans: [] })),
    expected,
  ]);
});

test('reads JSON with a byte-order mark, under any content type or none, and in chunks', async (t) => {
  const json = JSON.stringify(RIVER);
  const expected = await model.tag(RIVER);
  for (const type of ['application/json; charset=utf-8', 'application/x-www-form-urlencoded']) {
    const { body } = await post(TAG, `\ufeff${json}\r\n`, { headers: { 'content-type': type } });
    t.deepEqual(body, expected);
  }
  const { upload, answer } = openRequest(service.url);
  upload.write(' '.repeat(10_000));
  upload.end(json);
  t.deepEqual((await answer).body, expected);
});

test('64-bit ids come back whole', async (t) => {
  const response = await fetch(TAG, {
    method: 'POST',
    body: '[{"id":9007199254740993123,"text":"No."}]',
  });
  t.is(await response.text(), '[{"id":9007199254740993123,"text":"No.","spans":[]}]\n');
});

test('answers 400, naming the field', async (t) => {
  const cases = [
    ['', { text: 5 }, /^body: text: .*expected string/],
    ['', [RIVER, {}], /^body\[1\]: text: /],
    ['', { text: 'bank', spans: [{ start: 2, end: 9 }] }, /^body: spans\[0\]: 2\.\.9 lies outside/],
    ['', 'null', /^body: .*expected object/],
    ['', '{"text":', /^body: not valid JSON/],
    ['', '', /^body: not valid JSON/],
    ['', Buffer.alloc(0), /^body: not valid JSON/],
    ['', Buffer.from('{"text":"café"}', 'latin1'), /^body: .*UTF-8/],
    ['?top=many', RIVER, /^query: top: /],
    ['?minConfidence=2', RIVER, /^query: minConfidence: /],
    ['?detail', RIVER, /^query: .*"detail"/],
    ['?only=zebra', RIVER, /^only: .*"zebra"/],
  ];
  for (const [query, body, message] of cases) {
    const answer = await post(TAG + query, body);
    t.is(answer.status, 400);
    t.regex(answer.body.error.message, message);
  }
});

test('answers 413 past 16 MiB, whether or not the length is stated, and past the nesting limit', async (t) => {
  const refusal = { status: 413, body: { error: { code: 'TOO_LARGE' } } };
  const padded = (bytes) => '{"text":""}'.padEnd(bytes);
  t.is((await post(TAG, padded(2 ** 24))).status, 200);
  t.like(await post(TAG, padded(2 ** 24 + 1)), refusal);
  const { upload, answer } = openRequest(service.url);
  upload.end(padded(2 ** 24 + 1));
  t.like(await answer, refusal);
  const deep = `${'['.repeat(1e5)}9007199254740993123${']'.repeat(1e5)}`;
  t.like(await post(TAG, `{"text":"","deep":${deep}}`), refusal);
});

test("lists a word's senses, and answers 404 for an unknown word or route", async (t) => {
  const get = async (path) => {
    const response = await fetch(service.url + path);
    return { status: response.status, body: await response.json() };
  };
  t.deepEqual((await get('/v1/senses/give%20up')).body, asJson(model.senses('give up')));
  const refusal = (status, code) => ({ status, body: { error: { code } } });
  t.like(await get('/v1/senses/give%20up?pos=NOUN'), refusal(404, 'UNKNOWN_WORD'));
  t.like(await get('/v1/senses/zebra'), refusal(404, 'UNKNOWN_WORD'));
  t.like(await get('/v1/senses/%zz'), refusal(400, 'BAD_INPUT'));
  t.like(await get('/v1/tag'), refusal(404, 'UNKNOWN_ROUTE'));
});

test('the OpenAPI description fits what is sent and answered', async (t) => {
  const { paths, components } = await (await fetch(`${service.url}/openapi.json`)).json();
  const fits = (name, value) => z.fromJSONSchema(components.schemas[name]).safeParse(value).success;
  t.deepEqual(
    paths['/v1/tag'].post.parameters.map(({ name }) => name),
    ['top', 'details', 'only', 'pos', 'senses', 'minConfidence', 'discourse', 'offsets'],
  );
  t.true(fits('Document', { ...MONEY, spans: [{ start: 4, end: 8, gold: ['money'] }] }));
  t.false(fits('Document', { text: 5 }));
  t.true(fits('TaggedDocument', (await post(`${TAG}?top=2&details`, RIVER)).body));
  t.false(fits('TaggedDocument', MONEY));
  t.true(fits('Sense', (await (await fetch(`${service.url}/v1/senses/bank`)).json())[0]));
  t.true(fits('Failure', (await post(TAG, {})).body));
});

test('counts requests and documents, and times the queue and the model', async (t) => {
  const url = await startService(t, { model: output });
  await post(`${url}/v1/tag`, [RIVER, MONEY]);
  await post(`${url}/v1/tag`, {});
  await fetch(`${url}/v1/senses/goose`);
  t.is(await metric(url, 'requests_total{route="/v1/tag",status="200"}'), 1);
  t.is(await metric(url, 'requests_total{route="/v1/tag",status="400"}'), 1);
  t.is(await metric(url, 'requests_total{route="/v1/senses/:word",status="200"}'), 1);
  t.is(await metric(url, 'documents_total'), 2);
  t.is(await metric(url, 'queue_seconds_count{lane="short"}'), 2);
  t.true((await metric(url, 'compute_seconds_sum{lane="short"}')) > 0);
});

test('with a token, only the probes, the description and the empty page are open', async (t) => {
  const url = await startService(t, { model: output, token: 'open-sesame' });
  const statusOf = async (path, authorization = '') =>
    (await fetch(url + path, { headers: { authorization } })).status;
  for (const path of ['/healthz', '/readyz', '/openapi.json', '/']) t.is(await statusOf(path), 200);
  for (const path of ['/metrics', '/v1/senses/bank']) {
    t.is(await statusOf(path), 401);
    t.is(await statusOf(path, 'Bearer open'), 401);
    t.is(await statusOf(path, 'Bearer open-sesame'), 200);
  }
  const refused = await post(`${url}/v1/tag`, RIVER);
  t.like(refused, { status: 401, body: { error: { code: 'BAD_TOKEN' } } });
  t.is(refused.headers.get('www-authenticate'), 'Bearer');
  const headers = { authorization: 'bearer open-sesame' };
  t.is((await post(`${url}/v1/tag`, RIVER, { headers })).status, 200);
});

test('any address but loopback needs a token, unless told not to', async (t) => {
  // With no model to load, a call that passes the rule fails before it can listen.
  const missing = freshPath('no-model');
  const isRefused = (options) =>
    serve({ model: missing, ...options }).catch(({ message }) => /need a token/.test(message));
  for (const host of ['0.0.0.0', '::']) {
    t.true(await isRefused({ host }));
    t.false(await isRefused({ host, token: 'open-sesame' }));
    t.false(await isRefused({ host, auth: false }));
  }
  for (const host of ['localhost', '127.0.0.2', '::1']) t.false(await isRefused({ host }));

  const command = ['serve', '--model', missing, '--host', '0.0.0.0'];
  const refused = await polyseme(command, { env: { POLYSEME_TOKEN: '' } });
  t.is(refused.status, 2);
  t.regex(refused.stderr, /POLYSEME_TOKEN.*--no-auth/);
  t.regex((await polyseme([...command, '--no-auth'])).stderr, /no-model/);
  t.regex((await polyseme(command, { env: { POLYSEME_TOKEN: 'x' } })).stderr, /no-model/);
});

test('a port in use is a clear error', async (t) => {
  await t.throwsAsync(serve({ model: output, port: Number(new URL(service.url).port) }), {
    code: 'IO_FAILED',
    message: /already in use.*--port/,
  });
});

test('without its packages, the command says how to install them', async (t) => {
  const copy = freshPath('');
  for (const name of ['dist', 'package.json'])
    cpSync(join(packageRoot, name), join(copy, name), { recursive: true });
  mkdirSync(join(copy, 'node_modules'));
  for (const name of readdirSync(join(packageRoot, 'node_modules'))) {
    if (name !== 'fastify')
      symlinkSync(join(packageRoot, 'node_modules', name), join(copy, 'node_modules', name));
  }
  const { status, stderr } = await node([join(copy, 'dist/cli/main.js'), 'serve', '--port', '0']);
  t.is(status, 1);
  t.regex(stderr, /npm install fastify prom-client/);
});

test("the plug-in works under a prefix, and leaves its host's routes alone", async (t) => {
  const app = fastify();
  t.teardown(() => app.close());
  app.register(plugin, { model, prefix: '/wsd' });
  app.post('/echo', ({ body }) => body);
  const send = async (url) => (await app.inject({ method: 'POST', url, payload: RIVER })).json();
  t.deepEqual(await send('/wsd/v1/tag'), await model.tag(RIVER));
  t.deepEqual(await send('/echo'), RIVER);
  t.like((await app.inject('/wsd/openapi.json')).json(), { servers: [{ url: '/wsd' }] });
  await t.throwsAsync(async () => fastify().register(plugin, {}), { message: /expected a model/ });
});

test("a failure is logged without the caller's text", async (t) => {
  const broken = await load(output, { threads: 1 });
  broken.tag = async ({ text }) => Promise.reject(new RangeError(`Cannot read\n${text}`));
  const warnings = [];
  const app = fastify().register(plugin, {
    model: broken,
    onWarning: (line) => warnings.push(line),
  });
  t.teardown(() => Promise.all([app.close(), broken.close()]));
  const response = await app.inject({ method: 'POST', url: '/v1/tag', payload: RIVER });
  t.is(response.statusCode, 500);
  t.regex(warnings.join(), /^\/v1\/tag failed: RangeError\n +at /);
  t.notRegex(warnings.join() + response.body, /muddy/);
});
