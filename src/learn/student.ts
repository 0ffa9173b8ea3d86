import { chunks } from '../base/collections.js';
import { softmax } from '../base/probabilities.js';
import type { Watch } from '../base/watch.js';
import type { Encoder } from '../encoders/families.js';
import type { HeadSpec, NetworkSpec, Placement } from '../engine/addon.js';
import { BatchBuilder } from '../engine/batch.js';
import { Network } from '../engine/network.js';
import type { Tensors } from '../engine/tensors.js';
import type { Lexicon } from '../lexicon/lexicon.js';
import { type Classifier, networkClassifier, type Occurrence } from '../model/classifier.js';
import { type Features, staticEncoder } from './features.js';
import type { SenseRun } from './run.js';

export interface Schedule {
  epochs: number;
  batchSequences: number;
  learningRate: number;
  headLearningRate: number;
  dropout: number;
  warmupShare?: number;
  /** Within a shard, where neighbouring examples share work. */
  keepsOrder?: boolean;
}

/** An encoder and a head. */
export interface NetworkParts {
  /** Its tensors include the projection's and the head's. */
  encoder: Encoder;
  /** The width that the encoder's vectors are projected to; 0 for no projection. */
  rank: number;
  head: HeadSpec;
  /** Given where the encoder is frozen. The rest of the network then reads its cached vectors. */
  features?: Features;
}

/** A network that learns, and how. */
export interface Student extends NetworkParts {
  /** The names of the tensors that learn. */
  trainable: string[];
  schedule: Schedule;
  /** Where a step is too small to share among more. */
  maxThreads?: number;
}

// A resumed student has its optimiser's tensors too.
const ABOVE_ENCODER = /^(?:head|optimiser)\./;
// A few megabytes of cached vectors.
const ROWS_AT_ONCE = 2048;

export function withTensors<S extends Student>(student: S, tensors: Tensors): S {
  const kept = { ...student.encoder.tensors };
  for (const name of Object.keys(tensors)) delete kept[`${name}.scales`];
  return { ...student, encoder: { ...student.encoder, tensors: { ...kept, ...tensors } } };
}

/** With `base`, that takes the encoder's place. */
export function networkOf(
  { encoder, rank, head }: NetworkParts,
  base?: Pick<NetworkSpec, 'encoder' | 'tensors'>,
): NetworkSpec {
  const kept = Object.entries(encoder.tensors).filter(
    ([name]) => !base || ABOVE_ENCODER.test(name),
  );
  const tensors = { ...Object.fromEntries(kept), ...base?.tensors };
  return { encoder: base?.encoder ?? encoder.config, rank, head, tensors };
}

export async function withNetwork<T>(
  spec: NetworkSpec,
  placement: Placement,
  work: (network: Network) => Promise<T>,
): Promise<T> {
  const network = await Network.open(spec, placement);
  return work(network).finally(() => network.close());
}

/** The student's own probabilities, with no priors. It holds no memory between calls. */
export function classifierOf(student: NetworkParts, { lexicon, inference }: SenseRun): Classifier {
  return {
    async classify(occurrences, watch = {}) {
      if (occurrences.length === 0) return [];
      if (student.features) return classifyCached(student, occurrences, lexicon, watch);
      return withNetwork(networkOf(student), inference, (network) =>
        networkClassifier(network, student.encoder, lexicon).classify(occurrences, watch),
      );
    },
  };
}

async function classifyCached(
  student: NetworkParts,
  occurrences: readonly Occurrence[],
  lexicon: Lexicon,
  watch: Watch,
): Promise<number[][]> {
  const features = student.features!;
  const answers: number[][] = [];
  for (const rows of chunks(await features.rowsOf(occurrences, watch), ROWS_AT_ONCE)) {
    const asked = occurrences.slice(answers.length, answers.length + rows.length);
    const batch = new BatchBuilder(lexicon);
    for (const [i, { candidates }] of asked.entries()) {
      batch.addSequence([i]);
      batch.addTarget(0, 1, { candidates });
    }
    const vectors = { shape: [rows.length, features.width], values: await features.read(rows) };
    const scores = await withNetwork(
      networkOf(student, staticEncoder(vectors)),
      { device: 'cpu', precision: 'fp32', threads: 1 },
      (network) => network.run(batch.build()),
    );
    let next = 0;
    for (const { candidates } of asked)
      answers.push(softmax(candidates.map(() => scores[next++]!)));
    watch.signal?.throwIfAborted();
  }
  return answers;
}
