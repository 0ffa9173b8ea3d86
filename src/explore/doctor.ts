import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { usableCores } from '../base/cores.js';
import { hubSettings } from '../base/hub-settings.js';
import { lexiconPath, shippedModelPath } from '../base/paths.js';
import { type Capabilities, hasBf16, whyUnusable } from '../engine/capabilities.js';
import { howToRestore, whyNoLibtorch } from '../engine/load-failure.js';
import type { Probes } from './probe.js';

export interface Check {
  name: string;
  isOk: boolean;
  detail: string;
}

/** Checks the installation. Each addon is tried in a child process, so a crash becomes a diagnosis. */
export async function doctor(): Promise<Check[]> {
  return [
    {
      name: 'Node',
      isOk: true,
      detail: `${process.version} on ${process.platform}-${process.arch}, ${usableCores()} threads`,
    },
    ...(await Promise.all([checkEngine(), checkLibtorch()])).flat(),
    present('WordNet', lexiconPath('wordnet-synsets.tsv.gz'), '3.0'),
    present('English model', join(shippedModelPath, 'model.safetensors'), shippedModelPath),
    { name: 'Encoder cache', isOk: true, detail: hubSettings().cache },
  ];
}

function present(name: string, path: string, detail: string): Check {
  const isOk = existsSync(path);
  return { name, isOk, detail: isOk ? detail : `${path} is missing. ${howToRestore()}` };
}

/** What the probe found, or why it failed. */
async function probe<Name extends keyof Probes>(
  name: Name,
): Promise<Awaited<ReturnType<Probes[Name]>> | string> {
  const script = fileURLToPath(new URL('probe.js', import.meta.url));
  const args = [...process.execArgv.filter((flag) => flag === '--no-addons'), script, name];
  try {
    const { stdout } = await promisify(execFile)(process.execPath, args, { timeout: 120_000 });
    return JSON.parse(stdout);
  } catch (error) {
    // Windows has no signals. There a crash leaves only its exit code.
    const { signal, code, stderr } = error as { signal?: string; code?: number; stderr?: string };
    const death = `the test process died of ${signal ?? `error ${code}`}. ${howToRestore()}`;
    return (!signal && stderr?.trim()) || death;
  }
}

async function checkEngine(): Promise<Check[]> {
  const found = await probe('engine');
  if (typeof found === 'string') return [{ name: 'Engine', isOk: false, detail: found }];
  const { engine, precision, device, whyNoAddon } = found;
  const reason = whyNoAddon ? ` (${whyNoAddon})` : '';
  const detail = `${engine}${reason}; tagged a sentence in ${precision} on ${device}`;
  return [{ name: 'Engine', isOk: true, detail }];
}

/** A package that never had LibTorch for this platform is not damaged. */
async function checkLibtorch(): Promise<Check[]> {
  const absence = whyNoLibtorch();
  if (absence) return [{ name: 'LibTorch', isOk: true, detail: `needed to learn, but ${absence}` }];
  const found = await probe('libtorch');
  if (typeof found === 'string') return [{ name: 'LibTorch', isOk: false, detail: found }];
  const { libtorchVersion, cpuInstructions, cpuBf16 } = found;
  const detail = `${libtorchVersion} with ${cpuInstructions}; trains in ${cpuBf16 ? 'bf16' : 'fp32'}`;
  return [
    { name: 'LibTorch', isOk: true, detail },
    { name: 'GPU', isOk: true, detail: gpuDetail(found) },
  ];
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
