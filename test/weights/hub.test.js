// Downloads, from stand-ins for the hub and for a proxy on loopback.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { dirname, join } from 'node:path';
import test from 'ava';
import { range } from '../../dist/base/collections.js';
import { fetchRepository } from '../../dist/weights/hub.js';
import { freshPath, node } from '../support/index.js';

const NAME = 'owner/model';
const COMMIT = 'c'.repeat(40);
const CONFIG = Buffer.from('{}');
const WEIGHTS = Buffer.from(range(50_000).join(' '));
const WANTED = [['config.json'], ['missing.bin', 'model.bin']];

const hex = (algorithm, bytes) => createHash(algorithm).update(bytes).digest('hex');
const WEIGHTS_ID = hex('sha256', WEIGHTS);
const TREE = [
  { type: 'file', path: 'config.json', size: 2, oid: hex('sha1', 'blob 2\0{}') },
  { type: 'file', path: 'model.bin', size: WEIGHTS.length, lfs: { oid: WEIGHTS_ID } },
];

async function listen(t, handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.teardown(() => server.close().closeAllConnections());
  return Object.assign(server, { url: `http://127.0.0.1:${server.address().port}` });
}

/** Answers with the range that was asked for, and drops the connection after `most` bytes. */
const weights =
  (most = Infinity) =>
  (response, { headers }) => {
    const rest = WEIGHTS.subarray(Number(headers.range?.match(/\d+/) ?? 0));
    response.writeHead(headers.range ? 206 : 200, { 'content-length': rest.length });
    if (most >= rest.length) return response.end(rest);
    response.write(rest.subarray(0, most), () => setTimeout(() => response.destroy(), 50));
  };
const status = (code, headers) => (response) => response.writeHead(code, headers).end();
const json = (value) => (response) => response.end(JSON.stringify(value));
const NOW = { 'retry-after': 0 };

/** A hub, and an empty home. `answers` holds, by route, what the first requests get. */
async function startHub(t, answers = {}) {
  const usual = {
    tree: json(TREE),
    revision: json({ sha: COMMIT }),
    'config.json': (response) => response.end(CONFIG),
    'model.bin': weights(),
  };
  const seen = [];
  const { url } = await listen(t, (incoming, response) => {
    const route = incoming.url.match(/(tree|revision)\/main$|[^/]*$/).findLast(Boolean);
    seen.push({ route, ...incoming.headers });
    (answers[route]?.shift() ?? usual[route])(response, incoming);
  });
  const saved = { ...process.env };
  for (const key of Object.keys(saved))
    if (/^(?:HF_|HUGGING|TRANSFORMERS_|XDG_|POLYSEME_CACHE)|_proxy$/i.test(key))
      delete process.env[key];
  const home = freshPath('home');
  Object.assign(process.env, { HOME: home, HF_ENDPOINT: url });
  t.teardown(() => {
    for (const key of Object.keys(process.env)) delete process.env[key];
    Object.assign(process.env, saved);
  });
  const requests = (wanted) => seen.filter(({ route }) => route === wanted);
  return { url, home, seen, requests };
}

async function fetchWhole(t, watch = {}) {
  const folder = await fetchRepository(NAME, WANTED, watch, ['absent.json']);
  t.true(readFileSync(join(folder, 'model.bin')).equals(WEIGHTS));
  return folder;
}

const refusal = (t, message, code = 'DOWNLOAD_FAILED') =>
  t.throwsAsync(fetchRepository(NAME, WANTED, {}), { code, message });

function write(path, contents) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, contents);
}

/** The weights as Python's client caches them. Returns the snapshot's folder. */
function cacheAsPython(cache, commit = COMMIT) {
  const repository = join(cache, 'models--owner--model');
  const snapshot = join(repository, 'snapshots', commit);
  write(join(repository, 'refs', 'main'), commit);
  write(join(repository, 'blobs', WEIGHTS_ID), WEIGHTS);
  write(join(snapshot, 'config.json'), CONFIG);
  symlinkSync(`../../blobs/${WEIGHTS_ID}`, join(snapshot, 'model.bin'));
  return snapshot;
}

test.serial('two processes with a cold cache both succeed, with one download', async (t) => {
  const slowly = (...args) => setTimeout(() => weights()(...args), 500);
  const hub = await startHub(t, { 'model.bin': [slowly] });
  const code = `
    import { fetchRepository } from '${new URL('../../dist/weights/hub.js', import.meta.url)}';
    console.log(await fetchRepository('${NAME}', ${JSON.stringify(WANTED)}, {}));`;
  const results = await Promise.all([1, 2].map(() => node(['--input-type=module', '-e', code])));
  process.env.HF_HUB_OFFLINE = '1';
  const expected = { stdout: `${await fetchWhole(t)}\n`, stderr: '' };
  t.like(results, [expected, expected]);
  t.is(hub.requests('model.bin').length, 1);
});

