// Peers are installed apart from the package, at their newest versions.
import { mkdirSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { environment } from '../../scripts/python.mjs';
import { root, run, unlessDone } from '../../scripts/shell.mjs';

export const PEERS = join(root, 'bench/.peers');

const folderOf = (name) => join(PEERS, name.replace('/', '-'));

export function installPeer(name) {
  const folder = folderOf(name);
  unlessDone(join(folder, 'done'), new Date().toDateString(), `Installing ${name}`, () => {
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, 'package.json'), '{}');
    run('npm', [
      'install',
      '--ignore-scripts',
      '--loglevel=error',
      '--prefix',
      folder,
      `${name}@latest`,
    ]);
  });
}

export function requirePeer(name) {
  return createRequire(join(folderOf(name), 'package.json'))(name);
}

/** The path of a MiniLM of 6 or 12 layers. */
export function prepareOnnxModel(layers) {
  const path = join(PEERS, `minilm-l${layers}-fused-int8.onnx`);
  unlessDone(`${path}.done`, 'fused int8', 'Fusing and quantising the ONNX model', () => {
    const bin = environment('onnx', ['onnx', 'onnxruntime', 'huggingface_hub', 'sympy', 'psutil']);
    run(join(bin, 'python'), ['bench/speed/tune_onnx.py', path, String(layers)]);
  });
  return path;
}
