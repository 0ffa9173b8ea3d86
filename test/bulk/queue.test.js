import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { createServer as createTlsServer } from 'node:tls';
import test from 'ava';
import { Redis } from 'ioredis';
import { load, tagFiles, tagOnQueue, worker } from '../../dist/index.js';
import { documents, start, startPolyseme, tagged, until } from '../support/batch.js';
import { fileWith, freshPath, jsonl, parseJsonl, quickModel, testIf } from '../support/index.js';

const hasRedis = spawnSync('redis-server', ['--version']).status === 0;
const redisTest = testIf(hasRedis, 'redis-server is not installed', test.serial);

const { output: folder } = await quickModel();
const model = await load(folder, { threads: 1 });
const PASSWORD = 'hunter/2';

/** A Redis on loopback that keeps nothing over a restart. */
async function startRedis(t) {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await new Promise((resolve) => probe.close(resolve));

  const flags = [
    '--bind',
    '127.0.0.1',
    '--port',
    port,
    '--save',
    '',
    '--dir',
    freshPath(''),
    '--requirepass',
    PASSWORD,
  ];
  let server;
  const launch = async () => {
    server = start(t, 'redis-server', flags);
    await until(() => server.stdout.includes('Ready to accept'));
  };
  await launch();
  const url = `redis://:${encodeURIComponent(PASSWORD)}@127.0.0.1:${port}`;
  const client = new Redis(url, { maxRetriesPerRequest: null }).on('error', () => {});
  t.teardown(() => client.disconnect());
  const count = async (pattern, command) => {
    const [key] = await client.keys(pattern);
    return key ? client[command](key) : 0;
  };
  return { url, port, client, launch, count, stop: () => server.kill() };
}

/** A worker in this process. `stop` gives the number of documents that it tagged. */
function startWorker(t, queue, its = model) {
  const stopping = new AbortController();
  const ended = worker(its, { queue, signal: stopping.signal });
  const stop = () => {
    stopping.abort();
    return ended;
  };
  t.teardown(() => stop().catch(() => {}));
  return { ended, stop };
}

redisTest(
  'three workers, one killed and Redis restarted in mid-run, give the bytes of one process',
  async (t) => {
    const redis = await startRedis(t);
    const all = documents(900, 1500);
    const [input, output] = [jsonl(all), freshPath('out.jsonl')];
    const expected = await tagged(model, fileWith('in.jsonl', input));
    const shared = ['--model', folder, '--queue', redis.url];
    const workers = [1, 2, 3].map(() => startPolyseme(t, ['worker', ...shared]));
    const run = startPolyseme(t, ['tag', ...shared, '--output', output]);
    const feed = (third) => run.child.stdin.write(jsonl(all.slice(300 * third, 300 * third + 300)));
    const saved = () => {
      try {
        return JSON.parse(readFileSync(`${output}.unfinished/checkpoint.json`)).summary.documents;
      } catch {
        return 0;
      }
    };
    const signalAll = (name, some) => {
      for (const { child } of some) child.kill(name);
    };
    await until(async () => (await redis.count('polyseme:workers', 'zcard')) === 3);

    // The one that is killed holds chunks, as the others are paused until it does.
    const [victim, ...others] = workers;
    signalAll('SIGSTOP', others);
    feed(0);
    await until(async () => (await redis.count('bull:*:active', 'llen')) > 0);
    await victim.kill();
    signalAll('SIGCONT', others);
    await until(() => saved() === 300);

    // Redis holds chunks when it is killed, and forgets them.
    signalAll('SIGSTOP', others);
    feed(1);
    await until(async () => (await redis.count('bull:*:wait', 'llen')) > 0);
    await redis.stop();
    signalAll('SIGCONT', others);
    await until(() => run.stderr.includes('Lost redis://'));
    await redis.launch();
    feed(2);
    run.child.stdin.end();

    t.is(await run.ended, 0, run.stderr);
    const written = readFileSync(output, 'utf8');
    t.deepEqual(
      parseJsonl(written).map(({ n }) => n),
      all.map(({ n }) => n),
    );
    t.true(written === expected);
    for (const other of others) t.is(await other.kill('SIGTERM'), 0, other.stderr);
    t.notRegex([run, ...workers].map(({ stderr }) => stderr).join(), /hunter/);
  },
);

redisTest(
  'Redis holds few chunks, workers may join and leave, and no text stays behind',
  async (t) => {
    const redis = await startRedis(t);
    const input = fileWith('in.jsonl', `${jsonl(documents(200, 10_000))}oops\n`);
    const [output, notices] = [freshPath('out.tsv'), []];
    const options = { top: 2, skipBad: true };
    let hasBegun = false;
    const run = tagOnQueue(model, input, {
      ...options,
      output,
      queue: redis.url,
      onProgress: ({ message }) => {
        if (message) notices.push(message);
        else hasBegun = true;
      },
    });
    await until(async () => notices.length > 0 && (await redis.count('bull:*:wait', 'llen')) >= 8);
    t.regex(notices[0], /^Waiting for a worker/);

    t.is(await redis.count('bull:*:wait', 'llen'), 8); // of 50
    const first = startWorker(t, redis.url);
    await until(() => hasBegun);
    const byFirst = await first.stop();
    const second = startWorker(t, redis.url);
    t.like(await run, { documents: 200, rejected: 1 });
    t.is(byFirst + (await second.stop()), 200);
    t.is(readFileSync(output, 'utf8'), await tagged(model, input, { ...options, format: 'tsv' }));
    t.deepEqual(
      (await redis.client.keys('*')).filter(
        (key) => !/:(?:meta|id|events|marker|stalled.*)$/.test(key),
      ),
      [],
    );
  },
);

