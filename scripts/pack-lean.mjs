// npm run pack:lean -- [--pack-destination DIR]
// One tarball for every platform, which tags, evaluates and serves. It is put together outside the clone.
import {
  copyFileSync,
  cpSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { senseEncoderPath } from '../dist/base/paths.js';
import { withScratchFolder } from '../dist/base/temporary.js';
import { buildCore, TARGETS, whyUnbuildable } from './build-core.mjs';
import { fail, root, run } from './shell.mjs';

// They serve only a clone, or LibTorch's addon.
const DROPPED_FIELDS = ['scripts', 'devDependencies', 'overrides', 'ava', 'binary'];
const SERVICE_PACKAGES = ['fastify', 'prom-client'];
const UNUSED_FOLDER =
  /node_modules\/(?:@[^/]+\/)?[^/@]+\/(?:tests?|docs?|examples?|benchmarks?|coverage)$/;
const UNUSED_FILE = /(?:\.map|(?<!\.d)\.[cm]?ts|\/(?:readme|changelog|history)\.md)$/i;
// Without them, TypeScript checks `polyseme/fastify` against the user's own Fastify.
const FASTIFY_TYPES = /node_modules\/fastify\/.*\.d\.ts$/;

const without = (record, names) =>
  Object.fromEntries(Object.entries(record).filter(([name]) => !names.includes(name)));

const npm = (cwd, ...args) =>
  run('npm', [...args, `--prefix=${cwd}`, '--loglevel=error'], {
    cwd,
    stdio: ['ignore', 'ignore', 2],
  });

/** It brings the service's packages, but not `tokenizers`, which is 65 MB and which English does not need. */
function leanManifest(full) {
  const { dependencies, peerDependencies, peerDependenciesMeta } = full;
  return {
    ...without(full, DROPPED_FIELDS),
    dependencies: {
      ...without(dependencies, ['tokenizers', 'node-gyp-build']),
      ...Object.fromEntries(SERVICE_PACKAGES.map((name) => [name, peerDependencies[name]])),
    },
    bundleDependencies: true,
    peerDependencies: {
      ...without(peerDependencies, SERVICE_PACKAGES),
      tokenizers: dependencies.tokenizers,
    },
    peerDependenciesMeta: {
      ...without(peerDependenciesMeta, SERVICE_PACKAGES),
      tokenizers: { optional: true },
    },
  };
}

/** WebAssembly stands in for any addon, so it alone must be built. */
function addCores(folder) {
  const whyNoWasm = whyUnbuildable('wasm');
  if (whyNoWasm) fail(whyNoWasm);
  for (const target of Object.keys(TARGETS)) {
    const reason = whyUnbuildable(target);
    console.error(
      reason ? `This package will use WebAssembly on ${target}. ${reason}` : `Building ${target}`,
    );
    if (!reason) buildCore(target, folder);
  }
}

function addFiles({ files }, stage) {
  const own = files.filter((name) => !name.startsWith('!') && name !== 'prebuilds');
  const filter = (path) => path !== senseEncoderPath;
  for (const name of ['README.md', 'LICENSE', ...own])
    cpSync(join(root, name), join(stage, name), { recursive: true, dereference: true, filter });
}

/** The lock file's versions go into the tarball, less their tests and sources, which are half their size. */
function addDependencies({ dependencies }, stage) {
  writeFileSync(join(stage, 'package.json'), JSON.stringify({ dependencies }));
  copyFileSync(join(root, 'package-lock.json'), join(stage, 'package-lock.json'));
  npm(stage, 'install', '--ignore-scripts', '--prefer-offline', '--no-audit', '--no-fund');
  const folder = join(stage, 'node_modules');
  for (const name of readdirSync(folder, { recursive: true })) {
    const path = join(folder, name);
    if ([UNUSED_FOLDER, UNUSED_FILE, FASTIFY_TYPES].some((pattern) => pattern.test(path)))
      rmSync(path, { recursive: true, force: true });
  }
}

const { values } = parseArgs({ options: { 'pack-destination': { type: 'string' } } });
const given = values['pack-destination'];
const destination = given ? resolve(process.env.INIT_CWD ?? '', given) : root;
mkdirSync(destination, { recursive: true });

const full = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
const stem = `${full.name}-${full.version}`;
await withScratchFolder(async (stage) => {
  addCores(join(stage, 'prebuilds', 'core'));
  addFiles(full, stage);
  const lean = leanManifest(full);
  addDependencies(lean, stage);
  writeFileSync(join(stage, 'package.json'), `${JSON.stringify(lean, null, 2)}\n`);
  npm(stage, 'pack', '--pack-destination=.');
  copyFileSync(join(stage, `${stem}.tgz`), join(destination, `${stem}-lean.tgz`));
});
console.log(`${stem}-lean.tgz`);
