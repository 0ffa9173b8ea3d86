// Installs the package as its users do. It compiles and compresses for minutes, so it has a script
// of its own. The tarball that it checked stays in build/.
import { existsSync, readdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { whyUnbuildable } from '../../scripts/build-core.mjs';
import { cachePath, root } from '../../scripts/shell.mjs';
import { ENCODER, fileWith, freshPath, parseJsonl, TARGETS, testIf } from '../support/index.js';
import {
  bareEnv,
  changes,
  checkTags,
  checkTypes,
  installTest,
  npm,
  polyseme,
  projectWith,
  run,
  SENSE,
  TEXT,
  tool,
} from '../support/installing.js';

const TARBALL = join(root, 'build', `polyseme-${process.env.npm_package_version}.tgz`);
const PREBUILD = `node_modules/polyseme/prebuilds/${process.platform}-${process.arch}`;

/** A repository of the working tree as it stands. */
async function gitUrl() {
  const repository = freshPath('');
  const git = (...args) => run(repository, 'git', args);
  await git('init');
  await git('--work-tree', root, 'add', '--all');
  await git('-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '-qm', 'All');
  return `git+file://${repository}`;
}

function move(folder) {
  const moved = freshPath('moved to café');
  renameSync(folder, moved);
  return moved;
}

let project;
let fromGit;

installTest('packs a tarball of under 200 MB', async (t) => {
  // Meanwhile, as compressing takes only one core.
  fromGit = gitUrl().then((url) => projectWith('--allow-git=root', url));
  fromGit.catch(() => {});
  const before = await changes();
  await npm(root, 'pack', '--pack-destination=build');
  t.is(await changes(), before);
  t.log(`${Math.round(statSync(TARBALL).size / 1e6)} MB`);
  t.true(statSync(TARBALL).size < 200e6);
});

installTest('tags with no install script, Python or compiler', async (t) => {
  project = await projectWith('--ignore-scripts', TARBALL);
  await checkTags(t, project);
});

testIf(
  !whyUnbuildable('wasm'),
  'needs clang for WebAssembly',
  installTest,
)('tags with no addons', async (t) => {
  t.is(await run(project, 'node', ['--no-addons', 'import.mjs'], bareEnv()), SENSE);
});

installTest('carries the licences of what it holds', (t) => {
  for (const path of [
    'node_modules/polyseme/licences/README.md',
    'node_modules/polyseme/lexicon/WORDNET-LICENSE',
    `${PREBUILD}/licences/node-addon-api.md`,
    `${PREBUILD}/licences/libtorch/LICENSE`,
  ])
    t.true(existsSync(join(project, path)), path);
});

installTest('publishes sound exports and types', async (t) => {
  await checkTypes(t, project);
  await t.notThrowsAsync(run(project, tool('attw'), [TARBALL, '--profile=esm-only']));
});

installTest('tags and bootstraps after the folder is moved', async (t) => {
  project = move(project);
  await checkTags(t, project);

  const targets = fileWith('targets.json', JSON.stringify(TARGETS));
  await polyseme(
    project,
    ['bootstrap', '--targets', targets, '--encoder', ENCODER, '--output', 'model'],
    { ...process.env, POLYSEME_CACHE: cachePath() }, // to reach the encoder
  );
  const tagged = await polyseme(project, ['tag', '--model', 'model', '--text', TEXT]);
  t.like(parseJsonl(tagged), [{ spans: [{ sense: 'money' }] }]);
});

installTest('doctor names a missing library and the fix', async (t) => {
  t.regex(await polyseme(project, ['doctor']), /^ok +LibTorch/m);
  const library = readdirSync(join(project, PREBUILD)).find((name) => name.startsWith('libc10.'));
  rmSync(join(project, PREBUILD, library));
  const { code, stdout } = await t.throwsAsync(polyseme(project, ['doctor']));
  t.is(code, 1);
  t.regex(stdout, /^FAILED +LibTorch .*libc10\.\w+ is missing\. Delete .* install polyseme again/m);
});

installTest("doctor says when the package is another platform's", async (t) => {
  renameSync(join(project, PREBUILD), join(project, PREBUILD, '../aix-ppc64'));
  const stdout = await polyseme(project, ['doctor']);
  t.regex(stdout, /^ok +Engine/m);
  t.true(stdout.includes(`has no build for ${process.platform}-${process.arch}. Install`));
});

installTest('builds itself when installed from a git URL, and can be moved', async (t) => {
  await checkTags(t, move(await fromGit));
});
