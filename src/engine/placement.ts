import { availableParallelism } from 'node:os';
import { z } from 'zod';
import { PolysemeError } from '../base/errors.js';
import { addon, type Capabilities, type Placement } from './addon.js';

export const computeOptions = z.object({
  /** `auto` takes a GPU when this build can use one. */
  device: z
    .string()
    .regex(/^(?:auto|cpu|cuda(?::\d+)?)$/, 'expected auto, cpu, cuda or cuda:N')
    .default('auto'),
  threads: z
    .int()
    .min(1)
    .max(1024)
    .default(() => availableParallelism()),
});

export const precisionSchema = z.enum(['int8', 'bf16', 'fp32']);

// While one thread's batch is computed, the others prepare theirs or copy their results.
const GPU_THREADS = 4;

type Wishes = z.output<typeof computeOptions> & { precision?: Placement['precision'] };

/** The fastest precision that the device has, unless one is asked for. */
export function placeInference(wishes: Wishes): Placement {
  const device = chooseDevice(wishes.device);
  const { cpuInt8, cudaBf16 } = addon().capabilities();
  const hasInt8 = device === 'cpu' && cpuInt8;
  const hasBf16 = device !== 'cpu' && cudaBf16;
  const fastestFloat = hasBf16 ? 'bf16' : 'fp32';
  const precision = wishes.precision ?? (hasInt8 ? 'int8' : fastestFloat);
  if (precision === 'int8' && !hasInt8) {
    throw new PolysemeError(
      'DEVICE_UNAVAILABLE',
      'int8 runs only on x86-64 CPUs with AVX2. Use fp32 or bf16.',
    );
  }
  return {
    device,
    precision,
    threads: device === 'cpu' ? wishes.threads : Math.min(GPU_THREADS, wishes.threads),
  };
}

/** Weights stay in fp32; products are in bf16 where the hardware has it. */
export function placeTraining(wishes: Wishes): Placement {
  const device = chooseDevice(wishes.device);
  const { cpuBf16, cudaBf16 } = addon().capabilities();
  const hasBf16 = device === 'cpu' ? cpuBf16 : cudaBf16;
  return { device, precision: hasBf16 ? 'bf16' : 'fp32', threads: wishes.threads };
}

function chooseDevice(name: string): string {
  if (name === 'cpu') return name;
  const found = addon().capabilities();
  const { cudaDevices } = found;
  if (name === 'auto') return cudaDevices > 0 ? 'cuda:0' : 'cpu';

  const index = Number(name.split(':')[1] ?? 0);
  if (index < cudaDevices) return `cuda:${index}`;
  const reason =
    cudaDevices === 0
      ? whyNoGpu(found)
      : `the GPUs are numbered 0 to ${cudaDevices - 1}. Name one of them`;
  throw new PolysemeError(
    'DEVICE_UNAVAILABLE',
    `Cannot use ${name}: ${reason}, or use --device cpu.`,
  );
}

/** The cause, and then a remedy. */
export function whyNoGpu({ cudaBuilt, cudaStatus }: Capabilities): string {
  const remedy = cudaBuilt
    ? 'Check the driver with nvidia-smi'
    : 'Rebuild with LIBTORCH set to a CUDA LibTorch';
  return `${cudaStatus}. ${remedy}`;
}
