import { getOrCreate } from '../base/collections.js';
import type { Watch } from '../base/watch.js';
import { type Encoder, layerOf, loadEncoder } from '../encoders/checkpoint.js';
import { elmoBatch, loadElmo } from '../encoders/elmo/elmo.js';
import type { NetworkSpec, Placement, Stint, TrainingOptions } from '../engine/addon.js';
import type { Batch } from '../engine/batch.js';
import { Network } from '../engine/network.js';
import { placeInference, placeTraining } from '../engine/placement.js';
import type { MemoryTensor } from '../engine/tensors.js';
import { train } from '../engine/trainer.js';
import { Features, targetAndSentence } from '../model/features.js';
import type { Segmenter } from '../text/analyser.js';

export const USUAL_TRAINING = {
  batchSequences: 32,
  encoderLearningRate: 0,
  weightDecay: 0.01,
  warmupShare: 0.1,
  maxGradientNorm: 1,
  dropout: 0.1,
};

/** The encoders, cached vectors and networks of one run. Closing it frees them all. */
export class Workshop {
  readonly inference: Placement;
  readonly training: Placement;
  private readonly encoders = new Map<string, Promise<Encoder>>();
  private readonly frozen = new Map<string, Promise<Features>>();
  private readonly networks: Network[] = [];

  constructor(
    compute: { device: string; threads: number },
    readonly seed: number,
    private readonly watch: Watch,
  ) {
    this.inference = placeInference(compute);
    this.training = placeTraining(compute);
  }

  async encoder(name: string, dropLayers = 0): Promise<Encoder> {
    const encoder = await getOrCreate(this.encoders, name, () => loadEncoder(name, this.watch));
    const layers = Math.max(1, encoder.config.layers - dropLayers);
    const kept = Object.entries(encoder.tensors).filter(
      ([tensor]) => (layerOf(tensor) ?? 0) < layers,
    );
    return { ...encoder, config: { ...encoder.config, layers }, tensors: Object.fromEntries(kept) };
  }

  features(name: string, dropLayers = 0): Promise<Features> {
    return getOrCreate(
      this.frozen,
      `${dropLayers} ${name}`,
      async () =>
        new Features(targetAndSentence(await this.encoder(name, dropLayers)), this.inference),
    );
  }

  elmoFeatures(path: string, segmenter: Segmenter): Promise<Features> {
    return getOrCreate(this.frozen, `elmo ${path}`, async () => {
      const elmo = await loadElmo(path, this.watch);
      const spec = { encoder: elmo.config, tensors: elmo.tensors };
      return new Features(
        {
          spec,
          parts: 1,
          width: elmo.width,
          toBatch: (usages) => elmoBatch(usages, segmenter),
        },
        this.inference,
      );
    });
  }

  train(
    spec: NetworkSpec,
    examples: Batch,
    options: Partial<TrainingOptions> &
      Pick<TrainingOptions & Stint, 'trainable' | 'epochs' | 'headLearningRate'>,
    stage: string,
  ): Promise<Record<string, MemoryTensor>> {
    // A head alone takes steps too small to share among threads.
    const placement = options.encoderLearningRate
      ? this.training
      : { ...this.training, threads: 1 };
    return train(
      spec,
      examples,
      { ...USUAL_TRAINING, seed: this.seed, ...options },
      placement,
      stage,
      this.watch,
    );
  }

  async open(spec: NetworkSpec): Promise<Network> {
    const network = await Network.open(spec, this.inference);
    this.networks.push(network);
    return network;
  }

  /** Frees the networks that were trained so far, and keeps the frozen ones. */
  async closeTrained(): Promise<void> {
    await Promise.all(this.networks.splice(0).map((network) => network.close()));
  }

  async close(): Promise<void> {
    await this.closeTrained();
    for (const features of this.frozen.values())
      await features.then(
        (open) => open.close(),
        () => {},
      );
  }
}
