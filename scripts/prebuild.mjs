// Fills prebuilds/ for `npm pack`: both addons, WebAssembly, and all that they need to run on another machine.
import { copyFileSync, cpSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { buildCore, whyUnbuildable } from './build-core.mjs';
import { fetchLibTorch, findLibTorch, hasCuda } from './python.mjs';
import { root, run } from './shell.mjs';

const IS_LIBRARY = /\.(?:so|dylib)\b/;
const IS_UNUSED = /^libtorch\.|python|test|global_deps|shm|aoti|backend_with_compiler/;

function addAddon(folder) {
  // Installing swaps the absolute rpath for a relative one.
  run('cmake', ['--install', 'build/cmake', '--strip', '--prefix', folder]);
  mkdirSync(join(folder, 'licences'));
  copyFileSync(
    'node_modules/node-addon-api/LICENSE.md',
    join(folder, 'licences/node-addon-api.md'),
  );
}

/** The package still works on this platform without WebAssembly, as an install from git needs. */
function addCore(folder) {
  const name = `${process.platform}-${process.arch}.node`;
  mkdirSync(folder, { recursive: true });
  copyStripped(join('build/core', name), join(folder, name));
  const reason = whyUnbuildable('wasm');
  if (reason) console.error(`This package will have no WebAssembly. ${reason}`);
  else buildCore('wasm', folder);
}

function addRuntime(libtorch, folder) {
  for (const name of readdirSync(join(libtorch, 'lib'))) {
    if (!IS_LIBRARY.test(name) || IS_UNUSED.test(name)) continue;
    // Only this one gains by it, and strip can break the libraries that a wheel has patched.
    const copy = name.startsWith('libtorch_cpu.') ? copyStripped : copyFileSync;
    copy(join(libtorch, 'lib', name), join(folder, name));
  }
}

function copyStripped(from, to) {
  if (process.platform !== 'darwin') return run('strip', ['-o', to, from]);
  run('strip', ['-x', '-o', to, from]);
  run('codesign', ['--force', '--sign', '-', to]);
}

function addRuntimeLicences(libtorch, folder) {
  const packages = dirname(libtorch);
  const wheel = readdirSync(packages).find((name) => /^torch-.*\.dist-info$/.test(name));
  if (!wheel)
    return console.error(`${libtorch} has no licence files. Add them before you publish.`);
  cpSync(join(packages, wheel, 'licenses'), join(folder, 'licences/libtorch'), { recursive: true });
}

// An installed PyTorch is passed over: it may be a CUDA build, or lean on libraries elsewhere.
process.env.LIBTORCH ||= fetchLibTorch();
const libtorch = findLibTorch();
process.chdir(root);
run(process.execPath, ['scripts/setup.mjs']);
rmSync('prebuilds', { recursive: true, force: true });
addCore(join(root, 'prebuilds', 'core'));

if (hasCuda(libtorch)) {
  const { CUDA_PREBUILDS, libtorchVersion } = await import('../dist/engine/cuda-prebuild.js');
  const version = libtorchVersion(libtorch);
  console.error(`This package will need PyTorch or LibTorch ${version} wherever it runs.`);
  addAddon(CUDA_PREBUILDS);
  renameSync(join(CUDA_PREBUILDS, 'polyseme.node'), join(CUDA_PREBUILDS, `${version}.node`));
} else {
  const folder = join(root, 'prebuilds', `${process.platform}-${process.arch}`);
  addAddon(folder);
  addRuntime(libtorch, folder);
  addRuntimeLicences(libtorch, folder);
}
