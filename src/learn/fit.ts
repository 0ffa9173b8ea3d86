import { inStage, notify, type Progress, type Watch } from '../base/watch.js';
import type { NetworkSpec, Placement } from '../engine/addon.js';
import type { Batch } from '../engine/batch.js';
import { joinBatches } from '../engine/join-batches.js';
import type { FileTensor } from '../engine/tensors.js';
import { Trainer } from '../engine/trainer.js';
import type { Run } from './run.js';
import { type PlannedSegment, planSegments } from './shards.js';
import { networkOf, type Student, withTensors } from './student.js';

export interface FitOptions<S> {
  /** Names the progress. */
  stage: string;
  /** Names the checkpoint, where the stage's name comes more than once in a run. */
  checkpoint?: string;
  checkpointSeconds?: number;
  /** Each epoch is scored, and the best is kept. So many with no gain end the training. */
  earlyStopping?: { patience: number; accuracyOf(student: S): Promise<number> };
}

type Weights = Record<string, FileTensor>;

interface Checkpoint {
  segmentsDone: number;
  isOver: boolean;
  /** With the optimiser's tensors. */
  latest?: Weights;
  best?: { weights: Weights; accuracy: number; epoch: number };
}

/** Trains any student, carrying on from its checkpoint if there is one. */
export async function fit<S extends Student>(
  student: S,
  examples: readonly Batch[],
  options: FitOptions<S>,
  run: Run,
): Promise<S> {
  if (examples.length === 0) return student;
  const { stage, checkpoint = stage, checkpointSeconds = 60, earlyStopping } = options;
  const { folder, watch } = run;
  const state = (await folder.restore<Checkpoint>(checkpoint)) ?? {
    segmentsDone: 0,
    isOver: false,
  };
  if (state.isOver) return withTensors(student, state.best!.weights);

  const [base, shards] = (await student.features?.asEncoder(examples, watch)) ?? [];
  await student.features?.close(); // the trainer needs the memory
  const planned = planSegments(shards ?? examples, student.schedule, run.seed);
  const trainer = await openTrainer(withTensors(student, state.latest ?? {}), base, run.training);

  const endEpoch = async (epoch: number): Promise<void> => {
    const weights = await trainer.save(await folder.fileFor(checkpoint, `epoch-${epoch}`));
    const accuracy = (await earlyStopping?.accuracyOf(withTensors(student, weights))) ?? 0;
    if (earlyStopping)
      notify(
        watch,
        `${stage}, epoch ${epoch}: accuracy ${accuracy.toFixed(3)} on held-out labels.`,
      );
    if (!state.best || accuracy > state.best.accuracy) state.best = { weights, accuracy, epoch };
    // A tie is no gain, but the weights that have trained for longer are the surer.
    if (accuracy === state.best.accuracy) state.best.weights = weights;
    if (earlyStopping && epoch - state.best.epoch >= earlyStopping.patience) state.isOver = true;
  };
  const save = async (): Promise<void> => {
    const path = await folder.fileFor(checkpoint, `segment-${state.segmentsDone}`);
    state.latest = state.isOver ? undefined : await trainer.save(path, true);
    await folder.save(checkpoint, state);
  };

  try {
    let savedAt = performance.now();
    while (!state.isOver) {
      const next = planned[state.segmentsDone]!;
      await trainOn(next, trainer, inStage(watch, stage));
      state.isOver = ++state.segmentsDone === planned.length;
      if (state.isOver || (earlyStopping && next.endsEpoch)) await endEpoch(next.epoch);
      else if (performance.now() - savedAt < 1000 * checkpointSeconds) continue;
      await save();
      savedAt = performance.now();
    }
  } finally {
    trainer.close();
  }
  return withTensors(student, state.best!.weights);
}

function openTrainer(
  student: Student,
  base: Pick<NetworkSpec, 'encoder' | 'tensors'> | undefined,
  placement: Placement,
): Promise<Trainer> {
  const { trainable, schedule, maxThreads = Infinity } = student;
  const { batchSequences, learningRate, headLearningRate, dropout, warmupShare = 0.1 } = schedule;
  return Trainer.open(
    networkOf(student, base),
    {
      trainable,
      batchSequences,
      encoderLearningRate: learningRate,
      headLearningRate,
      dropout,
      warmupShare,
      keepsOrder: schedule.keepsOrder,
      weightDecay: 0.01,
      maxGradientNorm: 1,
    },
    { ...placement, threads: Math.min(placement.threads, maxThreads) },
  );
}

async function trainOn(
  { shards, epochs, from, to, seed }: PlannedSegment,
  trainer: Trainer,
  { signal, onProgress }: Watch,
): Promise<void> {
  // The trainer counts percent of the segment, and the caller those of the whole fit.
  const report = (progress: Progress): void =>
    onProgress?.({ ...progress, done: 100 * from + progress.done * (to - from) });
  const examples = await joinBatches(shards, signal);
  await trainer.train(examples, { epochs, from, to, seed }, { signal, onProgress: report });
}
