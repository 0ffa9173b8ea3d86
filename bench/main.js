// npm run bench -- [--json] [--only NAME]... [--seed N] [--threads N]
import { availableParallelism, cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { fail } from '../scripts/shell.mjs';
import { bilstmVsPytorch } from './speed/bilstm.js';
import { encodeVsTransformersJs, encodeVsTunedOrt } from './speed/encode.js';
import { gpuEncodeVsPytorch, gpuLatencyVsPytorch, gpuTrainVsPytorch } from './speed/gpu.js';
import { serveVsLibrary } from './speed/serve.js';
import {
  gpuTagVsPytorch,
  latencyVsTransformersJs,
  tagVsGlossBert,
  tagVsTunedOrt,
} from './speed/tag.js';
import { trainVsPytorch } from './speed/train.js';
import { word2vecVsGensim } from './speed/word2vec.js';

const ROWS = {
  'encode-vs-tuned-ort': encodeVsTunedOrt,
  'encode-vs-transformers-js': encodeVsTransformersJs,
  'tag-vs-tuned-ort': tagVsTunedOrt,
  'tag-vs-glossbert': tagVsGlossBert,
  'latency-vs-transformers-js': latencyVsTransformersJs,
  'train-vs-pytorch': trainVsPytorch,
  'bilstm-vs-pytorch': bilstmVsPytorch,
  'word2vec-vs-gensim': word2vecVsGensim,
  'serve-vs-library': serveVsLibrary,
  'gpu-encode-vs-pytorch': gpuEncodeVsPytorch,
  'gpu-tag-vs-pytorch': gpuTagVsPytorch,
  'gpu-latency-vs-pytorch': gpuLatencyVsPytorch,
  'gpu-train-vs-pytorch': gpuTrainVsPytorch,
};

const { values } = parseArgs({
  options: {
    json: { type: 'boolean' },
    only: { type: 'string', multiple: true },
    seed: { type: 'string', default: '1' },
    threads: { type: 'string', default: String(availableParallelism()) },
  },
});
const names = values.only ?? Object.keys(ROWS);
for (const name of names) {
  if (!ROWS[name]) fail(`No row is named ${name}. The rows are ${Object.keys(ROWS).join(', ')}.`);
}

const rows = [];
for (const name of names) {
  const { skipped, ours, peer, unit } = process.env.POLYSEME_DATA
    ? await ROWS[name]({ seed: Number(values.seed), threads: Number(values.threads) })
    : { skipped: 'POLYSEME_DATA is not set' };
  if (skipped) {
    console.error(`${name}: skipped, as ${skipped}.`);
    continue;
  }
  rows.push({
    name,
    ours: Number(ours.toPrecision(4)),
    peer: Number(peer.toPrecision(4)),
    unit,
    ratio: Number((ours / peer).toFixed(2)),
  });
}

if (values.json) {
  console.log(JSON.stringify({ rows }));
} else {
  console.log(`${cpus()[0].model}, ${values.threads} threads`);
  console.table(rows);
}
