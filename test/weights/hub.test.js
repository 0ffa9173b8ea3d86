import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import test from 'ava';
import { freshPath, node } from '../support/index.js';

const WEIGHTS = Buffer.alloc(300_000, 'weights');
const CODE = `
  import { readFileSync } from 'node:fs';
  import { fetchRepository } from '${new URL('../../dist/weights/hub.js', import.meta.url)}';
  const folder = await fetchRepository('owner/model', [['missing.bin', 'model.bin']], {});
  console.log(readFileSync(folder + '/model.bin').length);`;

/** A stand-in for the model hub on loopback. `answers` are used for the downloads, one each. */
async function startHub(t, ...answers) {
  const hub = { downloads: 0, cache: freshPath('cache') };
  const server = createServer((request, response) => {
    if (request.url.startsWith('/api/')) {
      const lfs = { oid: createHash('sha256').update(WEIGHTS).digest('hex') };
      return response.end(
        JSON.stringify([{ type: 'file', path: 'model.bin', size: WEIGHTS.length, lfs }]),
      );
    }
    response.setHeader('Content-Length', WEIGHTS.length);
    return (answers[hub.downloads++] ?? (() => setTimeout(() => response.end(WEIGHTS), 500)))(
      response,
    );
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.teardown(() => server.close());
  const env = {
    HF_ENDPOINT: `http://127.0.0.1:${server.address().port}`,
    HF_TOKEN: '',
    POLYSEME_CACHE: hub.cache,
  };
  hub.fetch = (extra) => node(['--input-type=module', '-e', CODE], { env: { ...env, ...extra } });
  return hub;
}

test('two processes with a cold cache both succeed, with one download', async (t) => {
  const hub = await startHub(t);
  t.like(await Promise.all([hub.fetch(), hub.fetch()]), [
    { stdout: '300000\n' },
    { stdout: '300000\n' },
  ]);
  t.is(hub.downloads, 1);
  t.is((await hub.fetch({ HF_HUB_OFFLINE: '1' })).stdout, '300000\n');
});

test('a cut or damaged download is never used', async (t) => {
  const cut = (response) => response.write(WEIGHTS.subarray(0, 1000), () => response.destroy());
  const hub = await startHub(t, cut, (response) => response.end(Buffer.alloc(WEIGHTS.length)));
  t.regex((await hub.fetch()).stderr, /Cannot download the encoder owner\/model/);
  t.regex((await hub.fetch()).stderr, /model\.bin arrived damaged/);
  t.deepEqual(readdirSync(join(hub.cache, 'encoders')), []);
  t.is((await hub.fetch()).stdout, '300000\n');
});

test('offline, an encoder that is not cached is an error', async (t) => {
  const hub = await startHub(t);
  t.regex((await hub.fetch({ HF_HUB_OFFLINE: '1' })).stderr, /not in the cache/);
  t.is(hub.downloads, 0);
});
