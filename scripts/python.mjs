// Python only fetches LibTorch and tools, and runs peers and reference checks.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { attempt, cachePath, fail, python, run, unlessDone } from './shell.mjs';

const TORCH_VERSION = '2.13.0';
const SUPPORTED_MINORS = [11, 12, 13, 14];
const PIP_INSTALL = ['-m', 'pip', 'install', '--quiet', '--disable-pip-version-check'];
// On Linux the plain package is a CUDA build of several GB; PyTorch's own index has a small one.
const CPU_WHEEL = [
  `torch==${TORCH_VERSION}+cpu`,
  '--extra-index-url',
  'https://download.pytorch.org/whl/cpu',
  '--retries',
  '0',
];

function installTorch(interpreter, { libraryOnly, flags = [] }) {
  const cpuFlags = libraryOnly ? [...flags, '--no-deps'] : flags;
  if (
    process.platform === 'linux' &&
    attempt(interpreter, [...PIP_INSTALL, ...CPU_WHEEL, ...cpuFlags])
  )
    return;
  run(interpreter, [...PIP_INSTALL, `torch==${TORCH_VERSION}`, ...flags]);
}

function isSupported(folder) {
  const versions = ['torch/headeronly/version.h', 'torch/csrc/api/include/torch/version.h']
    .map((header) => join(folder, 'include', header))
    .filter(existsSync)
    .map((path) =>
      /TORCH_VERSION_MAJOR 2\s[\s\S]*?TORCH_VERSION_MINOR (\d+)/.exec(readFileSync(path, 'utf8')),
    );
  return versions.some((match) => SUPPORTED_MINORS.includes(Number(match?.[1])));
}

/** The folder with LibTorch's include/ and lib/: the user's own if there is one, else a cached copy. */
export function findLibTorch() {
  const { LIBTORCH } = process.env;
  if (LIBTORCH && !isSupported(LIBTORCH))
    fail(`LIBTORCH=${LIBTORCH} does not hold LibTorch 2.11 to 2.14.`);
  if (LIBTORCH) return resolve(LIBTORCH);

  const locate =
    'import importlib.util as u; print(u.find_spec("torch").submodule_search_locations[0])';
  const installed = spawnSync(python, ['-c', locate], { encoding: 'utf8' }).stdout?.trim();
  return installed && isSupported(installed) ? installed : fetchLibTorch();
}

/** The pinned LibTorch, from the cache. */
export function fetchLibTorch() {
  const target = cachePath(`libtorch-${TORCH_VERSION}`);
  unlessDone(
    join(target, 'done'),
    TORCH_VERSION,
    `Fetching LibTorch ${TORCH_VERSION} into ${target}`,
    () =>
      installTorch(python, {
        libraryOnly: true,
        flags: ['--target', target, '--upgrade', '--no-compile'],
      }),
  );
  return join(target, 'torch');
}

export const hasCuda = (libtorch) => existsSync(join(libtorch, 'lib', 'libtorch_cuda.so'));

/** The toolkit in CUDA_HOME, or else the few headers that the build needs, from NVIDIA's wheels. */
export function findCudaHeaders(libtorch) {
  if (process.env.CUDA_HOME) return resolve(process.env.CUDA_HOME);
  const path = ['version.py', 'build-version'].map((name) => join(libtorch, name)).find(existsSync);
  const [, major, minor] = /\+cu(\d+)(\d)\b/.exec(path ? readFileSync(path, 'utf8') : '') ?? [];
  if (!major) fail(`Cannot tell which CUDA ${libtorch} is for. Set CUDA_HOME to its toolkit.`);

  const parts = `cudart,nvrtc,cccl,${major === '12' ? 'nvcc' : 'crt'}`;
  const wheels = `cuda-toolkit[${parts}]==${major}.${minor}.*`;
  const target = cachePath(`cuda-${major}.${minor}`);
  unlessDone(join(target, 'done'), wheels, `Fetching CUDA's headers into ${target}`, () =>
    run(python, [...PIP_INSTALL, wheels, '--target', target, '--upgrade', '--no-compile']),
  );
  return join(target, 'nvidia');
}

/** A cached virtual environment with these packages. Returns its bin folder. */
export function environment(name, packages) {
  const folder = cachePath('python', name);
  const interpreter = join(folder, 'bin', 'python');
  unlessDone(
    join(folder, 'done'),
    packages.join(' '),
    `Installing ${packages.join(', ')} into ${folder}`,
    () => {
      run(python, ['-m', 'venv', folder]);
      if (packages.includes('torch')) installTorch(interpreter, { libraryOnly: false });
      run(interpreter, [...PIP_INSTALL, ...packages]);
    },
  );
  return join(folder, 'bin');
}
