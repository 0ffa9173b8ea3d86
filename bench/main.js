// npm run bench -- [--json] [--only NAME,NAME...] [--seed N] [--threads N] [--avx2] [--scale SHARE]
import { availableParallelism, cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { fail } from '../scripts/shell.mjs';
import { bilstmVsPytorch } from './speed/bilstm.js';
import { encodeVsOpenvino, encodeVsTransformersJs, encodeVsTunedOrt } from './speed/encode.js';
import { gpuEncodeVsPytorch, gpuLatencyVsPytorch, gpuTrainVsPytorch } from './speed/gpu.js';
import { serveVsLibrary } from './speed/serve.js';
import {
  gpuTagVsPytorch,
  latencyVsTransformersJs,
  tagFastVsOpenvino,
  tagVsGlossBert,
  tagVsOpenvino,
  wasmVsOrtWeb,
} from './speed/tag.js';
import { trainVsPytorch } from './speed/train.js';
import { word2vecVsGensim } from './speed/word2vec.js';

/** Each row's measurement, and the ratio that it aims at. */
const ROWS = {
  'encode-vs-openvino': [encodeVsOpenvino, 1.5],
  'encode-vs-tuned-ort': [encodeVsTunedOrt, 2.4],
  'encode-vs-transformers-js': [encodeVsTransformersJs, 12],
  'tag-vs-openvino': [tagVsOpenvino, 2],
  'tag-fast-vs-openvino': [tagFastVsOpenvino, 2.5],
  'wasm-vs-ort-web': [wasmVsOrtWeb, 2],
  'tag-vs-glossbert': [tagVsGlossBert, 12_000],
  'latency-vs-transformers-js': [latencyVsTransformersJs, 5],
  'train-vs-pytorch': [trainVsPytorch, 2.5],
  'bilstm-vs-pytorch': [bilstmVsPytorch, 2],
  'word2vec-vs-gensim': [word2vecVsGensim, 2],
  'serve-vs-library': [serveVsLibrary, 0.8],
  'gpu-encode-vs-pytorch': [gpuEncodeVsPytorch, 1.5],
  'gpu-tag-vs-pytorch': [gpuTagVsPytorch, 2],
  'gpu-latency-vs-pytorch': [gpuLatencyVsPytorch, 4],
  'gpu-train-vs-pytorch': [gpuTrainVsPytorch, 2],
};

const { values, positionals } = parseArgs({
  allowPositionals: true, // the names after the first of `--only A B`
  options: {
    json: { type: 'boolean' },
    only: { type: 'string', multiple: true, default: [] },
    seed: { type: 'string', default: '1' },
    threads: { type: 'string', default: String(availableParallelism()) },
    avx2: { type: 'boolean' },
    scale: { type: 'string', default: '1' },
  },
});
const named = [...values.only, ...positionals].flatMap((list) => list.split(','));
for (const name of named) {
  if (!ROWS[name]) fail(`No row is named ${name}. The rows are ${Object.keys(ROWS).join(', ')}.`);
}
const settings = Object.fromEntries(
  ['seed', 'threads', 'scale'].map((name) => [name, Number(values[name])]),
);
if (values.avx2)
  Object.assign(process.env, { POLYSEME_ENGINE: 'avx2', ONEDNN_MAX_CPU_ISA: 'AVX2' });

function measure(name) {
  if (!process.env.POLYSEME_DATA) return { skipped: 'POLYSEME_DATA is not set' };
  if (values.avx2 && !name.endsWith('-openvino'))
    return { skipped: '--avx2 holds no peer but OpenVINO to AVX2' };
  return ROWS[name][0](settings);
}

const rows = [];
for (const name of named.length > 0 ? named : Object.keys(ROWS)) {
  const { skipped, ours, peer, unit } = await measure(name);
  if (skipped) {
    console.error(`${name}: skipped, as ${skipped}.`);
    continue;
  }
  const row = {
    name,
    ours: Number(ours.toPrecision(4)),
    peer: Number(peer.toPrecision(4)),
    unit,
    ratio: Number((ours / peer).toFixed(2)),
  };
  console.error(`${name}: ${row.ours} against ${row.peer} ${unit}, a ratio of ${row.ratio}.`);
  rows.push(row);
}

if (values.json) {
  console.log(JSON.stringify({ rows }));
} else {
  console.log(`${cpus()[0].model}, ${values.threads} threads`);
  console.table(rows.map((row) => ({ ...row, target: ROWS[row.name][1] })));
}
