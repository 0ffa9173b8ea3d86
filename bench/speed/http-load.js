// A load generator that costs little, as it shares the cores with the service: requests are bytes
// made beforehand, and of an answer it reads only the status and the length.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect } from 'node:net';
import { createInterface } from 'node:readline';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { range } from '../../dist/base/collections.js';

const CLI = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));
// More than the queue has places, so that the service is the one to set the limit.
const STANDING_CONNECTIONS = 800;

/** Runs `polyseme serve` with the shipped model, on a free loopback port. */
export async function startService(threads) {
  const flags = ['--port', '0', '--device', 'cpu', '--threads', String(threads), '--no-auth'];
  const child = spawn(process.execPath, [CLI, 'serve', ...flags], { stdio: ['ignore', 2, 'pipe'] });
  process.on('exit', () => child.kill());
  const [line] = await once(createInterface(child.stderr), 'line');
  const url = /^Listening on (.*)/.exec(line)?.[1];
  if (!url) throw new Error(line);
  return {
    url,
    async memoryMb() {
      const metrics = await (await fetch(`${url}/metrics`)).text();
      return Math.round(/^polyseme_resident_memory_bytes (\d+)/m.exec(metrics)[1] / 1e6);
    },
    stop() {
      child.kill();
      return once(child, 'close');
    },
  };
}

export function requestOf(text) {
  const body = JSON.stringify({ text });
  const headers = `Host: localhost\r\nContent-Type: application/json\r\nContent-Length: ${Buffer.byteLength(body)}`;
  return Buffer.from(`POST /v1/tag HTTP/1.1\r\n${headers}\r\n\r\n${body}`);
}

const inbox = Buffer.alloc(2 ** 16);

/** A kept-alive connection with one request at a time. A failure of the socket ends the run. */
class Client {
  #unread = 0;
  #status;
  #answer;

  constructor(url) {
    const { hostname: host, port } = new URL(url);
    const onread = { buffer: inbox, callback: (length) => this.#read(length) };
    this.socket = connect({ host, port: Number(port), noDelay: true, onread });
    this.socket.on('end', () => this.socket.destroy(new Error('The service hung up.')));
  }

  /** Resolves to the status, once the whole answer has come. */
  send(request) {
    this.socket.write(request);
    return new Promise((resolve) => {
      this.#answer = resolve;
    });
  }

  #read(length) {
    if (this.#unread === 0) {
      const headLength = inbox.indexOf('\r\n\r\n') + 4;
      const head = inbox.latin1Slice(0, headLength);
      this.#status = Number(head.slice(9, 12));
      this.#unread = headLength + Number(/content-length: (\d+)/.exec(head)[1]);
    }
    this.#unread -= length;
    if (this.#unread === 0) this.#answer(this.#status);
  }
}

async function openClients(url, count) {
  const clients = [];
  for (const _ of range(count)) {
    clients.push(new Client(url));
    await once(clients.at(-1).socket, 'connect');
  }
  return clients;
}

/** Runs `drive`, which sends through the function that it is given, and keeps the score. */
async function measure(clients, drive) {
  const latenciesMs = {};
  const [startMs, startCpu] = [performance.now(), process.cpuUsage()];
  await drive(async (client, request) => {
    const sentMs = performance.now();
    const status = await client.send(request);
    latenciesMs[status] ??= [];
    latenciesMs[status].push(performance.now() - sentMs);
  });
  const seconds = (performance.now() - startMs) / 1000;
  const { user, system } = process.cpuUsage(startCpu);
  for (const { socket } of clients) socket.destroy();
  return { latenciesMs, seconds, ownCores: (user + system) / 1e6 / seconds };
}

/** Each client sends its next request when it has its last answer, which must be a 200. */
export async function sendInTurn(url, requests, clientCount) {
  const clients = await openClients(url, clientCount);
  const unsent = requests.values();
  const result = await measure(clients, (send) =>
    Promise.all(
      clients.map(async (client) => {
        for (const request of unsent) await send(client, request);
      }),
    ),
  );
  if (result.latenciesMs[200]?.length !== requests.length)
    throw new Error(`Expected only 200s, but got ${Object.keys(result.latenciesMs)}.`);
  return { ...result, rate: requests.length / result.seconds };
}

/** Sends at random moments and a mean rate, whether or not answers come, as many strangers would. */
export async function sendAtRate(url, requests, rate, seconds, random) {
  const idle = await openClients(url, STANDING_CONNECTIONS);
  return measure(idle, async (send) => {
    const answers = [];
    const startMs = performance.now();
    for (let dueMs = 0; dueMs < 1000 * seconds; ) {
      const earlyMs = startMs + dueMs - performance.now();
      if (earlyMs > 0) await setTimeout(earlyMs);
      const client = idle.pop() ?? new Client(url);
      const request = requests[random.below(requests.length)];
      answers.push(send(client, request).then(() => idle.push(client)));
      dueMs -= (1000 * Math.log(1 - random.next())) / rate;
    }
    await Promise.all(answers);
  });
}
