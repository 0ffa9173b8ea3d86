// Peers are installed apart from the package, at their newest versions.
import { mkdirSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { environment } from '../../scripts/python.mjs';
import { cachePath, run, unlessDone } from '../../scripts/shell.mjs';

export const PEERS = cachePath('peers');

// The peers' processes inherit these.
process.env.ORT_DISABLE_TELEMETRY = '1';
process.env.HF_HUB_DISABLE_TELEMETRY = '1';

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

/** The path of MiniLM-L6, fused and in int8. */
export function prepareOnnxModel() {
  const path = join(PEERS, 'minilm-l6-fused-int8.onnx');
  unlessDone(`${path}.done`, 'fused int8', 'Fusing and quantising the ONNX model', () => {
    mkdirSync(PEERS, { recursive: true });
    const bin = environment('onnx', ['onnx', 'onnxruntime', 'huggingface_hub', 'sympy', 'psutil']);
    run(join(bin, 'python'), ['bench/speed/tune_onnx.py', path]);
  });
  return path;
}
