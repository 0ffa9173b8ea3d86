import { product } from '../base/collections.js';
import type { Watch } from '../base/watch.js';
import {
  type NetworkSpec,
  type Placement,
  runJob,
  type TrainerHandle,
  type TrainingOptions,
  type TrainingSegment,
} from './addon.js';
import type { Batch } from './batch.js';
import type { FileTensor } from './tensors.js';

/** A network that trains in segments, between which it can be saved. */
export class Trainer {
  private constructor(private readonly handle: TrainerHandle) {}

  /** Carries on from a saved optimiser, if `spec` holds its tensors. */
  static async open(
    spec: NetworkSpec,
    options: TrainingOptions,
    placement: Placement,
  ): Promise<Trainer> {
    const { threads } = placement;
    return new Trainer(
      await runJob((core) => core.openTrainer({ ...spec, ...placement }, { ...options, threads })),
    );
  }

  train(examples: Batch, segment: TrainingSegment, watch?: Watch): Promise<void> {
    return runJob(() => this.handle.train(examples, segment), 'Training', watch);
  }

  /** Writes the tensors that learn to a file, which must outlive the result. */
  async save(path: string, withOptimiser = false): Promise<Record<string, FileTensor>> {
    const places = await runJob(() => this.handle.save({ path, withOptimiser }));
    return Object.fromEntries(
      Object.entries(places).map(([name, { shape, byteOffset }]) => {
        const byteLength = product(shape) * Float32Array.BYTES_PER_ELEMENT;
        return [name, { shape, dtype: 'F32', path, byteOffset, byteLength }];
      }),
    );
  }

  close(): void {
    this.handle.close();
  }
}
