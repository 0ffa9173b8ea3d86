// npm run bench -- [--json] [--only NAME] [--seed N] [--threads N]
import { availableParallelism, cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { fail } from '../scripts/shell.mjs';
import { bilstmVsPytorch } from './speed/bilstm.js';
import { encodeVsTransformersJs, encodeVsTunedOrt } from './speed/encode.js';

const ROWS = {
  'encode-vs-tuned-ort': encodeVsTunedOrt,
  'encode-vs-transformers-js': encodeVsTransformersJs,
  'bilstm-vs-pytorch': bilstmVsPytorch,
};

const { values } = parseArgs({
  options: {
    json: { type: 'boolean' },
    only: { type: 'string' },
    seed: { type: 'string', default: '1' },
    threads: { type: 'string', default: String(availableParallelism()) },
  },
});
if (values.only && !ROWS[values.only])
  fail(`No row is named ${values.only}. The rows are ${Object.keys(ROWS).join(', ')}.`);

const rows = [];
for (const [name, measure] of Object.entries(ROWS)) {
  if (values.only && name !== values.only) continue;
  if (!process.env.POLYSEME_DATA) {
    console.error(`${name}: skipped, as POLYSEME_DATA is not set.`);
    continue;
  }
  const { ours, peer, unit } = await measure({
    seed: Number(values.seed),
    threads: Number(values.threads),
  });
  rows.push({
    name,
    ours: Math.round(ours),
    peer: Math.round(peer),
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
