// Installs the package as its users do. It compiles and compresses for minutes, so it has a script
// of its own. The tarball that it checked stays in build/.
import { execFile } from 'node:child_process';
import { existsSync, readdirSync, renameSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import test from 'ava';
import { whyUnbuildable } from '../../scripts/build-core.mjs';
import { cachePath, root } from '../../scripts/shell.mjs';
import {
  ENCODER,
  fileWith,
  folderWith,
  freshPath,
  parseJsonl,
  TARGETS,
  testIf,
} from '../support/index.js';

const installTest = testIf(
  process.env.POLYSEME_INSTALL,
  'runs in npm run test:install',
  test.serial,
);

const TEXT = 'The bank refused to lend us the money.';
const SENSE = 'bank%1:14:00::';
const PRINT_SENSE = `load().then(async (model) => {
  const { spans } = await model.tag('${TEXT}');
  console.log(spans.find(({ lemma }) => lemma === 'bank')?.sense);
});`;
const PROGRAMS = {
  'import.mts': `import { load } from 'polyseme';\n${PRINT_SENSE}`,
  'require.cts': `import { load } from 'polyseme';\n${PRINT_SENSE}`,
  'import.mjs': `import { load } from 'polyseme';\n${PRINT_SENSE}`,
  'require.cjs': `const { load } = require('polyseme');\n${PRINT_SENSE}`,
};
const TARBALL = join(root, 'build', `polyseme-${process.env.npm_package_version}.tgz`);
const PREBUILD = `node_modules/polyseme/prebuilds/${process.platform}-${process.arch}`;

const tool = (name) => join(root, 'node_modules', '.bin', name);
const run = async (cwd, command, args, env) =>
  (await promisify(execFile)(command, args, { cwd, env })).stdout.trim();

// Not the settings that `npm run` hands down, which point at this clone.
const shellEnv = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^npm_config_(?:local_prefix|loglevel)$/.test(name),
  ),
);
const npm = (cwd, ...args) => run(cwd, 'npm', args, shellEnv);

/** Only Node is on the path, and the home folder is empty. */
function bareEnv() {
  const link = freshPath('node');
  symlinkSync(process.execPath, link);
  return { PATH: dirname(link), HOME: freshPath('') };
}
const polyseme = (project, args, env) =>
  run(project, 'node_modules/.bin/polyseme', args, { ...env, ...bareEnv() });

async function projectWith(...installArgs) {
  const project = folderWith({ ...PROGRAMS, 'package.json': '{}' });
  await npm(project, 'install', ...installArgs);
  return project;
}

/** A repository of the working tree as it stands. */
async function gitUrl() {
  const repository = freshPath('');
  const git = (...args) => run(repository, 'git', args);
  await git('init');
  await git('--work-tree', root, 'add', '--all');
  await git('-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '-qm', 'All');
  return `git+file://${repository}`;
}

async function checkTags(t, project) {
  t.is(await run(project, 'node', ['import.mjs'], bareEnv()), SENSE);
  t.is(await run(project, 'node', ['require.cjs'], bareEnv()), SENSE);
  t.true((await polyseme(project, ['tag', '--text', TEXT])).includes(SENSE));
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
  await npm(root, 'pack', '--pack-destination=build');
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
  await t.notThrowsAsync(async () => {
    await run(project, tool('publint'), ['node_modules/polyseme', '--strict', '--pack=false']);
    await run(project, tool('attw'), [TARBALL, '--profile=esm-only']);
    // This fails on a declaration that imports a package that users lack.
    await run(project, tool('tsc'), [
      ...['--noEmit', '--strict', '--module', 'nodenext', 'import.mts', 'require.cts'],
      ...['--types', 'node', '--typeRoots', join(root, 'node_modules', '@types')],
    ]);
  });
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
