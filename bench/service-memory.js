// node bench/service-memory.js [SECONDS]
// The service's peak memory while its lanes are full of the costliest requests that it takes.
import { connect } from 'node:net';
import { setTimeout } from 'node:timers/promises';
import { startService } from './speed/http-load.js';

const seconds = Number(process.argv[2] ?? 20);
const LONG = 2 ** 24 - 100;
const ALL = '?top=100&details';

// Each use of "cut" has 70 candidates.
const dense = (bytes) => ({ text: 'cut '.repeat(bytes / 4) });
const onOneWord = (count) => ({ text: 'cut', spans: Array(count).fill({ start: 0, end: 3 }) });
const manyShapes = {
  text: `→${' '.repeat(1e7)}`,
  other: Array.from({ length: 330_000 }, (_, i) => ({ [`key${i}`]: {} })),
};

/** How many requests are sent at once, with which query and body. */
const LOADS = {
  'Dense text': [[8, ALL, dense(LONG)]],
  'Tiny documents': [[8, '', Array(490_000).fill({ text: 'go' })]],
  'Given spans': [[8, '', onOneWord(200_000)]],
  'Every lane, unread': [
    [8, ALL, dense(LONG)],
    [64, ALL, dense(260_000)],
    [512, ALL, dense(4000)],
  ],
  'Every lane': [
    [8, '', manyShapes],
    [64, `${ALL}&discourse`, dense(48_000)],
    [512, ALL, dense(4000)],
  ],
};

function send(url, [count, query, value], isRead) {
  const body = Buffer.from(JSON.stringify(value));
  const head = `POST /v1/tag${query} HTTP/1.1\r\nHost: localhost\r\nContent-Length: ${body.length}\r\n\r\n`;
  return Array.from({ length: count }, () => {
    const socket = connect(Number(new URL(url).port), '127.0.0.1');
    socket.write(head);
    socket.write(body);
    return isRead ? socket.resume() : socket;
  });
}

for (const [name, kinds] of Object.entries(LOADS)) {
  const service = await startService(2);
  const sockets = kinds.flatMap((kind) => send(service.url, kind, !name.endsWith('unread')));
  let peak = 0;
  for (const end = Date.now() + 1000 * seconds; Date.now() < end; await setTimeout(50))
    peak = Math.max(peak, await service.memoryMb());
  console.log(`${name}: ${peak} MB`);
  for (const socket of sockets) socket.destroy();
  await service.stop();
}
