import { readFile } from 'node:fs/promises';
import { chunks, unique } from '../base/collections.js';
import { onFile } from '../base/errors.js';
import { pace } from '../base/pacing.js';
import type { Watch } from '../base/watch.js';
import { z } from '../base/zod.js';
import type { CorpusIndex } from '../corpus/index-corpus.js';
import type { Vocabulary } from '../corpus/vocabulary.js';
import { runJob } from '../engine/addon.js';
import type { FileTensor } from '../engine/tensors.js';

export const word2vecSettings = z.strictObject({
  dimensions: z.int().min(1).max(4096).default(300),
  window: z.int32().min(1).default(3),
  negatives: z.int().min(1).max(100).default(5),
  epochs: z.int32().min(1).default(5),
  minCount: z.int().min(1).default(5),
});
export type Word2vecSettings = z.output<typeof word2vecSettings>;

export interface Word2vecRun {
  threads: number;
  seed: number;
  watch: Watch;
}

/** A term's nearest neighbours and their cosines, nearest first. */
export type Neighbours = Map<string, number>;

/** word2vec vectors of a corpus's terms. They stay on disk, beside its index. */
export class WordVectors {
  private readonly termIds: number[] = [];
  private readonly rowOfTermId: Int32Array;
  readonly tensor: FileTensor;

  constructor(
    private readonly vocabulary: Vocabulary,
    { dimensions, minCount }: Word2vecSettings,
    path: string,
  ) {
    this.rowOfTermId = new Int32Array(vocabulary.counts.length).fill(-1);
    vocabulary.counts.forEach((count, id) => {
      if (count >= minCount) this.rowOfTermId[id] = this.termIds.push(id) - 1;
    });
    const shape = [this.termIds.length, dimensions];
    this.tensor = {
      shape,
      dtype: 'F32',
      path,
      byteOffset: 0,
      byteLength: 4 * this.termIds.length * dimensions,
    };
  }

  static async train(
    { spool, vocabulary }: CorpusIndex,
    settings: Word2vecSettings,
    { threads, seed, watch }: Word2vecRun,
  ): Promise<WordVectors> {
    const outputPath = `${spool.idsPath}.vectors`;
    const vectors = new WordVectors(vocabulary, settings, outputPath);
    if (vectors.termIds.length === 0) return vectors;
    const counts = new Int32Array(vocabulary.counts.length);
    for (const id of vectors.termIds) counts[id] = vocabulary.counts[id]!;
    const options = { ...settings, corpusPath: spool.idsPath, outputPath, counts, threads, seed };
    await runJob((core) => core.word2vec(options), 'Training word vectors', watch);
    return vectors;
  }

  /** The terms that have a vector, in the order of the tensor's rows. */
  terms(): string[] {
    return this.termIds.map((id) => this.vocabulary.terms[id]!);
  }

  /** Reads the vectors of those of some terms that have one. */
  async of(terms: Iterable<string>): Promise<Map<string, Float32Array>> {
    const known = unique(terms).filter((term) => this.rowOf(term) >= 0);
    if (known.length === 0) return new Map();
    const { path, shape } = this.tensor;
    const { buffer, byteOffset } = await onFile(path, readFile(path));
    const vectorOf = (term: string): Float32Array =>
      new Float32Array(buffer, byteOffset + 4 * this.rowOf(term) * shape[1]!, shape[1]);
    return new Map(known.map((term) => [term, vectorOf(term)]));
  }

  /** Terms without a vector are left out of the result. */
  async neighbours(
    terms: Iterable<string>,
    wanted: number,
    threads: number,
    watch: Watch,
  ): Promise<Map<string, Neighbours>> {
    const result = new Map<string, Neighbours>();
    const known = unique(terms).filter((term) => this.rowOf(term) >= 0);
    const count = Math.min(wanted, this.termIds.length - 1);
    if (known.length === 0 || count === 0) return result;

    const query = {
      vectors: this.tensor,
      queries: Int32Array.from(known, (term) => this.rowOf(term)),
      count,
      threads,
    };
    const { rows, cosines } = await runJob(
      (core) => core.neighbours(query),
      'Finding neighbours',
      watch,
    );
    for (const chunk of chunks(known.entries(), 100)) {
      for (const [i, term] of chunk) {
        const near: Neighbours = new Map();
        for (let j = i * count; j < (i + 1) * count; j++) {
          near.set(this.vocabulary.terms[this.termIds[rows[j]!]!]!, cosines[j]!);
        }
        result.set(term, near);
      }
      await pace(watch.signal);
    }
    return result;
  }

  private rowOf(term: string): number {
    return this.rowOfTermId[this.vocabulary.idOf(term) ?? -1] ?? -1;
  }
}
