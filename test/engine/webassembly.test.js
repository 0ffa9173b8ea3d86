// Tagging where no addon loads.
import { join } from 'node:path';
import test from 'ava';
import { int8Engines } from '../../dist/engine/core.js';
import { load } from '../../dist/index.js';
import { CLI, LIBRARY, node, parseJsonl, polyseme, testIf } from '../support/index.js';
import { fixture } from '../support/tiny.js';

const wasmTest = testIf(
  [...int8Engines()].includes('wasm'),
  'needs clang for WebAssembly',
  test.serial,
);

const TEXT = 'The bank refused to lend us the money, so we sat on the bank of the river.';
const sensesOf = ({ spans }) => spans.map(({ sense }) => sense);
const withoutAddons = (code) =>
  node([
    '--no-addons',
    '--input-type=module',
    '-e',
    `const { load } = await import('${LIBRARY}'); ${code}`,
  ]);

wasmTest('the command tags under --no-addons, as it does with them', async (t) => {
  const { status, stdout } = await node(['--no-addons', CLI, 'tag', '--text', TEXT]);
  t.is(status, 0);
  const model = await load();
  t.deepEqual(sensesOf(parseJsonl(stdout)[0]), sensesOf(await model.tag(TEXT)));
  await model.close();
});

wasmTest('doctor names the engine, and why it is not an addon', async (t) => {
  const { status, stdout } = await node(['--no-addons', CLI, 'doctor']);
  t.is(status, 0);
  t.regex(stdout, /^ok +Engine +wasm\S* \(.*addon.*\); tagged/m);
  t.regex(stdout, /^ok +LibTorch +needed to learn, but addons are turned off/m);
});

wasmTest('several threads give the same answers, and leave the event loop free', async (t) => {
  const { stdout } = await withoutAddons(`
    const text = Array.from({ length: 150 }, (_, n) => 'The bank lent us ' + n + ' pounds.').join(' ');
    const answers = [];
    const shares = [];
    for (const threads of [1, 3]) {
      const model = await load('default', { threads }); // never closed, and the program still ends
      const before = performance.eventLoopUtilization();
      answers.push(JSON.stringify(await model.tag(text)));
      shares.push(performance.eventLoopUtilization(before).utilization);
    }
    console.log(answers[0] === answers[1], shares[0] < 0.5);`);
  t.is(stdout, 'true true\n');
});

wasmTest('what needs LibTorch says so', async (t) => {
  const { stdout } = await withoutAddons(`
    for (const [name, precision] of [['default', 'fp32'], [${JSON.stringify(fixture(join('models', 'v1', 'bilstm')))}]])
      await load(name, { precision }).catch((error) => console.log(error.code, error.message));`);
  t.is(stdout.match(/^ADDON_UNAVAILABLE .*need LibTorch.*--no-addons/gm).length, 2);
});

wasmTest('a tokenizer that needs its library says so', async (t) => {
  const path = JSON.stringify(fixture('tokenizers/bpe.json'));
  const { stdout } = await withoutAddons(`
    const { subwordTokenizer } = await import(new URL('tokenizers/subwords.js', '${LIBRARY}'));
    const { readFileSync } = await import('node:fs');
    await subwordTokenizer(readFileSync(${path}, 'utf8'), 'bpe.json').catch((error) => console.log(error.message));`);
  t.regex(stdout, /^bpe\.json needs the tokenizers package/);
});

wasmTest("under Node's permission model, it tags on threads or names the flag", async (t) => {
  const flags = process.allowedNodeEnvironmentFlags;
  const permission = flags.has('--permission') ? '--permission' : '--experimental-permission';
  const tag = (...allowed) =>
    node([permission, '--allow-fs-read=*', ...allowed, CLI, 'tag', '--text', TEXT]);
  t.regex((await tag()).stderr, /--allow-addons or --allow-worker/);
  t.regex((await tag('--allow-worker')).stdout, /bank%1:14:00::/);
});

test('an engine that cannot run here is refused, with those that can', async (t) => {
  const { status, stderr } = await polyseme(['tag', '--text', TEXT, '--device', 'cpu'], {
    env: { POLYSEME_ENGINE: 'abacus' },
  });
  t.not(status, 0);
  t.true(stderr.includes(`name one of ${[...int8Engines()].join(', ')}.`));
});
