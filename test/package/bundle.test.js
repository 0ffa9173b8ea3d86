import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { build } from 'esbuild';
import { packageRoot } from '../../dist/base/paths.js';
import { folderWith, node } from '../support/index.js';

const PROGRAM = `import { load } from 'polyseme';
  load().then(async (model) => console.log((await model.tag('A bank.')).spans[0].lemma));`;

/** Bundles PROGRAM in a project whose parent folder is a package too, and runs it. */
async function runBundled(outfile, options) {
  const project = join(folderWith({ 'package.json': '{"name":"workspace"}' }), 'project');
  mkdirSync(join(project, 'node_modules'), { recursive: true });
  symlinkSync(packageRoot, join(project, 'node_modules/polyseme'));
  writeFileSync(join(project, 'index.js'), PROGRAM);
  await build({
    ...{ absWorkingDir: project, entryPoints: ['index.js'], outfile, ...options },
    ...{ bundle: true, platform: 'node', logLevel: 'silent' },
  });
  return node([join(project, outfile)]);
}

for (const [title, outfile, options] of [
  ['as esm', 'dist/index.mjs', { format: 'esm' }],
  ['as cjs', 'dist/index.cjs', { format: 'cjs' }],
  [
    'whole, by a tool that lacks the condition "module"',
    'dist/index.mjs',
    { format: 'esm', conditions: [], loader: { '.node': 'empty' } },
  ],
]) {
  test(`bundled ${title}, it names no folder and says how to be left out`, async (t) => {
    const { status, stderr } = await runBundled(outfile, options);
    t.is(status, 1);
    t.regex(stderr, /^PolysemeError: [^/]*--external:polyseme[^/]*$/m);
    t.notRegex(stderr, /Delete/);
  });
}

test('left out of the bundle, it works', async (t) => {
  const options = { format: 'esm', external: ['polyseme'] };
  t.like(await runBundled('dist/index.mjs', options), { stdout: 'bank\n', stderr: '' });
});
