import { join } from 'node:path';
import { sum } from '../base/collections.js';
import { senseEncoderPath, shippedModelPath } from '../base/paths.js';
import { addScaled, normaliseParts } from '../base/vectors.js';
import type { Watch } from '../base/watch.js';
import { batchOf } from '../encoders/batching.js';
import type { Transformer } from '../encoders/transformer.js';
import { type Batch, BatchBuilder } from '../engine/batch.js';
import type { Network } from '../engine/network.js';
import { filledTensor } from '../engine/tensors.js';
import { loadWordNet, type WordNet } from '../inventory/wordnet.js';
import { rowsOfSynsets } from '../lexicon/entries.js';
import { SHARED_ROWS } from '../lexicon/lexicon.js';
import { runInChunks } from '../model/classifier.js';
import type { Usage } from '../text/analyser.js';
import { floatsOf } from '../weights/quantise.js';
import { readSafetensors } from '../weights/safetensors.js';
import { type Definition, usagesOfDefinition } from './definition.js';
import { staticEncoder, vectorsOf } from './features.js';
import type { Run } from './run.js';
import { SENSE_ENCODER } from './sense-encoder.js';
import { withNetwork } from './student.js';

/** A row of the English model's head, brought into the sense encoder's space. */
export interface BorrowedRow {
  vector: Float32Array;
  bias: number;
}

/**
 * The sense encoder's vectors. A use's product with a borrowed row, plus its bias, is on the scale of
 * its cosine with a definition times SENSE_VECTOR_LENGTH. A softmax of those gives probabilities.
 */
export class SenseSpace {
  private constructor(
    readonly encoder: Transformer,
    readonly wordNet: WordNet,
    private readonly network: Network,
    private readonly englishRows: Network,
    private readonly englishBiases: Float32Array,
    private readonly rowOfSynset: Map<string, number>,
  ) {}

  /** Frees its memory when the work is done. */
  static async use<T>(
    { encoders, inference }: Pick<Run, 'encoders' | 'inference'>,
    work: (space: SenseSpace) => Promise<T>,
  ): Promise<T> {
    const encoder = await encoders.transformer(SENSE_ENCODER);
    const wordNet = await loadWordNet();
    const english = await readSafetensors(join(shippedModelPath, 'model.safetensors'));
    const { config, tensors } = encoder;
    const table = staticEncoder(english['head.weight']!);
    Object.assign(table.tensors, {
      'vectors.scales': english['head.weight.scales'],
      'head.projection.weight': (await readSafetensors(senseEncoderPath))['head.fromEnglish'],
      'head.projection.bias': filledTensor([config.hidden]),
    });
    const biases = await floatsOf(english['head.bias']!);
    const rows = rowsOfSynsets(wordNet, SHARED_ROWS);

    const onCpu = { device: 'cpu', precision: 'fp32', threads: 1 } as const;
    return withNetwork({ ...table, rank: config.hidden }, onCpu, (englishRows) =>
      withNetwork({ encoder: config, tensors }, inference, (network) =>
        work(new SenseSpace(encoder, wordNet, network, englishRows, biases, rows)),
      ),
    );
  }

  /** Of length 1. */
  async ofUsages(usages: readonly Usage[], watch: Watch): Promise<Float32Array[]> {
    const toBatch = (chunk: Usage[]): Promise<Batch> =>
      batchOf(
        this.encoder,
        chunk.map(({ text, start, end }) => ({ text, start, end })),
      );
    const read = (values: Float32Array, chunk: Usage[]): Float32Array[] =>
      vectorsOf(normaliseParts(values, chunk.length), chunk);
    return runInChunks(this.network, usages, toBatch, read, watch);
  }

  /** Of length 1. */
  async ofDefinitions(definitions: readonly Definition[], watch: Watch): Promise<Float32Array[]> {
    const vectors = await this.ofUsages(definitions.flatMap(usagesOfDefinition), watch);
    return definitions.map((_, i) => {
      addScaled(vectors[2 * i]!, vectors[2 * i + 1]!, 1);
      return normaliseParts(vectors[2 * i]!, 1);
    });
  }

  /** What the English model knows of some of WordNet 3.0's synsets. */
  ofSynsets(ids: readonly string[]): Promise<BorrowedRow[]> {
    return this.ofRows(ids.map((id) => this.rowOfSynset.get(id)!));
  }

  /** The lexicon's shared rows, such as NOT_A_WORD, are the English model's first. */
  async ofRows(rows: readonly number[]): Promise<BorrowedRow[]> {
    if (rows.length === 0) return [];
    const batch = new BatchBuilder();
    for (const row of rows) {
      batch.addSequence([row]);
      batch.addTarget(0, 1, {});
    }
    const vectors = vectorsOf(await this.englishRows.run(batch.build()), rows);
    return rows.map((row, i) => ({ vector: vectors[i]!, bias: this.englishBiases[row]! }));
  }

  biasOf(id: string): number {
    return this.englishBiases[this.rowOfSynset.get(id)!]!;
  }

  /** How often WordNet's makers met a synset in SemCor, under any of its words. */
  countOf(id: string): number {
    const { wordNet } = this;
    const senses = wordNet.synset(id)!.lemmas.flatMap((lemma) => wordNet.senses(lemma));
    return sum(
      new Map(
        senses.filter(({ synset }) => synset === id).map((s) => [s.id, s.count ?? 0]),
      ).values(),
    );
  }
}
