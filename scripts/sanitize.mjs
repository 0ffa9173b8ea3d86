// Runs the fuzz tests on both addons, built with AddressSanitizer and UBSan, and the scheduler alone
// under ThreadSanitizer. Needs Linux and GCC.
import { execFileSync } from 'node:child_process';
import { cpSync, rmSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { findLibTorch } from './python.mjs';
import { root, run } from './shell.mjs';

const FOLDER = join(root, 'build', 'sanitized');
const FUZZ_TESTS = [
  'test/engine/bad-arguments.test.js',
  'test/engine/int8.test.js',
  'test/weights/spoiled-files.test.js',
];
const ADDON_FLAGS = [
  '-O1 -g1 -D_GLIBCXX_ASSERTIONS',
  '-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all',
  '-fno-sanitize=vptr', // LibTorch hides the type information of some classes
].join(' ');

const compiler = process.env.CXX || 'c++';
const libraryPath = (name) => String(execFileSync(compiler, [`-print-file-name=${name}`])).trim();

function buildAddon() {
  const cmake = (...args) =>
    run('node_modules/.bin/cmake-js', [...args, '--out', join(FOLDER, 'build'), '-l', 'error']);
  cmake(
    'configure',
    `--CDLIBTORCH=${findLibTorch()}`,
    `--CDCMAKE_CXX_FLAGS_RELEASE=${ADDON_FLAGS}`,
  );
  cmake('build', '--parallel', String(availableParallelism()));
  const core = join(FOLDER, 'build', 'core', `${process.platform}-${process.arch}.node`);
  cpSync(join(FOLDER, 'build', 'Release', 'core.node'), core);
  rmSync(join(FOLDER, 'build', 'Release', 'core.node')); // node-gyp-build would take it for the other
}

function testScheduler() {
  const program = join(FOLDER, 'scheduler-test');
  const sources = [
    'test/native/scheduler.cpp',
    'native/common/scheduler.cpp',
    'native/common/batch.cpp',
    'native/common/system.cpp',
  ];
  run(compiler, [
    '-std=c++20',
    '-O1',
    '-g',
    '-fsanitize=thread',
    '-Inative',
    ...sources,
    '-o',
    program,
  ]);
  run(program, [], { timeout: 300_000 });
}

function testAddon() {
  const env = {
    ...process.env,
    POLYSEME_DEEP: '1',
    POLYSEME_DATA: '', // real models would take hours
    POLYSEME_PREBUILD: FOLDER, // whose build/ is looked in for both addons
    // The sanitizer must load first, and must find the C++ library's `throw` as it does.
    LD_PRELOAD: `${libraryPath('libasan.so')} ${libraryPath('libstdc++.so')}`,
    // Node and LibTorch keep memory until they exit; test/engine/process-lifetime.test.js looks for leaks.
    ASAN_OPTIONS: 'detect_leaks=0:allocator_may_return_null=1',
    UBSAN_OPTIONS: 'print_stacktrace=1',
  };
  run('node_modules/.bin/ava', FUZZ_TESTS, { env });
}

buildAddon();
testScheduler();
testAddon();
