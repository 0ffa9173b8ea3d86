import { usableCores } from '../base/cores.js';
import { PolysemeError } from '../base/errors.js';
import { z } from '../base/zod.js';
import { addon, isCudaBuild, type NetworkSpec, type Placement } from './addon.js';
import { type Capabilities, hasBf16, whyUnusable } from './capabilities.js';
import { int8Engine } from './core.js';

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

const LIBTORCH = 'libtorch';

// It loads LibTorch, so nothing asks for it on the way to int8.
const thisMachine = (): Capabilities => addon().capabilities();

/** The fastest precision that the device has, unless one is asked for. */
export function placeInference(requested: Requested, machine?: Capabilities): Placement {
  const { threads } = requested;
  const device = chooseDevice(requested.device, machine);
  if (device === 'cpu') {
    const { precision = 'int8' } = requested;
    return { device, precision, threads, engine: precision === 'int8' ? int8Engine() : LIBTORCH };
  }
  const { precision = floatPrecision(device, machine) } = requested;
  if (precision === 'int8') {
    throw new PolysemeError(
      'DEVICE_UNAVAILABLE',
      'int8 runs only on a CPU. Use bf16 or fp32, or --device cpu.',
    );
  }
  return { device, precision, threads: Math.min(GPU_THREADS, threads), engine: LIBTORCH };
}

/** Where a network really runs: the int8 core has no recurrent encoder, and only the softmax head. */
export function placeNetwork({ encoder, head }: NetworkSpec, placement: Placement): Placement {
  if (placement.precision !== 'int8') return { ...placement, engine: LIBTORCH };
  const isRecurrent = encoder.kind !== 'transformer' && encoder.kind !== 'static';
  if (!isRecurrent && (head?.kind ?? 'softmax') === 'softmax')
    return { ...placement, engine: placement.engine ?? int8Engine() };
  // A recurrence would amplify bf16's rounding, which depends on the batch.
  const precision = isRecurrent ? 'fp32' : floatPrecision('cpu');
  return { ...placement, precision, engine: LIBTORCH };
}

/** Weights stay in fp32; products are in bf16 where the hardware has it. */
export function placeTraining(requested: Requested, machine = thisMachine()): Placement {
  const device = chooseDevice(requested.device, machine);
  return { device, precision: floatPrecision(device, machine), threads: requested.threads };
}

/** A warning for when `auto` takes the CPU although this build sees a GPU. */
export function passedOverGpu(device: string, machine?: Capabilities): string | undefined {
  if (device !== 'auto' || !(machine || isCudaBuild())) return undefined;
  const found = machine ?? thisMachine();
  if (found.gpus.length === 0 || chooseDevice(device, found) !== 'cpu') return undefined;
  return `Using the CPU: ${whyUnusable(0, found)}.`;
}

function chooseDevice(name: string, given?: Capabilities): string {
  if (name === 'cpu' || (name === 'auto' && !(given || isCudaBuild()))) return 'cpu';
  const machine = given ?? thisMachine();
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

function floatPrecision(device: string, { cpuBf16, gpus } = thisMachine()): 'bf16' | 'fp32' {
  return (device === 'cpu' ? cpuBf16 : hasBf16(gpus[gpuIndex(device)]!)) ? 'bf16' : 'fp32';
}

function gpuIndex(device: string): number {
  return Number(device.slice('cuda:'.length));
}
