// Packs the library with the CUDA addon that set-up has just built.
import { execFileSync } from 'node:child_process';
import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { CUDA_PREBUILDS, libtorchVersion } from '../dist/models/cuda-prebuild.js';
import { findLibTorch, hasCuda } from './python.mjs';
import { fail, root, run } from './shell.mjs';

process.chdir(root);
const libtorch = findLibTorch();
if (!hasCuda(libtorch)) fail(`${libtorch} is for the CPU only. Set LIBTORCH to a CUDA LibTorch.`);
const version = libtorchVersion(libtorch);

mkdirSync(CUDA_PREBUILDS, { recursive: true });
process.on('exit', () => rmSync(CUDA_PREBUILDS, { recursive: true }));
run('strip', ['-o', join(CUDA_PREBUILDS, `${version}.node`), 'build/Release/polyseme.node']);
const [{ filename }] = JSON.parse(execFileSync('npm', ['pack', '--json', '--ignore-scripts']));
const packed = filename.replace(/\.tgz$/, `-torch-${version}.tgz`);
renameSync(filename, packed);
console.log(packed);