test.serial('a download that keeps dropping resumes each time', async (t) => {
  const hub = await startHub(t, { 'model.bin': Array(7).fill(weights(1000)) });
  await fetchWhole(t);
  t.deepEqual(
    hub.requests('model.bin').map((headers) => headers.range),
    [undefined, ...range(7).map((i) => `bytes=${1000 * (i + 1)}-`)],
  );
});

test.serial('a stalled download resumes', async (t) => {
  const stall = (response) => response.write(WEIGHTS.subarray(0, 1000));
  const hub = await startHub(t, { 'model.bin': [stall] });
  process.env.HF_HUB_DOWNLOAD_TIMEOUT = '1';
  await fetchWhole(t);
  t.is(hub.requests('model.bin').at(-1).range, 'bytes=1000-');
});

test.serial('a later run resumes a failed one, and fetches no whole file again', async (t) => {
  const hub = await startHub(t, {
    'model.bin': [weights(1000), ...Array(5).fill(status(503, NOW))],
  });
  await refusal(t, /owner\/model \(HTTP 503\).*run again/);
  await fetchWhole(t);
  t.is(hub.requests('model.bin').at(-1).range, 'bytes=1000-');
  t.is(hub.requests('config.json').length, 1);
});

test.serial('a mirror may ignore ranges, and give no commit or checksums', async (t) => {
  await startHub(t, {
    tree: [json(TREE.map(({ path, size }) => ({ path, size, oid: '../../x' })))],
    revision: [status(404)],
    'model.bin': [weights(1000), (response) => response.end(WEIGHTS)],
  });
  await fetchWhole(t);
});

test.serial('a busy or failing hub is asked again, for the listing too', async (t) => {
  const failures = () => [status(429, NOW), status(500, NOW), (response) => response.destroy()];
  await startHub(t, { tree: failures(), 'model.bin': failures() });
  await fetchWhole(t, { onWarning: t.fail });
});

test.serial('it waits for as long as the hub asks, unless it is aborted', async (t) => {
  const inTwoMinutes = new Date(Date.now() + 120_000).toUTCString();
  const cases = [
    [{ 'retry-after': 40 }, /in 40 s/],
    [{ 'retry-after': inTwoMinutes }, /in 1\d\d s/],
    [{ ratelimit: '"api";r=0;t=55' }, /in 55 s/],
  ];
  const tooLong = status(429, { 'retry-after': 86_400 });
  await startHub(t, { tree: [...cases.map(([headers]) => status(429, headers)), tooLong] });
  for (const [, expected] of cases) {
    const controller = new AbortController();
    const onProgress = ({ message }) => controller.abort(new Error(message));
    const fetching = fetchRepository(NAME, WANTED, { signal: controller.signal, onProgress });
    await t.throwsAsync(fetching, { message: expected });
  }
  await refusal(t, /HTTP 429.*HF_TOKEN/);
});

test.serial('a damaged file, small or large, is never used', async (t) => {
  const body = (bytes) => (response) => response.end(bytes);
  await startHub(t, {
    'config.json': [body('[]'), body('{} and more')],
    'model.bin': Array(3).fill(body(Buffer.alloc(WEIGHTS.length))),
  });
  await refusal(t, /config\.json arrived damaged/);
  await refusal(t, /model\.bin arrived damaged/);
  await fetchWhole(t);
});

test.serial('a small file can be read before the weights are fetched', async (t) => {
  const hub = await startHub(t);
  const folder = await fetchRepository(NAME, [['config.json']], {});
  t.deepEqual(hub.requests('model.bin'), []);
  t.is(await fetchWhole(t), folder);
  t.is(hub.requests('config.json').length, 1);
});

test.serial('a repository with no usable weights is asked again', async (t) => {
  const hub = await startHub(t, { tree: [json(TREE.slice(0, 1))] });
  write(join(hub.home, '.cache/polyseme/encoders/owner--model/config.json'), CONFIG);
  await refusal(t, /has no missing\.bin or model\.bin/, 'BAD_MODEL');
  await fetchWhole(t);
});

