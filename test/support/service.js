import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { serve } from '../../dist/index.js';

/** A service on a free loopback port, which ends with the test. */
export async function startService(t, options) {
  const service = await serve({ port: 0, threads: 1, ...options });
  t.teardown(() => service.close());
  return service.url;
}

/** Strings and buffers are sent as they are, and all else as JSON. */
export async function post(url, body, options) {
  const isRaw = typeof body === 'string' || Buffer.isBuffer(body);
  const response = await fetch(url, {
    method: 'POST',
    body: isRaw ? body : JSON.stringify(body),
    ...options,
  });
  return { status: response.status, headers: response.headers, body: await response.json() };
}

/** A request to tag whose body the test writes when it likes. With no `bytes`, it is chunked. */
export function openRequest(url, bytes) {
  const headers = bytes === undefined ? {} : { 'content-length': bytes };
  const upload = request(`${url}/v1/tag`, { method: 'POST', headers });
  upload.flushHeaders();
  const answer = once(upload, 'response').then(async ([response]) => ({
    status: response.statusCode,
    body: JSON.parse(await text(response)),
  }));
  answer.catch(() => {}); // a test may hang up instead
  return { upload, answer };
}

export async function metric(url, name) {
  const lines = (await (await fetch(`${url}/metrics`)).text()).split('\n');
  const line = lines.find((candidate) => candidate.startsWith(`polyseme_${name} `));
  return Number(line?.split(' ')[1] ?? 0);
}

export async function untilMetric(url, name, value) {
  while ((await metric(url, name)) !== value) await setTimeout(10);
}
