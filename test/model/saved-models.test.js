// Models that earlier releases saved must go on giving their answers.
import { readdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import test from 'ava';
import { load } from '../../dist/index.js';
import { ARCHITECTURES } from '../../dist/learn/train/architectures.js';
import { FORMAT_VERSION } from '../../dist/model/manifest.js';
import { largestGap, parseJsonl } from '../support/index.js';
import { fixture } from '../support/tiny.js';

const labelsOf = ({ spans }) => spans.map(({ confidence, candidates, ...label }) => label);
const confidencesOf = ({ spans }) =>
  spans.flatMap(({ candidates }) => candidates.map(({ confidence }) => confidence));

for (const name of readdirSync(fixture('models'), { recursive: true })) {
  if (!name.endsWith('.jsonl')) continue;
  const folder = name.replace(/\.jsonl$/, '');
  test(`the model ${folder} gives its recorded answers`, async (t) => {
    const model = await load(fixture(`models/${folder}`), { device: 'cpu', precision: 'fp32' });
    for (const recorded of parseJsonl(readFileSync(fixture(`models/${name}`), 'utf8'))) {
      const answer = await model.tag(recorded.text, { top: 2 });
      t.deepEqual(labelsOf(answer), labelsOf(recorded));
      t.true(largestGap(confidencesOf(answer), confidencesOf(recorded)) < 1e-4);
    }
    await model.close();
  });
}

test('a BiLSTM, which has no int8, tags in fp32 and says so', async (t) => {
  const model = await load(fixture('models/v1/bilstm'), { device: 'cpu', precision: 'int8' });
  t.like(model.placement, { precision: 'fp32', engine: 'libtorch' });
  await model.close();
});

test('each architecture and each format version has a model', (t) => {
  const folders = readdirSync(fixture('models'), { recursive: true });
  const kinds = ['bootstrap', ...Object.keys(ARCHITECTURES), `v${FORMAT_VERSION}`];
  const missing = kinds.filter((kind) => !folders.some((folder) => basename(folder) === kind));
  t.deepEqual(missing, [], 'Run node test/fixtures/models/generate.js');
});