test.serial('what version 0.1 or Python has cached is used with no request', async (t) => {
  const hub = await startHub(t);
  const { home } = hub;
  const fromPython = cacheAsPython(join(home, '.cache/huggingface/hub'));
  t.is(await fetchWhole(t), fromPython);
  process.env.HF_HOME = '~/hf';
  t.is(cacheAsPython(join(home, 'hf/hub')), await fetchWhole(t));
  process.env.HF_HUB_CACHE = join(home, 'models');
  t.is(cacheAsPython(join(home, 'models')), await fetchWhole(t));

  const released = join(home, '.cache/polyseme/encoders/owner--model');
  write(join(released, 'config.json'), CONFIG);
  write(join(released, 'model.bin'), WEIGHTS);
  t.is(await fetchWhole(t), released);
  t.deepEqual(hub.seen, []);
});

test.serial("only what Python's cache lacks is fetched", async (t) => {
  const hub = await startHub(t);
  rmSync(join(cacheAsPython(join(hub.home, '.cache/huggingface/hub'), 'old'), 'config.json'));
  t.true(existsSync(join(await fetchWhole(t), 'config.json')));
  t.deepEqual(hub.requests('model.bin'), []);
});

test.serial('downloads go to POLYSEME_CACHE, or else where HF_HOME says', async (t) => {
  for (const [env, expected] of [
    [{}, '.cache/polyseme/encoders'],
    [{ HF_HOME: 'hf' }, 'hf/hub'],
    [{ HF_HOME: 'hf', HF_HUB_CACHE: 'models' }, 'models'],
    [{ HF_HOME: 'hf', POLYSEME_CACHE: 'own' }, 'own/encoders'],
  ]) {
    const { home } = await startHub(t);
    for (const [key, folder] of Object.entries(env)) process.env[key] = join(home, folder);
    t.is(await fetchWhole(t), join(home, expected, 'models--owner--model/snapshots', COMMIT));
  }
});

test.serial('offline, an encoder that is not cached is an error', async (t) => {
  const hub = await startHub(t);
  process.env.HF_HUB_OFFLINE = 'true';
  await refusal(t, /not in the cache/);
  t.deepEqual(hub.seen, []);
});

test.serial('a token of any shape goes to the hub, and to no other host', async (t) => {
  const passedOn = [];
  const store = await listen(t, (incoming, response) => {
    passedOn.push(incoming.headers.authorization);
    weights(200_000)(response, incoming);
  });
  const hub = await startHub(t, {
    'model.bin': Array(2).fill(status(302, { location: store.url })),
  });
  process.env.HF_TOKEN = 'mirror.token=';
  await fetchWhole(t);
  t.true(hub.seen.every(({ authorization }) => authorization === 'Bearer mirror.token='));
  t.deepEqual(passedOn, [undefined, undefined]);
});

test.serial('a gated model names HF_TOKEN, and the token file opens it', async (t) => {
  const gate = (response, incoming) =>
    (incoming.headers.authorization === 'Bearer saved' ? weights() : status(401))(
      response,
      incoming,
    );
  const hub = await startHub(t, { 'model.bin': Array(3).fill(gate) });
  await refusal(t, /HTTP 401.*gated.*set HF_TOKEN/);
  write(join(hub.home, '.cache/huggingface/token'), 'saved\n');
  process.env.HF_HUB_DISABLE_IMPLICIT_TOKEN = '1';
  await refusal(t, /HTTP 401/);
  delete process.env.HF_HUB_DISABLE_IMPLICIT_TOKEN;
  await fetchWhole(t);
});

test.serial('requests go through the proxy, unless NO_PROXY names the hub', async (t) => {
  for (const NO_PROXY of ['', '127.0.0.1']) {
    const hub = await startHub(t);
    let forwarded = 0;
    const proxy = await listen(t, ({ url, headers }, response) => {
      forwarded++;
      request(hub.url + new URL(url).pathname, { headers }, (answer) =>
        answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
      ).end();
    });
    Object.assign(process.env, { HTTP_PROXY: proxy.url, NO_PROXY });
    await fetchWhole(t);
    t.is(forwarded, NO_PROXY ? 0 : hub.seen.length);
  }
});

test.serial('HTTPS_PROXY is asked for a tunnel, and does not see the token', async (t) => {
  const { host } = new URL((await startHub(t)).url);
  const proxy = await listen(t);
  proxy.on('connect', ({ url, headers }, socket) => {
    t.deepEqual([url, headers.authorization], [host, undefined]);
    socket.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n');
  });
  const env = { HTTPS_PROXY: proxy.url, HF_ENDPOINT: `https://${host}`, HF_TOKEN: 'secret' };
  Object.assign(process.env, env);
  await refusal(t, /407.*proxy/);
  process.env.HTTPS_PROXY = 'not a url';
  await refusal(t, /HTTPS_PROXY/);
});
