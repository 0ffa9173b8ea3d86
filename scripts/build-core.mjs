// Builds the int8 core for other platforms: node scripts/build-core.mjs FOLDER [TARGET...]
import { spawnSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdirSync, rmSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { fail, root, run } from './shell.mjs';

const linux = (arch, processor, debian) => ({
  compiler: `${processor}-linux-gnu-g++`,
  packages: `g++-${debian}-linux-gnu`,
  settings: { SYSTEM_NAME: 'Linux', SYSTEM_PROCESSOR: processor, SHARED_LINKER_FLAGS: '-s' },
  files: { 'core.node': `linux-${arch}.node` },
  licences: { 'node-addon-api.md': join(root, 'node_modules/node-addon-api/LICENSE.md') },
});

export const TARGETS = {
  'linux-x64': linux('x64', 'x86_64', 'x86-64'),
  'linux-arm64': linux('arm64', 'aarch64', 'aarch64'),
  wasm: {
    compiler: process.env.WASM_CXX || 'clang++-19',
    packages:
      'clang-19 lld-19 wasi-libc libc++-19-dev-wasm32 libc++abi-19-dev-wasm32 libclang-rt-19-dev-wasm32',
    settings: {
      SYSTEM_NAME: 'Generic',
      SYSTEM_PROCESSOR: 'wasm32',
      TRY_COMPILE_TARGET_TYPE: 'STATIC_LIBRARY',
      CXX_COMPILER_TARGET: 'wasm32-wasi',
      CXX_FLAGS: '-fno-exceptions -msimd128 -mbulk-memory -mnontrapping-fptoint',
    },
    files: { 'wasm.wasm': 'wasm.wasm', 'wasm-relaxed.wasm': 'wasm-relaxed.wasm' },
    licences: { 'wasi-libc.txt': '/usr/share/doc/wasi-libc/copyright' },
  },
};

/** Undefined if the target's compiler is installed. */
export function whyUnbuildable(target) {
  const { compiler, packages } = TARGETS[target];
  if (!spawnSync(compiler, ['--version']).error) return undefined;
  return `The core for ${target} needs ${compiler}. On Debian, run "apt-get install ${packages}".`;
}

/** Compiles only what has changed since the last time. */
export function buildCore(target, folder) {
  const { compiler, settings, files, licences } = TARGETS[target];
  const work = join(root, 'build', 'cross', target);
  const headers = ['node-api-headers/include', 'node-addon-api'];
  const all = {
    ...settings,
    BUILD_TYPE: 'Release',
    CXX_COMPILER: compiler,
    JS_INC: headers.map((name) => join(root, 'node_modules', name)).join(';'),
  };
  const definitions = Object.entries(all).map(([name, value]) => `-DCMAKE_${name}=${value}`);
  const quietly = { stdio: ['ignore', 'ignore', 2] };
  run('cmake', ['-S', root, '-B', work, ...definitions], quietly);
  run(
    'cmake',
    ['--build', work, '--parallel', process.env.JOBS || String(availableParallelism())],
    quietly,
  );
  mkdirSync(join(folder, 'licences'), { recursive: true });
  for (const [built, name] of Object.entries(files)) {
    rmSync(join(folder, name), { force: true }); // a running process keeps the old file
    copyFileSync(join(work, built), join(folder, name));
  }
  // Slim images drop the documentation of system packages.
  for (const [name, path] of Object.entries(licences)) {
    if (existsSync(path)) copyFileSync(path, join(folder, 'licences', name));
    else console.error(`${path} is missing. Add that licence before you publish.`);
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const [folder, ...named] = process.argv.slice(2);
  const known = Object.keys(TARGETS);
  if (!folder || named.some((target) => !known.includes(target)))
    fail(`Name a folder, and then any of ${known.join(', ')}.`);
  for (const target of named.length > 0 ? named : known) {
    const reason = whyUnbuildable(target);
    if (reason) fail(reason);
    buildCore(target, resolve(folder));
  }
}
