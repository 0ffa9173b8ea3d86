import { closeSync, openSync, readSync } from 'node:fs';
import { appendFile } from 'node:fs/promises';
import { chunks, getOrCreate, range, sum } from '../base/collections.js';
import { onFile } from '../base/errors.js';
import { pace, turnIsSpent } from '../base/pacing.js';
import { mapInOrder } from '../base/streams.js';
import { addScaled, normaliseParts } from '../base/vectors.js';
import type { Watch } from '../base/watch.js';
import { batchOf, inPasses } from '../encoders/batching.js';
import { type Encoder, familyOf } from '../encoders/families.js';
import type { NetworkSpec, Placement } from '../engine/addon.js';
import { type Batch, BatchBuilder, sequencesIn } from '../engine/batch.js';
import { Network } from '../engine/network.js';
import type { Tensor } from '../engine/tensors.js';
import { runInChunks } from '../model/classifier.js';
import type { Usage } from '../text/analyser.js';

const USAGES_A_BATCH = 128;
const BATCHES_AHEAD = 16;
const FLOAT_BYTES = Float32Array.BYTES_PER_ELEMENT;

/**
 * The feature cache: a frozen encoder's vectors, as the rows of a file. Each target is encoded
 * once, so a head trains in seconds, however many epochs and rounds it takes.
 */
export class Features {
  readonly parts: number;
  readonly width: number;
  private readonly rows = new Map<string, number>();
  private network?: Promise<Network>;

  constructor(
    readonly encoder: Encoder,
    private readonly placement: Placement,
    private readonly path: string,
  ) {
    ({ parts: this.parts, width: this.width } = familyOf(encoder.config).outputs(encoder.config));
  }

  /** The row of each usage's vector. */
  async rowsOf(usages: readonly Usage[], watch: Watch): Promise<number[]> {
    const { encoder } = this;
    async function* batches(): AsyncGenerator<Batch> {
      for (const part of inPasses(usages, USAGES_A_BATCH)) yield batchOf(encoder, part);
    }
    return (await this.cache(batches(), usages.length, watch)).flat();
  }

  /** Some rows, end to end. */
  async read(rows: readonly number[]): Promise<Float32Array> {
    const values = new Float32Array(rows.length * this.width);
    const bytes = FLOAT_BYTES * this.width;
    // The rows are scattered and fresh in the page cache, so a call that waits is the quicker.
    const file = openSync(this.path, 'r');
    try {
      for (const [i, row] of rows.entries()) {
        readSync(file, values, i * bytes, bytes, row * bytes);
        if (turnIsSpent()) await pace();
      }
    } finally {
      closeSync(file);
    }
    return values;
  }

  /** The mean of some rows, each of whose parts counts as of length 1. */
  async meanOf(rows: readonly number[]): Promise<Float32Array> {
    const { width, parts } = this;
    const total = new Float32Array(width);
    for (const chunk of chunks(rows, 256)) {
      const values = normaliseParts(await this.read(chunk), chunk.length * parts);
      for (let at = 0; at < values.length; at += width)
        addScaled(total, values.subarray(at, at + width), 1 / rows.length);
    }
    return total;
  }

  /** The cache as an encoder, and the shards as it reads them: with a row in place of each target. */
  async asEncoder(
    shards: readonly Batch[],
    watch: Watch,
  ): Promise<[Pick<NetworkSpec, 'encoder' | 'tensors'>, Batch[]]> {
    const rows = await this.cache(shards, sum(shards.map((s) => s.targetStarts.length)), watch);
    const { path, width } = this;
    const byteLength = FLOAT_BYTES * this.rows.size * width;
    const vectors = {
      shape: [this.rows.size, width],
      dtype: 'F32',
      path,
      byteOffset: 0,
      byteLength,
    };
    return [staticEncoder(vectors), shards.map((shard, i) => onRows(shard, rows[i]!))];
  }

