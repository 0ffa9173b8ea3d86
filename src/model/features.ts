import { normaliseParts } from '../base/vectors.js';
import type { Watch } from '../base/watch.js';
import type { Encoder } from '../encoders/checkpoint.js';
import type { NetworkSpec, Placement } from '../engine/addon.js';
import { type Batch, batchOf } from '../engine/batch.js';
import { Network } from '../engine/network.js';
import type { Usage } from '../text/analyser.js';
import { runInChunks } from './classifier.js';

export interface FeatureEncoder {
  spec: NetworkSpec;
  /** Its vectors are this many parts side by side, of `width` numbers in all. */
  parts: number;
  width: number;
  toBatch(usages: readonly Usage[]): Batch | Promise<Batch>;
}

/** A transformer that gives the target's vector, then its sentence's. */
export function targetAndSentence(encoder: Encoder): FeatureEncoder {
  return {
    spec: { encoder: { ...encoder.config, appendSentence: true }, tensors: encoder.tensors },
    parts: 2,
    width: 2 * encoder.config.hidden,
    toBatch: (usages) => batchOf(encoder, usages),
  };
}

/** A frozen encoder's vectors. Each usage is encoded once, so rounds on heads take seconds. */
export class Features {
  private readonly cache = new Map<string, Float32Array>();
  private network?: Promise<Network>;

  constructor(
    readonly encoder: FeatureEncoder,
    private readonly placement: Placement,
  ) {}

  /** Each part of each vector has length 1. */
  async of(usages: readonly Usage[], watch?: Watch): Promise<Float32Array[]> {
    const keys = usages.map(({ text, start, end }) => `${start} ${end} ${text}`);
    const missing = new Map(
      usages.flatMap(({ text, start, end }, i) =>
        this.cache.has(keys[i]!) ? [] : [[keys[i]!, { text, start, end }]],
      ),
    );
    const vectors = await this.encode([...missing.values()], (vector) => vector, watch);
    for (const [i, key] of [...missing.keys()].entries()) this.cache.set(key, vectors[i]!);
    return keys.map((key) => this.cache.get(key)!);
  }

  /** Hands `use` the vector of each whole text, and keeps none. */
  ofTexts<R>(
    texts: readonly string[],
    use: (vector: Float32Array) => R,
    watch?: Watch,
  ): Promise<R[]> {
    const { width, parts } = this.encoder;
    const usages = texts.map((text) => ({ text: text.slice(0, 1000), start: 0, end: 1 }));
    return this.encode(usages, (vector) => use(vector.subarray(width - width / parts)), watch);
  }

  async close(): Promise<void> {
    this.cache.clear();
    await this.network?.then(
      (network) => network.close(),
      () => {},
    );
    this.network = undefined;
  }

  private async encode<R>(
    usages: Usage[],
    use: (vector: Float32Array) => R,
    watch?: Watch,
  ): Promise<R[]> {
    if (usages.length === 0) return [];
    const { spec, width, parts, toBatch } = this.encoder;
    const read = (values: Float32Array, chunk: Usage[]): R[] => {
      normaliseParts(values, chunk.length * parts);
      return chunk.map((_, i) => use(values.subarray(i * width, (i + 1) * width)));
    };
    this.network ??= Network.open(spec, this.placement);
    return runInChunks(await this.network, usages, toBatch, read, watch);
  }
}
