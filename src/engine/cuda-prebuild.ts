// A package from `npm run pack:cuda` holds the addon but not LibTorch, which is gigabytes.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { cachePath, packageRoot } from '../base/paths.js';

/** It holds one file, named after the version of LibTorch that it was built against. */
export const CUDA_PREBUILDS: string = join(packageRoot, 'prebuilds', 'cuda');

/** Such as 2.11.0+cu130, from a folder of PyTorch or of LibTorch. */
export function libtorchVersion(folder: string): string | undefined {
  const path = ['version.py', 'build-version'].map((name) => join(folder, name)).find(existsSync);
  return path && /\d+\.\d+\.\d+[\w.+]*/.exec(readFileSync(path, 'utf8'))?.[0];
}

export function loadCudaPrebuild(): unknown {
  const file = readdirSync(CUDA_PREBUILDS).find((name) => name.endsWith('.node')) ?? '';
  const needed = basename(file, '.node');
  const libtorch = findLibtorch();
  const found = libtorch && libtorchVersion(libtorch);
  if (found !== needed) {
    throw new Error(
      `this package needs PyTorch or LibTorch ${needed}, and found ${found ? `${found} in ${libtorch}` : 'none'}.`,
    );
  }

  // The addon looks for a link named libtorch beside itself, and the package may be read-only.
  const links = { 'polyseme.node': join(CUDA_PREBUILDS, file), libtorch };
  const folder = cachePath(
    'cuda',
    createHash('sha256').update(JSON.stringify(links)).digest('hex'),
  );
  mkdirSync(folder, { recursive: true });
  for (const [name, target] of Object.entries(links)) {
    try {
      symlinkSync(target, join(folder, name));
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    }
  }
  const module = { exports: {} };
  process.dlopen(module, join(folder, 'polyseme.node')); // require() would follow the link
  return module.exports;
}

function findLibtorch(): string {
  const { LIBTORCH, PYTHON } = process.env;
  if (LIBTORCH) return resolve(LIBTORCH);
  const locate =
    'import importlib.util as u; print(u.find_spec("torch").submodule_search_locations[0])';
  // In the package's folder, so that no folder named torch in the working directory is taken for it.
  return (
    spawnSync(PYTHON || 'python3', ['-c', locate], {
      cwd: packageRoot,
      encoding: 'utf8',
    }).stdout?.trim() ?? ''
  );
}
