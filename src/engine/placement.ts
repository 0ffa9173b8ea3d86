import { z } from 'zod';
import { usableCores } from '../base/cores.js';
import { PolysemeError } from '../base/errors.js';
import { addon, type Placement } from './addon.js';
import { type Capabilities, hasBf16, whyUnusable } from './capabilities.js';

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
    .default(() => usableCores()),
});

export const precisionSchema = z.enum(['int8', 'bf16', 'fp32']);

// While one thread's batch is computed, the others prepare theirs or copy their results.
const GPU_THREADS = 4;

type Requested = z.output<typeof computeOptions> & { precision?: Placement['precision'] };

const thisMachine = (): Capabilities => addon().capabilities();

/** The fastest precision that the device has, unless one is asked for. */
export function placeInference(requested: Requested, machine = thisMachine()): Placement {
  const device = chooseDevice(requested.device, machine);
  const hasInt8 = device === 'cpu' && machine.cpuInt8;
  const fastestFloat = device === 'cpu' ? 'fp32' : floatPrecision(device, machine);
  const precision = requested.precision ?? (hasInt8 ? 'int8' : fastestFloat);
  if (precision === 'int8' && !hasInt8) {
    throw new PolysemeError(
      'DEVICE_UNAVAILABLE',
      'int8 runs only on x86-64 CPUs with AVX2. Use fp32 or bf16.',
    );
  }
  return {
    device,
    precision,
    threads: device === 'cpu' ? requested.threads : Math.min(GPU_THREADS, requested.threads),
  };
}

/** Weights stay in fp32; products are in bf16 where the hardware has it. */
export function placeTraining(requested: Requested, machine = thisMachine()): Placement {
  const device = chooseDevice(requested.device, machine);
  return { device, precision: floatPrecision(device, machine), threads: requested.threads };
}

/** A warning for when `auto` takes the CPU although this build sees a GPU. */
export function passedOverGpu(device: string, machine = thisMachine()): string | undefined {
  if (device !== 'auto' || machine.gpus.length === 0 || chooseDevice(device, machine) !== 'cpu')
    return undefined;
  return `Using the CPU: ${whyUnusable(0, machine)}.`;
}

function chooseDevice(name: string, machine: Capabilities): string {
  if (name === 'cpu') return name;
  const usable = machine.gpus.findIndex((_, index) => !whyUnusable(index, machine));
  if (name === 'auto') return usable < 0 ? 'cpu' : `cuda:${usable}`;

  const index = name === 'cuda' ? Math.max(0, usable) : gpuIndex(name);
  const reason = whyUnusable(index, machine);
  if (!reason) return `cuda:${index}`;
  throw new PolysemeError(
    'DEVICE_UNAVAILABLE',
    `Cannot use ${name}: ${reason}, or use --device cpu.`,
  );
}

function floatPrecision(device: string, { cpuBf16, gpus }: Capabilities): 'bf16' | 'fp32' {
  return (device === 'cpu' ? cpuBf16 : hasBf16(gpus[gpuIndex(device)]!)) ? 'bf16' : 'fp32';
}

function gpuIndex(device: string): number {
  return Number(device.slice('cuda:'.length));
}
