// Projects that install a tarball, as polyseme's users do.
import { execFile } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import test from 'ava';
import { root } from '../../scripts/shell.mjs';
import { folderWith, freshPath, testIf } from './index.js';

export const installTest = testIf(
  process.env.POLYSEME_INSTALL,
  'runs in npm run test:install',
  test.serial,
);

export const TEXT = 'The bank refused to lend us the money.';
export const SENSE = 'bank%1:14:00::';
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

export const tool = (name) => join(root, 'node_modules', '.bin', name);
export const run = async (cwd, command, args, env) =>
  (await promisify(execFile)(command, args, { cwd, env })).stdout.trim();

// Not the settings that `npm run` hands down, which point at this clone.
const shellEnv = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^npm_config_(?:local_prefix|loglevel)$/.test(name),
  ),
);
export const npm = (cwd, ...args) => run(cwd, 'npm', args, shellEnv);

/** Only Node is on the path, and the home folder is empty. */
export function bareEnv() {
  const link = freshPath('node');
  symlinkSync(process.execPath, link);
  return { PATH: dirname(link), HOME: freshPath('') };
}
export const polyseme = (project, args, env) =>
  run(project, 'node_modules/.bin/polyseme', args, { ...env, ...bareEnv() });

export async function projectWith(...installArgs) {
  const project = folderWith({ ...PROGRAMS, 'package.json': '{}' });
  await npm(project, 'install', ...installArgs);
  return project;
}

export async function checkTags(t, project) {
  t.is(await run(project, 'node', ['import.mjs'], bareEnv()), SENSE);
  t.is(await run(project, 'node', ['require.cjs'], bareEnv()), SENSE);
  t.true((await polyseme(project, ['tag', '--text', TEXT])).includes(SENSE));
}

export function checkTypes(t, project) {
  return t.notThrowsAsync(async () => {
    await run(project, tool('publint'), ['node_modules/polyseme', '--strict', '--pack=false']);
    // This fails on a declaration that imports a package that users lack.
    await run(project, tool('tsc'), [
      ...['--noEmit', '--strict', '--module', 'nodenext', 'import.mts', 'require.cts'],
      ...['--types', 'node', '--typeRoots', join(root, 'node_modules', '@types')],
    ]);
  });
}

/** What git shows of the working tree, to tell that packing leaves it alone. */
export const changes = () => run(root, 'git', ['-c', 'safe.directory=*', 'status', '--porcelain']);
