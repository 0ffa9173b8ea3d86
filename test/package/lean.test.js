// Packs and installs the lean package. It compiles the core for each platform, so it runs with the install test.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { sum } from '../../dist/base/collections.js';
import { TARGETS as CORES, whyUnbuildable } from '../../scripts/build-core.mjs';
import { root } from '../../scripts/shell.mjs';
import { fileWith, freshPath, jsonl, TARGETS, testIf } from '../support/index.js';
import {
  bareEnv,
  changes,
  checkTags,
  checkTypes,
  installTest,
  polyseme,
  projectWith,
  run,
  SENSE,
  TEXT,
} from '../support/installing.js';
import { post } from '../support/service.js';

const leanTest = testIf(!whyUnbuildable('wasm'), 'needs clang for WebAssembly', installTest);
const labelled = fileWith(
  'labelled.jsonl',
  jsonl([{ text: TEXT, spans: [{ start: 4, end: 8, lemma: 'bank', gold: [SENSE] }] }]),
);

let project;

leanTest('packs without changing the clone, and installs in under 120 MB', async (t) => {
  const [folder, before] = [freshPath('tarballs'), await changes()];
  const name = await run(root, 'node', ['scripts/pack-lean.mjs', '--pack-destination', folder]);
  t.is(await changes(), before);
  project = await projectWith('--offline', '--engine-strict', join(folder, name));

  const paths = readdirSync(project, { recursive: true }).map((path) => join(project, path));
  const bytesOnDisk = sum(paths.map((path) => 512 * lstatSync(path).blocks));
  t.log(`${Math.round(bytesOnDisk / 1e6)} MB`);
  t.true(bytesOnDisk < 120e6);
});

leanTest('holds the core for each platform, and its licences', (t) => {
  const built = Object.keys(CORES).filter((target) => !whyUnbuildable(target));
  for (const name of [
    ...built.flatMap((target) => Object.values(CORES[target].files)),
    'licences/node-addon-api.md',
  ])
    t.true(existsSync(join(project, 'node_modules/polyseme/prebuilds/core', name)), name);
});

leanTest('tags, with addons and without', async (t) => {
  await checkTags(t, project);
  t.is(await run(project, 'node', ['--no-addons', 'import.mjs'], bareEnv()), SENSE);
});

leanTest('evaluates', async (t) => {
  t.regex(
    await polyseme(project, ['eval', labelled, '--report', 'report.html']),
    /^pooled +1 +1\.000 /m,
  );
});

leanTest('its trimmed dependencies still load', async (t) => {
  const folder = join(project, 'node_modules/polyseme');
  const { dependencies } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const imports = Object.keys(dependencies).map((name) => `import '${name}';`);
  await t.notThrowsAsync(run(folder, 'node', ['--input-type=module', '-e', imports.join('')]));
});

leanTest('serves with no other package installed', async (t) => {
  const options = { cwd: project, env: bareEnv() };
  const service = spawn('node_modules/.bin/polyseme', ['serve', '--port', '0'], options);
  t.teardown(() => service.kill());
  const [line] = await once(createInterface(service.stderr), 'line');
  t.regex(line, /^Listening on /);
  const url = line.split(' ').at(-1);
  t.is((await post(`${url}/v1/tag`, { text: TEXT })).body.spans[0].sense, SENSE);
  for (const path of ['/', '/metrics']) t.is((await fetch(url + path)).status, 200, path);
});

leanTest('names the full package for all that it leaves out, and writes nothing', async (t) => {
  const targets = fileWith('targets.json', JSON.stringify(TARGETS));
  const before = readdirSync(project);
  for (const args of [
    ['bootstrap', '--targets', targets, '--output', 'model'],
    ['train', '--data', labelled, '--output', 'model'],
    ['pretrain', 'vectors', '--corpus', labelled, '--output', 'vectors.txt'],
    ['discover', '--words', 'bank', '--corpus', labelled],
    ['tag', '--text', TEXT, '--precision', 'fp32'],
    ['tag', '--text', TEXT, '--device', 'cuda'],
  ]) {
    const { code, stderr } = await t.throwsAsync(polyseme(project, args));
    t.is(code, 1);
    t.regex(stderr, /lean package.* Install the full polyseme package/, args.join(' '));
  }
  t.deepEqual(readdirSync(project), before);
  t.regex(await polyseme(project, ['doctor']), /^ok +LibTorch .*lean package/m);
});

leanTest('publishes sound exports and types', (t) => checkTypes(t, project));
