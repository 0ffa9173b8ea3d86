export interface Gpu {
  name: string;
  /** The compute capability times 10, as in sm_75. */
  architecture: number;
}

/** What LibTorch finds on this machine. */
export interface Capabilities {
  libtorchVersion: string;
  /** What `torch.__config__.show()` prints. It is empty where there is no GPU. */
  libtorchConfig: string;
  cpuInstructions: string;
  cpuBf16: boolean;
  cudaBuilt: boolean;
  cudaDevices: number;
  /** Why there is no GPU. */
  cudaStatus: string;
  gpus: Gpu[];
}

const AMPERE = 80;

export function hasBf16(gpu: Gpu): boolean {
  return gpu.architecture >= AMPERE;
}

/** Why the GPU at `index` cannot compute, and then a remedy. Undefined if it can. */
export function whyUnusable(index: number, machine: Capabilities): string | undefined {
  const { gpus, cudaBuilt, cudaStatus, libtorchConfig } = machine;
  if (!cudaBuilt) return `${cudaStatus}. Rebuild with LIBTORCH set to a CUDA LibTorch`;
  if (gpus.length === 0) return `${cudaStatus}. Check the driver with nvidia-smi`;
  const gpu = gpus[index];
  if (!gpu) return `the GPUs are numbered 0 to ${gpus.length - 1}. Name one of them`;

  // NVCC's flags, such as arch=compute_80,code=sm_80, say which GPUs LibTorch was compiled for.
  const targets = libtorchConfig.match(/(?<=code=)(?:sm|compute)_\d+/g);
  if (!targets || targets.some((target) => runsOn(target, gpu))) return undefined;
  return `the ${gpu.name} is sm_${gpu.architecture}, and this LibTorch is built for ${targets.join(', ')}. Rebuild with LIBTORCH set to one that supports it`;
}

/** Machine code (sm_) runs on later GPUs of its own generation, and PTX (compute_) on any later one. */
function runsOn(target: string, { architecture }: Gpu): boolean {
  const [kind, digits] = target.split('_');
  const oldest = Number(digits);
  const isSameGeneration = Math.floor(oldest / 10) === Math.floor(architecture / 10);
  return architecture >= oldest && (kind === 'compute' || isSameGeneration);
}
