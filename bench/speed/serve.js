// The `serve-vs-library` row: 64 HTTP clients with a sentence each, against `tagAll` on the same.
import { deepStrictEqual } from 'node:assert';
import { load } from '../../dist/index.js';
import { median, readTexts } from './common.js';
import { requestOf, sendInTurn, startService } from './http-load.js';

const CLIENTS = 64;
const SENTENCES_PER_RUN = 4000;

async function tagAllRate(model, texts) {
  const startMs = performance.now();
  for await (const _ of model.tagAll(texts));
  return texts.length / ((performance.now() - startMs) / 1000);
}

async function checkSameAnswers(model, url, texts) {
  for (const text of texts) {
    const response = await fetch(`${url}/v1/tag`, {
      method: 'POST',
      body: JSON.stringify({ text }),
    });
    deepStrictEqual(await response.json(), await model.tag(text));
  }
}

/** The load generator's time is not subtracted: it counts against the service. */
export async function serveVsLibrary({ seed, threads, scale }) {
  const slices = await readTexts(seed, SENTENCES_PER_RUN * scale);
  const model = await load(undefined, { device: 'cpu', threads });
  const service = await startService(threads);
  await checkSameAnswers(model, service.url, slices[0].slice(0, 50));
  const runs = [];
  for (const texts of slices) {
    const served = await sendInTurn(service.url, texts.map(requestOf), CLIENTS);
    runs.push({ ...served, libraryRate: await tagAllRate(model, texts) });
  }
  await Promise.all([service.stop(), model.close()]);

  const middle = (name) => median(runs.slice(1).map((run) => run[name])); // the first warms up
  console.error(`The load generator took ${middle('ownCores').toFixed(2)} of a core.`);
  return { ours: middle('rate'), peer: middle('libraryRate'), unit: 'sentences/s' };
}
