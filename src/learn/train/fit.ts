import { inStage, type Progress, type Watch } from '../../base/watch.js';
import { joinBatches } from '../../engine/join-batches.js';
import type { FileTensor } from '../../engine/tensors.js';
import { Trainer } from '../../engine/trainer.js';
import { HEAD_TENSORS } from '../bootstrap/members/heads.js';
import { USUAL_TRAINING } from '../workshop.js';
import { type Course, type Example, type Student, withTensors } from './course.js';
import type { StandIn } from './frozen.js';
import { accuracyOn } from './judge.js';
import { type Phase, type PlannedStint, planStints, scheduleOf } from './stints.js';

type Weights = Record<string, FileTensor>;

interface Checkpoint {
  stintsDone: number;
  /** With the optimiser's tensors. */
  latest?: Weights;
  best?: { weights: Weights; accuracy: number; epoch: number };
  isOver: boolean;
}

/**
 * Trains the student, carrying on from the phase's checkpoint if there is one. With `dev`, it
 * returns the best epoch's weights, and stops once the recipe's patience has run out.
 */
export async function fit(
  student: Student,
  phase: Phase,
  dev: readonly Example[],
  course: Course,
): Promise<Student> {
  const { recipe, run, watch } = course;
  const stints = planStints(student, phase, course);
  if (stints.length === 0) return student;
  const state = (await run.restore<Checkpoint>(phase.name)) ?? { stintsDone: 0, isOver: false };
  if (state.isOver) return withTensors(student, state.best!.weights);

  const standIn = await student.frozen?.standIn(phase.shards, course);
  const trainer = await openTrainer(withTensors(student, state.latest ?? {}), standIn, course);

  const keepIfBest = async (epoch: number, isJudged: boolean): Promise<void> => {
    const weights = await trainer.save(run.fileFor(phase.name, `epoch-${epoch}`));
    let accuracy = 0;
    if (isJudged) {
      accuracy = await accuracyOn(dev, withTensors(student, weights), course);
      watch.onWarning?.(
        `${phase.name}, epoch ${epoch}: accuracy ${accuracy.toFixed(3)} on held-out labels.`,
      );
    }
    if (accuracy >= (state.best?.accuracy ?? 0)) state.best = { weights, accuracy, epoch };
  };

  try {
    let savedAt = performance.now();
    while (!state.isOver) {
      const stint = stints[state.stintsDone]!;
      await runStint(trainer, stint, standIn, inStage(watch, phase.name));
      state.stintsDone++;
      state.isOver = state.stintsDone === stints.length;

      const isJudged = stint.endsEpoch && dev.length > 0 && recipe.patience > 0;
      if (isJudged || state.isOver) {
        await keepIfBest(stint.epoch, isJudged);
        state.isOver ||= stint.epoch - state.best!.epoch >= recipe.patience;
      } else if (performance.now() - savedAt < 1000 * recipe.checkpointSeconds) {
        continue;
      }
      await saveCheckpoint(state, trainer, phase, course);
      savedAt = performance.now();
    }
  } finally {
    trainer.close();
  }
  return withTensors(student, state.best!.weights);
}

function openTrainer(
  student: Student,
  standIn: StandIn | undefined,
  { recipe, lexicon, workshop }: Course,
): Promise<Trainer> {
  const { encoder, rank, definitions } = student;
  const { batchSequences, learningRate, headLearningRate, dropout } = scheduleOf(student, recipe);
  const spec = {
    encoder: standIn?.encoder ?? encoder.config,
    rank,
    tensors: { ...encoder.tensors, ...standIn?.tensors },
    head: definitions ? undefined : { classes: lexicon.rowCount, parts: 1 },
  };
  const options = {
    ...USUAL_TRAINING,
    batchSequences,
    encoderLearningRate: learningRate,
    headLearningRate,
    dropout,
    definitions,
    trainable: student.trainable.filter((name) => !definitions || !HEAD_TENSORS.includes(name)),
  };
  return Trainer.open(spec, options, workshop.training);
}

async function runStint(
  trainer: Trainer,
  { shards, from, to, seed }: PlannedStint,
  standIn: StandIn | undefined,
  { signal, onProgress }: Watch,
): Promise<void> {
  const examples = await joinBatches(shards.map((shard) => standIn?.shards.get(shard) ?? shard));
  // The trainer counts percent of the stint, and the caller those of the whole phase.
  const report = (progress: Progress): void =>
    onProgress?.({ ...progress, done: 100 * from + progress.done * (to - from) });
  await trainer.train(examples, { from, to, seed, epochs: 1 }, { signal, onProgress: report });
}

async function saveCheckpoint(
  state: Checkpoint,
  trainer: Trainer,
  { name }: Phase,
  { run }: Course,
): Promise<void> {
  state.latest = state.isOver
    ? undefined
    : await trainer.save(run.fileFor(name, `stint-${state.stintsDone}`), true);
  const fileOf = (weights: Weights = {}): string | [] => Object.values(weights)[0]?.path ?? [];
  await run.save(name, state, [state.latest, state.best?.weights].flatMap(fileOf));
}
