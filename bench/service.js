// node bench/service.js [--requests N] [--sentences N] [--seconds N] [--seed N] [--threads N]
// The service's memory over many requests, its latency against load, and what overload does to it.
import { once } from 'node:events';
import { request } from 'node:http';
import { availableParallelism, cpus } from 'node:os';
import { setTimeout } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { chunks } from '../dist/base/collections.js';
import { Random } from '../dist/base/random.js';
import { fail } from '../scripts/shell.mjs';
import { median, readTexts } from './speed/common.js';
import { requestOf, sendAtRate, sendInTurn, startService } from './speed/http-load.js';

const CLIENTS = 64;
const LOADS = [0.05, 0.25, 0.5, 0.75, 0.9];
const OVERLOAD = 3;
const OVERLOAD_PERIODS = 6;
const HUGE_CHARS = 8e6;
const FLAT_WITHIN = 0.1;

const defaults = {
  requests: 100_000,
  sentences: 20_000,
  seconds: 5,
  seed: 1,
  threads: availableParallelism(),
};
const { values } = parseArgs({
  options: Object.fromEntries(Object.keys(defaults).map((name) => [name, { type: 'string' }])),
});
const [count, sentences, seconds, seed, threads] = Object.entries(defaults).map(([name, value]) =>
  Number(values[name] ?? value),
);
if (!process.env.POLYSEME_DATA) fail('Set POLYSEME_DATA: the sentences come from its en/corpus.');

// Sentences come round again, so that the filling of the word caches does not hide a leak.
const texts = (await readTexts(seed, Math.ceil(sentences / 6))).flat();
const distinct = texts.map(requestOf);
const requests = Array.from({ length: count }, (_, i) => distinct[i % distinct.length]);
const service = await startService(threads);
const random = new Random(seed);

async function endure() {
  const rows = [];
  let sent = 0;
  for (const part of chunks(requests, Math.ceil(count / 10))) {
    const { rate } = await sendInTurn(service.url, part, CLIENTS);
    sent += part.length;
    rows.push({ requests: sent, 'answers/s': Math.round(rate), MB: await service.memoryMb() });
  }
  return rows;
}

async function offer(load, rate, duration) {
  const run = await sendAtRate(service.url, requests, rate, duration, random);
  const { 200: answered, 429: refused = [], ...others } = run.latenciesMs;
  if (Object.keys(others).length > 0) fail(`The service answered ${Object.keys(others)}.`);
  answered.sort((a, b) => a - b);
  const quantile = (share) => Number(answered[Math.floor(share * answered.length)].toFixed(1));
  return {
    load: `${Math.round(100 * load)}%`,
    'sent/s': Math.round((answered.length + refused.length) / duration),
    '200s/s': Math.round(answered.length / run.seconds),
    '429s/s': Math.round(refused.length / run.seconds),
    'p50 ms': quantile(0.5),
    'p99 ms': quantile(0.99),
    "generator's cores": Number(run.ownCores.toFixed(2)),
  };
}

async function offerBesideHuge(load, rate) {
  const text = ''.padEnd(HUGE_CHARS, `${texts.join(' ')} `);
  const huge = request(`${service.url}/v1/tag`, { method: 'POST' })
    .on('response', (answer) => {
      // The answer is streamed, so it begins at once.
      answer.resume().on('end', () => fail('The huge document ended too soon. Lower --seconds.'));
    })
    .on('error', () => {}) // it ends by hanging up
    .end(JSON.stringify({ text }));
  await once(huge, 'finish');
  const row = await offer(load, rate, seconds);
  huge.destroy();
  return { ...row, load: `${row.load}, beside a huge document` };
}

async function watchMemory(periods) {
  const rows = [];
  for (let period = 1; period <= periods; period++) {
    await setTimeout(1000 * seconds);
    rows.push({ seconds: period * seconds, MB: await service.memoryMb() });
  }
  return rows;
}

/** Memory rises and falls with garbage collection, so it is the peaks that are compared. */
function showMemory(title, rows) {
  const sizes = rows.map(({ MB }) => MB);
  const [first, second] = [...chunks(sizes, rows.length / 2)].map((half) => Math.max(...half));
  console.log(`${title}: a peak of ${first} MB in the first half, and of ${second} in the second`);
  console.table(rows);
  if (second > first * (1 + FLAT_WITHIN)) process.exitCode = 1;
}

console.log(`${cpus()[0].model}, ${threads} threads`);
const endurance = await endure();
showMemory(`${CLIENTS} clients`, endurance);

const capacity = median(endurance.map((row) => row['answers/s']));
const latencies = [];
for (const load of LOADS) latencies.push(await offer(load, load * capacity, seconds));
const [overloaded, memory] = await Promise.all([
  offer(OVERLOAD, OVERLOAD * capacity, OVERLOAD_PERIODS * seconds),
  watchMemory(OVERLOAD_PERIODS),
]);
latencies.push(overloaded, await offerBesideHuge(0.25, 0.25 * capacity));
console.log(`Latency of the 200s, against a capacity of ${capacity} a second`);
console.table(latencies);
showMemory(`At ${OVERLOAD} times capacity, with only 200s and 429s`, memory);
await service.stop();