  /** The unit vector of each whole text. These are not cached. */
  async ofTexts(texts: readonly string[], watch?: Watch): Promise<Float32Array[]> {
    const { width, parts } = this;
    const usages = texts.map((text) => ({ text: text.slice(0, 1000), start: 0, end: 1 }));
    const lastParts = (values: Float32Array, chunk: Usage[]): Float32Array[] =>
      vectorsOf(values, chunk).map((vector) => normaliseParts(vector.slice(-width / parts), 1));
    const toBatch = (chunk: Usage[]): Promise<Batch> => batchOf(this.encoder, chunk);
    return runInChunks(await this.openNetwork(), usages, toBatch, lastParts, watch);
  }

  /** Frees the encoder's memory. The cache stays, and the encoder opens again if it is needed. */
  async close(): Promise<void> {
    const { network } = this;
    this.network = undefined;
    await (await network?.catch(() => undefined))?.close();
  }

  /** Encodes the targets that are new, and returns the rows of each batch's targets. */
  private async cache(
    batches: Iterable<Batch> | AsyncIterable<Batch>,
    total: number,
    { signal, onProgress }: Watch,
  ): Promise<number[][]> {
    const encode = async (batch: Batch): Promise<[number[], Float32Array?]> => {
      const [rows, unseen] = this.assignRows(batch);
      return sequencesIn(unseen) === 0
        ? [rows]
        : [rows, await (await this.openNetwork()).run(unseen)];
    };
    const all: number[][] = [];
    let done = 0;
    for await (const [rows, vectors] of mapInOrder(batches, encode, BATCHES_AHEAD)) {
      all.push(rows);
      done += rows.length;
      await pace(signal);
      if (!vectors) continue;
      await onFile(this.path, appendFile(this.path, new Uint8Array(vectors.buffer)));
      onProgress?.({ stage: 'Encoding', done, total, unit: 'examples' });
    }
    return all;
  }

  /** Also returns a batch of the targets that had no row yet. */
  private assignRows(batch: Batch): [number[], Batch] {
    const { tokens, tokenOffsets, targetOffsets, targetStarts, targetEnds } = batch;
    const rows: number[] = [];
    const unseen = new BatchBuilder();
    for (let sequence = 0; sequence < sequencesIn(batch); sequence++) {
      const ids = tokens.subarray(tokenOffsets[sequence], tokenOffsets[sequence + 1]);
      const sequenceKey = Buffer.from(ids.buffer, ids.byteOffset, ids.byteLength).toString(
        'latin1',
      );
      const rowsBefore = this.rows.size;
      for (let i = targetOffsets[sequence]!; i < targetOffsets[sequence + 1]!; i++) {
        const addRow = (): number => {
          if (this.rows.size === rowsBefore) unseen.addSequence([...ids]);
          unseen.addTarget(targetStarts[i]!, targetEnds[i]!, {});
          return this.rows.size;
        };
        rows.push(
          getOrCreate(this.rows, `${targetStarts[i]} ${targetEnds[i]} ${sequenceKey}`, addRow),
        );
      }
    }
    return [rows, unseen.build()];
  }

  private openNetwork(): Promise<Network> {
    const { config, tensors } = this.encoder;
    this.network ??= Network.open({ encoder: config, tensors }, this.placement);
    return this.network;
  }
}

/** An encoder whose tokens are the rows of a table of vectors. */
export function staticEncoder(vectors: Tensor): Pick<NetworkSpec, 'encoder' | 'tensors'> {
  const encoder = { kind: 'static', vocabularySize: vectors.shape[0], width: vectors.shape[1] };
  return { encoder, tensors: { vectors } };
}

/** A sequence's tokens become its targets' rows. */
function onRows(shard: Batch, rows: readonly number[]): Batch {
  const { targetOffsets } = shard;
  const targetStarts = new Int32Array(rows.length);
  for (let i = 1; i < targetOffsets.length; i++)
    targetStarts.set(range(targetOffsets[i]! - targetOffsets[i - 1]!), targetOffsets[i - 1]);
  return {
    ...shard,
    tokens: Int32Array.from(rows),
    tokenOffsets: targetOffsets,
    targetStarts,
    targetEnds: targetStarts.map((start) => start + 1),
  };
}

/** Cuts what a network with no head gives into one vector for each target. */
export function vectorsOf(values: Float32Array, targets: readonly unknown[]): Float32Array[] {
  const width = values.length / targets.length;
  return targets.map((_, i) => values.subarray(i * width, (i + 1) * width));
}
