// Does whatever part of the set-up is missing or out of date, and nothing else.
// The lean package builds its own cores, so it gives --no-libtorch.
import {
  chmodSync,
  copyFileSync,
  mkdirSync,
  readdirSync,
  rmSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { availableParallelism } from 'node:os';
import { dirname, join } from 'node:path';
import { buildCore, whyUnbuildable } from './build-core.mjs';
import { findCudaHeaders, findLibTorch, hasCuda } from './python.mjs';
import { root, run, unlessDone } from './shell.mjs';

process.chdir(root);

/** Changes whenever a file under these paths does. */
function stateOf(...paths) {
  const files = paths.flatMap((path) =>
    statSync(path).isDirectory()
      ? readdirSync(path, { recursive: true }).map((name) => join(path, name))
      : [path],
  );
  return files
    .map((file) => `${file} ${statSync(file).mtimeMs}\n`)
    .sort()
    .join('');
}

function replace(path, source) {
  mkdirSync(dirname(path), { recursive: true });
  rmSync(path, { force: true }); // a running process keeps the old file
  copyFileSync(source, path);
}

const tool = (name) => join(root, 'node_modules', '.bin', name);

unlessDone('node_modules/.stamp', stateOf('package-lock.json'), 'Installing packages', () =>
  run('npm', [
    'ci',
    '--ignore-scripts',
    '--include=dev',
    '--loglevel=error',
    '--no-audit',
    '--no-fund',
    '--no-dry-run', // `npm pack --dry-run` hands its flag down
  ]),
);

function buildAddons() {
  const libtorch = findLibTorch();
  const strict = process.env.CI ? 'ON' : 'OFF';
  unlessDone(
    'build/Release/.stamp',
    stateOf('native', 'CMakeLists.txt') + libtorch + strict,
    'Building the native core',
    () => {
      // CMake has a folder of its own, as node-gyp wipes build/ and writes its own Makefile there.
      const common = ['--out', 'build/cmake', '--log-level', 'error'];
      run(tool('cmake-js'), [
        'configure',
        ...common,
        `--CDLIBTORCH=${libtorch}`,
        ...(hasCuda(libtorch) ? [`--CDCUDA_HEADERS=${findCudaHeaders(libtorch)}`] : []),
        `--CDPOLYSEME_WERROR=${strict}`,
      ]);
      run(tool('cmake-js'), ['build', ...common, '--parallel', String(availableParallelism())]);
      replace('build/Release/polyseme.node', 'build/cmake/Release/polyseme.node');
      replace(
        `build/core/${process.platform}-${process.arch}.node`,
        'build/cmake/Release/core.node',
      );
      rmSync('build/Release/libtorch', { force: true });
      if (hasCuda(libtorch)) symlinkSync(libtorch, 'build/Release/libtorch');
    },
  );
}

if (!process.argv.includes('--no-libtorch')) buildAddons();

// Only packing needs it, but where it can be built, it is tested too.
if (!whyUnbuildable('wasm')) {
  unlessDone('build/core/.stamp', stateOf('native', 'CMakeLists.txt'), 'Building WebAssembly', () =>
    buildCore('wasm', 'build/core'),
  );
}

unlessDone(
  'dist/.stamp',
  stateOf('src', 'tsconfig.json', 'package-lock.json'),
  'Compiling TypeScript',
  () => {
    rmSync('dist', { recursive: true, force: true });
    run(tool('tsc'), []);
    run(process.execPath, ['scripts/bundle.mjs']);
    chmodSync('dist/cli/main.js', 0o755);
  },
);

const lexiconSources = [
  'scripts/compile-wordnet.mjs',
  'models/supplement.tsv',
  'src/lexicon',
  'src/inventory',
  'src/text',
  'src/tokenizers',
  'src/base/flat-trie.ts',
  'models/english/tokenizer.json',
];
unlessDone('lexicon/.stamp', stateOf(...lexiconSources), 'Compiling WordNet', () =>
  run(process.execPath, ['scripts/compile-wordnet.mjs']),
);
