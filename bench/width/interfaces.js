// node bench/width/interfaces.js NAME FILE: labels a file's documents in a way that no one command does.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { Writable } from 'node:stream';
import { load, readDocuments, serve, tagOnQueue, worker } from '../../dist/index.js';

async function overHttp(bodies) {
  const service = await serve({ port: 0 });
  for await (const body of bodies) {
    const request = { method: 'POST', body: JSON.stringify(body) };
    const response = await fetch(`${service.url}/v1/tag`, request);
    if (!response.ok) throw new Error(await response.text());
    await response.body.pipeTo(new WritableStream());
  }
  await service.close();
}

async function startRedis() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  const server = spawn('redis-server', ['--bind', '127.0.0.1', '--port', port, '--save', '']);
  for await (const text of server.stdout.iterator({ destroyOnReturn: false }))
    if (text.includes('Ready to accept')) break;
  process.on('exit', () => server.kill());
  return `redis://127.0.0.1:${port}`;
}

export const INTERFACES = {
  async 'tagAll()'(path) {
    for await (const _ of (await load()).tagAll(readDocuments(path)));
  },
  async 'tag(), one at a time'(path) {
    const model = await load();
    for await (const document of readDocuments(path)) await model.tag(document);
  },
  'HTTP, one at a time': (path) => overHttp(readDocuments(path)),
  async 'HTTP, as one list'(path) {
    const documents = [];
    for await (const document of readDocuments(path)) documents.push(document);
    await overHttp([documents]);
  },
  async 'a queue and one worker'(path) {
    const [model, queue] = await Promise.all([load(), startRedis()]);
    void worker(model, { queue });
    const output = new Writable({ write: (_piece, _encoding, done) => done() });
    await tagOnQueue(model, path, { queue, output });
  },
};

if (process.argv[1] === import.meta.filename) {
  await INTERFACES[process.argv[2]](process.argv[3]);
  process.exit();
}
