import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { getSystemErrorName } from 'node:util';
import { type ErrorCode, fileError, messageOf, PolysemeError } from '../base/errors.js';
import { packageRoot } from '../base/paths.js';
import { shareDone, type Watch } from '../base/watch.js';
import type { Batch } from './batch.js';
import type { Capabilities } from './capabilities.js';
import { CUDA_PREBUILDS, loadCudaPrebuild } from './cuda-prebuild.js';
import { explainLoadFailure } from './load-failure.js';
import type { Tensor, Tensors } from './tensors.js';

// The C++ headers explain these types' fields. Each encoder and head reads its own settings.

export interface NetworkSpec {
  /** Its other settings are its family's. */
  encoder: { kind: string };
  rank?: number;
  head?: HeadSpec;
  tensors: Tensors;
}

export type HeadSpec =
  | { kind: 'softmax' | 'language-model'; classes: number; parts: number }
  /** A class's vector is that of its sequence. `scale` is what a cosine of 1 scores. */
  | {
      kind: 'definitions';
      definitions: Batch;
      scale: number;
      borrowedRows?: number;
      borrowedWidth?: number;
    };

export interface Placement {
  device: string;
  precision: 'int8' | 'bf16' | 'fp32';
  threads: number;
  /** `libtorch`, or for int8 the core's instruction set, such as `avx2` or `wasm`. */
  engine?: string;
}

export interface TrainingOptions {
  trainable: string[];
  batchSequences: number;
  encoderLearningRate: number;
  headLearningRate: number;
  weightDecay: number;
  warmupShare: number;
  maxGradientNorm: number;
  dropout: number;
  keepsOrder?: boolean;
  frozenRows?: number;
}

export interface TrainingSegment {
  epochs: number;
  from: number;
  to: number;
  seed: number;
}

export interface Word2vecOptions {
  corpusPath: string;
  outputPath: string;
  counts: Int32Array;
  dimensions: number;
  window: number;
  negatives: number;
  epochs: number;
  threads: number;
  seed: number;
}

export interface Session {
  submit(batch: Batch): Promise<Float32Array>;
  close(): void;
}

interface NativeJob<T> {
  result: Promise<T>;
  progress(): number;
  cancel(): void;
}

export interface TrainerHandle {
  train(examples: Batch, segment: TrainingSegment): NativeJob<void>;
  /** Writes what has learned, and says at which byte each tensor starts. */
  save(options: {
    path: string;
    withOptimiser: boolean;
  }): NativeJob<Record<string, { shape: number[]; byteOffset: number }>>;
  close(): void;
}

/** What both addons export. */
export interface Inference {
  openNetwork(
    spec: NetworkSpec & Placement,
    options: { threads: number; maxBatchTokens: number; sharedAs?: string },
  ): NativeJob<Session>;
  stopAllThreads(): void;
}

interface Addon extends Inference {
  capabilities(): Capabilities;
  openTrainer(
    spec: NetworkSpec & Placement,
    options: TrainingOptions & { threads: number },
  ): NativeJob<TrainerHandle>;
  word2vec(options: Word2vecOptions): NativeJob<void>;
  neighbours(options: {
    vectors: Tensor;
    queries: Int32Array;
    count: number;
    threads: number;
  }): NativeJob<{ rows: Int32Array; cosines: Float32Array }>;
}

const NEEDS_LIBTORCH = 'Learning, GPUs, fp32, bf16, and BiLSTM and ELMo models need LibTorch';

let loaded: Addon | undefined;

/** Whether this is a build for GPUs. Asking does not load LibTorch. */
export function isCudaBuild(): boolean {
  return [CUDA_PREBUILDS, join(packageRoot, 'build', 'Release', 'libtorch')].some(existsSync);
}

/** The addon over LibTorch, loaded on first use. */
export function addon(): Addon {
  if (loaded) return loaded;
  // OpenMP reads this as it loads. Its usual long spin makes training many times slower whenever
  // another program takes a core.
  const { env } = process;
  const isSpinSet = 'GOMP_SPINCOUNT' in env || 'OMP_WAIT_POLICY' in env;
  if (!isSpinSet) env.GOMP_SPINCOUNT = '3000';
  const isCudaPrebuild = existsSync(CUDA_PREBUILDS);
  try {
    loaded = (
      isCudaPrebuild
        ? loadCudaPrebuild()
        : createRequire(import.meta.url)('node-gyp-build')(packageRoot)
    ) as Addon;
  } catch (cause) {
    const explanation = isCudaPrebuild
      ? `${messageOf(cause).split('\n')[0]}\nSet LIBTORCH to the folder of the version that the package is named after.`
      : explainLoadFailure(cause);
    throw new PolysemeError(
      'ADDON_UNAVAILABLE',
      `${NEEDS_LIBTORCH}, which did not load: ${explanation}`,
      {
        cause,
      },
    );
  } finally {
    if (!isSpinSet) delete env.GOMP_SPINCOUNT;
  }
  process.once('exit', loaded.stopAllThreads);
  return loaded;
}

/** A failure on a file has the file's `path` and the system's `errno`. */
type NativeError = Error & { code?: ErrorCode; path?: string; errno?: number };

export function fromNative(cause: unknown): Error {
  if (cause instanceof PolysemeError) return cause;
  const { code = 'COMPUTE_FAILED', path, errno, message } = cause as NativeError;
  if (path && errno)
    return fileError(path, Object.assign(new Error(message), { code: getSystemErrorName(-errno) }));
  return new PolysemeError(code, messageOf(cause).replace(/^: /, ''), { cause });
}

/** Runs LibTorch's work to its end, passing progress up and cancellation down. */
export async function runJob<T>(
  start: (core: Addon) => NativeJob<T>,
  stage = '',
  watch: Watch = {},
): Promise<T> {
  const { signal, onProgress } = watch;
  signal?.throwIfAborted();
  const job = start(addon());
  const report = (share: number): void => onProgress?.(shareDone(stage, share));
  const timer = setInterval(() => report(job.progress()), 200);
  signal?.addEventListener('abort', job.cancel);
  try {
    const result = await job.result;
    report(1);
    return result;
  } catch (error) {
    signal?.throwIfAborted();
    throw fromNative(error);
  } finally {
    clearInterval(timer);
    signal?.removeEventListener('abort', job.cancel);
  }
}
