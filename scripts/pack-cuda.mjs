// `npm pack` for a CUDA LibTorch, with the version that the package needs in the file's name.
import { renameSync } from 'node:fs';
import { libtorchVersion } from '../dist/engine/cuda-prebuild.js';
import { findLibTorch, hasCuda } from './python.mjs';
import { fail, run } from './shell.mjs';

const libtorch = findLibTorch();
if (!hasCuda(libtorch)) fail(`${libtorch} is for the CPU only. Set LIBTORCH to a CUDA LibTorch.`);

run('npm', ['pack'], { env: { ...process.env, LIBTORCH: libtorch } });
const stem = `polyseme-${process.env.npm_package_version}`;
const packed = `${stem}-torch-${libtorchVersion(libtorch)}.tgz`;
renameSync(`${stem}.tgz`, packed);
console.log(packed);
