import { join } from 'node:path';
import { getOrCreate } from '../base/collections.js';
import type { Watch } from '../base/watch.js';
import { loadEncoder } from '../encoders/checkpoint.js';
import type { Encoder } from '../encoders/families.js';
import { type Transformer, withConfig, withoutTopLayers } from '../encoders/transformer.js';
import type { Placement } from '../engine/addon.js';
import { Features } from './features.js';
import { loadSenseEncoder, SENSE_ENCODER } from './sense-encoder.js';

/** The pretrained encoders of one run, each opened once, with its feature cache. */
export class Encoders {
  private readonly checkpoints = new Map<string, Promise<Transformer>>();
  private readonly caches = new Map<string, Features>();

  constructor(
    private readonly placement: Placement,
    private readonly scratchFolder: string,
    private readonly watch: Watch,
  ) {}

  async transformer(name: string, dropLayers = 0): Promise<Transformer> {
    const whole = await getOrCreate(this.checkpoints, name, () =>
      name === SENSE_ENCODER ? loadSenseEncoder(this.watch) : loadEncoder(name, this.watch),
    );
    return withoutTopLayers(whole, dropLayers);
  }

  /** A transformer's vectors of the target and of its sentence, side by side. */
  features(name: string, dropLayers = 0): Promise<Features> {
    return this.featuresOf(`${name} ${dropLayers}`, async () =>
      withConfig(await this.transformer(name, dropLayers), { appendSentence: true }),
    );
  }

  async featuresOf(key: string, open: () => Encoder | Promise<Encoder>): Promise<Features> {
    if (!this.caches.has(key)) {
      const path = join(this.scratchFolder, `features-${this.caches.size}.bin`);
      this.caches.set(key, new Features(await open(), this.placement, path));
    }
    return this.caches.get(key)!;
  }

  /** Frees their memory. Each opens again if it is needed. */
  async close(): Promise<void> {
    for (const features of this.caches.values()) await features.close();
  }
}