redisTest(
  'a worker with a different model is refused, and a cancelled run takes its chunks back',
  async (t) => {
    const redis = await startRedis(t);
    const stop = new AbortController();
    const run = tagOnQueue(model, [], {
      text: 'A bank.',
      output: freshPath('out'),
      queue: redis.url,
      signal: stop.signal,
    });
    const other = await load(folder, { threads: 1, precision: 'bf16' });
    await t.throwsAsync(startWorker(t, redis.url, other).ended, {
      code: 'MODEL_MISMATCH',
      message: /a different one, \w+ \(bf16/,
    });
    await other.close();
    t.is(await redis.count('bull:*:wait', 'llen'), 1);
    stop.abort();
    await t.throwsAsync(run, { any: true, name: 'AbortError' });
    t.is(await redis.count('bull:*:wait', 'llen'), 0);
  },
);

redisTest(
  'a worker that cannot compute leaves, and a chunk that keeps failing stops the run',
  async (t) => {
    const redis = await startRedis(t);
    const broken = await load(folder, { threads: 1 });
    await broken.close();
    const input = fileWith('in.jsonl', jsonl(documents(2)));
    const run = tagOnQueue(model, input, { output: freshPath('out'), queue: redis.url });
    const ends = [1, 2, 3].map(() => startWorker(t, redis.url, broken).ended);
    await t.throwsAsync(Promise.race(ends), { code: 'CLOSED' });
    await t.throwsAsync(run, { message: /in\.jsonl:1: several workers failed.*closed/ });
  },
);

redisTest('the password may come from the environment, and is never shown', async (t) => {
  const redis = await startRedis(t);
  const address = `127.0.0.1:${redis.port}`;
  const env = { ...process.env, POLYSEME_QUEUE_PASSWORD: PASSWORD };
  const idle = startPolyseme(t, ['worker', '--model', folder, '--queue', `redis://${address}`], {
    env,
  });
  await until(async () => (await redis.count('polyseme:workers', 'zcard')) === 1);

  const refuses = async (queue, code, message) => {
    const error = await t.throwsAsync(worker(model, { queue }), { code, message });
    t.notRegex(`${error.stack} ${JSON.stringify(error.cause)}`, /secret/);
  };
  await refuses(`redis://:secret@${address}`, 'QUEUE_FAILED', /WRONGPASS/);
  await refuses(`redis://${address}`, 'QUEUE_FAILED', /NOAUTH/);
  await refuses(`redis://${address}/secret@${address}`, 'INVALID_ARGUMENT', /percent-encoded/);
  await redis.stop();
  await refuses(`redis://:secret@${address}`, 'QUEUE_FAILED', /ECONNREFUSED/);
  await until(() => idle.stderr.includes('Lost'));
  t.is(await idle.kill('SIGTERM'), 0, 'a worker stops even while Redis is away');
});

redisTest("a user's password may come from the environment, and one in the URL wins", async (t) => {
  const redis = await startRedis(t);
  await redis.client.acl('SETUSER', 'alice', 'on', '>50%:@ é', '~*', '&*', '+@all');
  const env = { ...process.env, POLYSEME_QUEUE_PASSWORD: '50%:@ é' };
  for (const queue of [`redis://alice@127.0.0.1:${redis.port}`, redis.url]) {
    const running = startPolyseme(t, ['worker', '--model', folder, '--queue', queue], { env });
    await until(() => running.stderr.includes('\n'));
    t.regex(running.stderr, /^Working for redis:\/\/127/);
  }
});

test('rediss:// tells the server its name, but not an address', async (t) => {
  const names = [];
  const SNICallback = (name, done) => {
    names.push(name);
    done(new Error('It has no certificate.'));
  };
  const server = createTlsServer({ SNICallback }).listen(0, '127.0.0.1');
  t.teardown(() => server.close());
  await once(server, 'listening');
  for (const host of ['localhost', '127.0.0.1']) {
    const queue = `rediss://${host}:${server.address().port}`;
    await t.throwsAsync(worker(model, { queue }), { code: 'QUEUE_FAILED' });
  }
  t.deepEqual(names, ['localhost']);
});

redisTest('JSON, Parquet and a concordance come out as they do with no queue', async (t) => {
  const { url: queue } = await startRedis(t);
  const input = fileWith('in.jsonl', jsonl(documents(100)));
  const running = startWorker(t, queue);
  for (const name of ['out.json', 'out.parquet']) {
    const [queued, local] = [freshPath(name), freshPath(name)];
    const options = { sense: ['money', 'language'], offsets: 'codepoints' };
    t.true((await tagOnQueue(model, input, { ...options, output: queued, queue })).spans > 0);
    await tagFiles(model, input, { ...options, output: local });
    t.deepEqual(readFileSync(queued), readFileSync(local));
  }
  await running.stop();
});
