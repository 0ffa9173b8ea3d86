// Only headers name other sites here. Every request goes to a service of the test's own on loopback.
import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import test from 'ava';
import { fastify } from 'fastify';
import plugin from 'polyseme/fastify';
import { serve } from '../../dist/index.js';
import { startPolyseme, until } from '../support/batch.js';
import { quickModel } from '../support/index.js';
import { startService } from '../support/service.js';

const { model, output } = await quickModel();
const SITE = 'https://site.example';

async function ask(url, headers, { path = '/v1/senses/bank', method = 'GET' } = {}) {
  const [response] = await once(request(url + path, { method, headers }).end(), 'response');
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}
const statusOf = async (...args) => (await ask(...args)).status;

test('on loopback, a foreign Host or Origin gets a 403 that names the remedy', async (t) => {
  const url = await startService(t, { model: output });
  for (const host of ['localhost', 'LocalHost:9', 'wsd.localhost', '127.0.0.1:80', '[::1]:8080'])
    t.is(await statusOf(url, { host }), 200, host);
  for (const host of ['site.example', 'localhost.example', '127.0.0.1.example', '192.0.2.1', '['])
    t.is(await statusOf(url, { host, 'x-forwarded-host': 'localhost' }), 403, host);
  t.is(await statusOf(url, { origin: url }), 200);
  for (const origin of [SITE, 'null', 'http://127.0.0.1:1'])
    t.is(await statusOf(url, { origin }), 403, origin);

  for (const route of [{ path: '/' }, { path: '/metrics' }, { path: '/v1/tag', method: 'POST' }]) {
    t.like(await ask(url, { host: 'site.example' }, route), { status: 403 });
    t.like(await ask(url, { origin: SITE }, route), { status: 403 });
  }
  t.regex((await ask(url, { host: 'site.example' })).body, /"FORBIDDEN".*--allow-host/);
  t.regex((await ask(url, { origin: SITE })).body, /"FORBIDDEN".*--allow-origin/);
});

test('the flags allow hosts, and let the pages of an origin read the answers', async (t) => {
  const flags = ['--allow-host', 'a.example,WSD.example', '--allow-origin', `${SITE}/`];
  const service = startPolyseme(t, ['serve', '--model', output, '--port', '0', ...flags]);
  await until(() => service.stderr.includes('\n'));
  const [url] = /http:\S+/.exec(service.stderr);
  t.is(await statusOf(url, { host: 'wsd.example:443' }), 200);
  t.is(await statusOf(url, { host: 'b.example' }), 403);
  t.is(await statusOf(url, { origin: 'http://site.example' }), 403);
  const headers = { 'access-control-allow-origin': SITE, vary: 'origin' };
  t.like(await ask(url, { origin: SITE }), { status: 200, headers });
  t.like(await ask(url, { origin: SITE }, { path: '/v1/tag', method: 'OPTIONS' }), {
    status: 204,
    headers: { ...headers, 'access-control-allow-headers': 'authorization, content-type' },
  });
});

test('a token, or *, lets any Host and Origin through, unless some are listed', async (t) => {
  const headers = { host: 'wsd.example', origin: SITE, authorization: 'Bearer sesame' };
  for (const [options, status] of [
    [{ token: 'sesame' }, 200],
    [{ allowHost: '*', allowOrigin: '*' }, 200],
    [{ token: 'sesame', allowHost: 'other.example' }, 403],
    [{ token: 'sesame', auth: false }, 403],
  ])
    t.is(await statusOf(await startService(t, { model: output, ...options }), headers), status);
});

test("the plug-in checks only when asked to, and never its application's routes", async (t) => {
  const app = fastify()
    .register(plugin, { model, prefix: '/open' })
    .register(plugin, { model, prefix: '/closed', allowHost: [], allowOrigin: [] })
    .get('/own', () => 'ok');
  t.teardown(() => app.close());
  for (const headers of [{ host: 'wsd.example' }, { origin: SITE }]) {
    const statusAt = async (url) => (await app.inject({ url, headers })).statusCode;
    t.is(await statusAt('/open/v1/senses/bank'), 200);
    t.is(await statusAt('/closed/v1/senses/bank'), 403);
    t.is(await statusAt('/own'), 200);
  }
});

test('a host or an origin that could never match is refused', async (t) => {
  for (const options of [
    { allowHost: SITE },
    { allowHost: '*.a.example' },
    { allowOrigin: 'a.example' },
  ])
    await t.throwsAsync(serve({ port: 0, ...options }), { code: 'INVALID_ARGUMENT' });
});
