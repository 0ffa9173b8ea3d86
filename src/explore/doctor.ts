import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { usableCores } from '../base/cores.js';
import { hubSettings } from '../base/hub-settings.js';
import { lexiconPath, shippedModelPath } from '../base/paths.js';
import { type Capabilities, hasBf16, whyUnusable } from '../engine/capabilities.js';
import { howToRestore } from '../engine/load-failure.js';

export interface Check {
  name: string;
  isOk: boolean;
  detail: string;
}

/** Checks the installation. The addon is tried in a child process, so a crash becomes a diagnosis. */
export async function doctor(): Promise<Check[]> {
  return [
    {
      name: 'Node',
      isOk: true,
      detail: `${process.version} on ${process.platform}-${process.arch}, ${usableCores()} threads`,
    },
    ...(await probe()),
    present('WordNet', lexiconPath('wordnet-synsets.tsv'), '3.0'),
    present('English model', join(shippedModelPath, 'model.safetensors'), shippedModelPath),
    { name: 'Encoder cache', isOk: true, detail: hubSettings().cache },
  ];
}

function present(name: string, path: string, detail: string): Check {
  const isOk = existsSync(path);
  return { name, isOk, detail: isOk ? detail : `${path} is missing. ${howToRestore()}` };
}

async function probe(): Promise<Check[]> {
  const script = fileURLToPath(new URL('probe.js', import.meta.url));
  try {
    const { stdout } = await promisify(execFile)(process.execPath, [script], { timeout: 120_000 });
    const found: Capabilities & { device: string } = JSON.parse(stdout);
    return [
      {
        name: 'Native core',
        isOk: true,
        detail: `LibTorch ${found.libtorchVersion}; tagged a sentence on ${found.device}`,
      },
      {
        name: 'CPU',
        isOk: true,
        detail: `${found.cpuInstructions}; tags in ${found.cpuInt8 ? 'int8' : 'fp32'}, trains in ${found.cpuBf16 ? 'bf16' : 'fp32'}`,
      },
      { name: 'GPU', isOk: true, detail: gpuDetail(found) },
    ];
  } catch (error) {
    const { signal, stderr } = error as { signal?: string; stderr?: string };
    const detail = signal
      ? `the test process died of ${signal}. ${howToRestore()}`
      : (stderr ?? '').trim();
    return [{ name: 'Native core', isOk: false, detail }];
  }
}

function gpuDetail(found: Capabilities): string {
  if (found.gpus.length === 0) return `not used: ${whyUnusable(0, found)}`;
  const details = found.gpus.map((gpu, index) => {
    const reason = whyUnusable(index, found);
    if (reason) return `not used: ${reason}`;
    return `${gpu.name} tags and trains in ${hasBf16(gpu) ? 'bf16' : 'fp32'}`;
  });
  return details.join('; ');
}
