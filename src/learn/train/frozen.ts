import { appendFile, writeFile } from 'node:fs/promises';
import { range } from '../../base/collections.js';
import { onFile } from '../../base/errors.js';
import { mapInOrder } from '../../base/streams.js';
import { shareDone } from '../../base/watch.js';
import type { Encoder } from '../../encoders/checkpoint.js';
import type { NetworkSpec } from '../../engine/addon.js';
import type { Batch } from '../../engine/batch.js';
import { Network } from '../../engine/network.js';
import type { Course } from './course.js';

const SHARDS_AHEAD = 3;

/** The table as a network's encoder, and the shards with a row of it in place of each target. */
export interface StandIn extends Pick<NetworkSpec, 'encoder' | 'tensors'> {
  shards: Map<Batch, Batch>;
}

/** An encoder that does not learn reads each example once. Its head then trains on a table of the vectors. */
export class FrozenEncoder {
  private readonly firstRows = new Map<Batch, number>();
  private rows = 0;

  constructor(
    private readonly encoder: Encoder,
    private readonly width: number,
    private readonly path: string,
  ) {}

  async standIn(shards: readonly Batch[], course: Course): Promise<StandIn> {
    await this.encode(
      [...new Set(shards)].filter((shard) => !this.firstRows.has(shard)),
      course,
    );
    const { rows, width, path } = this;
    const byteLength = rows * width * Float32Array.BYTES_PER_ELEMENT;
    return {
      encoder: { kind: 'static', vocabularySize: rows, width },
      tensors: { vectors: { shape: [rows, width], dtype: 'F32', path, byteOffset: 0, byteLength } },
      shards: new Map(shards.map((shard) => [shard, onRows(shard, this.firstRows.get(shard)!)])),
    };
  }

  private async encode(shards: Batch[], { workshop, watch }: Course): Promise<void> {
    const { encoder, path } = this;
    if (this.rows === 0) await onFile(path, writeFile(path, ''));
    const network = await Network.open(
      { encoder: encoder.config, tensors: encoder.tensors },
      workshop.inference,
    );
    try {
      let done = 0;
      const vectorsOf = (shard: Batch): Promise<Float32Array> => network.run(unlabelled(shard));
      for await (const vectors of mapInOrder(shards, vectorsOf, SHARDS_AHEAD)) {
        await onFile(path, appendFile(path, new Uint8Array(vectors.buffer)));
        this.firstRows.set(shards[done++]!, this.rows);
        this.rows += vectors.length / this.width;
        watch.signal?.throwIfAborted();
        watch.onProgress?.(shareDone('Encoding', done / shards.length));
      }
    } finally {
      await network.close();
    }
  }
}

function unlabelled({ labels, weights, candidateOffsets, ...shard }: Batch): Batch {
  return {
    ...shard,
    candidates: new Int32Array(),
    candidateOffsets: new Int32Array(candidateOffsets.length),
  };
}

/** A sequence's tokens become its targets' rows. */
function onRows(shard: Batch, firstRow: number): Batch {
  const { targetOffsets } = shard;
  const targetStarts = new Int32Array(shard.targetStarts.length);
  for (let i = 1; i < targetOffsets.length; i++)
    targetStarts.set(range(targetOffsets[i]! - targetOffsets[i - 1]!), targetOffsets[i - 1]);
  return {
    ...shard,
    tokens: targetStarts.map((_, target) => firstRow + target),
    tokenOffsets: targetOffsets,
    targetStarts,
    targetEnds: targetStarts.map((start) => start + 1),
  };
}
