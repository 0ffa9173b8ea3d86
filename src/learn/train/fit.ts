import { chunks, range, sum } from '../../base/collections.js';
import { Random } from '../../base/random.js';
import type { Batch } from '../../models/batch.js';
import type { FileTensor } from '../../models/formats/safetensors.js';
import { joinBatches } from '../../models/join-batches.js';
import { Trainer } from '../../models/trainer.js';
import { HEAD_TENSORS } from '../members/heads.js';
import { USUAL_TRAINING } from '../workshop.js';
import { type Course, type Example, type Student, withTensors } from './course.js';
import { accuracyOn } from './judge.js';
import { scheduleSchema } from './recipe.js';
import { sequencesIn } from './shards.js';

// A checkpoint can be taken after each stint.
const STEPS_A_STINT = 64;
// A few examples need more epochs than many, and take no time.
const FEWEST_STEPS = 150;
const MOST_EPOCHS = 30;

type Weights = Record<string, FileTensor>;

interface Checkpoint {
  stintsDone: number;
  /** With the optimiser's tensors. */
  latest?: Weights;
  best?: { weights: Weights; accuracy: number; epoch: number };
  isOver: boolean;
}

/** One stretch of training, on one set of examples. */
export interface Phase {
  /** Names its progress and its checkpoint. */
  name: string;
  shards: readonly Batch[];
  epochs?: number;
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
  const { recipe, workshop, run, watch } = course;
  const {
    learningRate,
    epochs: usualEpochs,
    ...schedule
  } = { ...student.schedule, ...scheduleSchema.partial().strip().parse(recipe) };
  const sequences = sum(phase.shards.map(sequencesIn));
  if (sequences === 0) return student;
  const stepsAnEpoch = Math.ceil(sequences / schedule.batchSequences);
  const epochs =
    phase.epochs ??
    recipe.epochs ??
    Math.max(usualEpochs, Math.min(MOST_EPOCHS, Math.ceil(FEWEST_STEPS / stepsAnEpoch)));
  const stints = planStints(phase.shards, epochs, stepsAnEpoch, workshop.seed);

  let state = (await run.restore<Checkpoint>(phase.name)) ?? { stintsDone: 0, isOver: false };
  if (state.isOver) return withTensors(student, state.best!.weights);
  const { encoder, rank, definitions } = withTensors(student, state.latest ?? {});
  const standIn = await student.frozen?.standIn(phase.shards, course);
  const trainer = await Trainer.open(
    {
      encoder: standIn?.encoder ?? encoder.config,
      rank,
      tensors: { ...encoder.tensors, ...standIn?.tensors },
      head: definitions ? undefined : { classes: course.lexicon.rowCount, parts: 1 },
    },
    {
      ...USUAL_TRAINING,
      ...schedule,
      encoderLearningRate: learningRate,
      definitions,
      trainable: student.trainable.filter((name) => !definitions || !HEAD_TENSORS.includes(name)),
    },
    workshop.training,
  );
  try {
    let savedAt = performance.now();
    while (!state.isOver) {
      const { shards, epoch, endsEpoch, ...stint } = stints[state.stintsDone]!;
      await trainer.train(
        await joinBatches(shards.map((shard) => standIn?.shards.get(shard) ?? shard)),
        { ...stint, epochs: 1 },
        {
          signal: watch.signal,
          onProgress: ({ done }) =>
            watch.onProgress?.({
              stage: phase.name,
              done: 100 * stint.from + done * (stint.to - stint.from),
              total: 100,
              unit: '%',
            }),
        },
      );
      const stintsDone = state.stintsDone + 1;
      state = { ...state, stintsDone, isOver: stintsDone === stints.length };
      const isJudged = endsEpoch && dev.length > 0 && recipe.patience > 0;
      if (isJudged || state.isOver) {
        const weights = await trainer.save(run.fileFor(phase.name, `epoch-${epoch}`));
        const accuracy = isJudged
          ? await accuracyOn(dev, withTensors(student, weights), course)
          : 0;
        if (accuracy >= (state.best?.accuracy ?? 0)) state.best = { weights, accuracy, epoch };
        state.isOver ||= epoch - state.best!.epoch >= recipe.patience;
        if (isJudged)
          watch.onWarning?.(
            `${phase.name}, epoch ${epoch}: accuracy ${accuracy.toFixed(3)} on held-out labels.`,
          );
      }
      if (
        !isJudged &&
        !state.isOver &&
        performance.now() - savedAt < 1000 * recipe.checkpointSeconds
      )
        continue;
      state.latest = state.isOver
        ? undefined
        : await trainer.save(run.fileFor(phase.name, `stint-${stintsDone}`), true);
      await run.save(
        phase.name,
        state,
        [state.latest, state.best?.weights].flatMap(
          (weights) => Object.values(weights ?? {})[0]?.path ?? [],
        ),
      );
      savedAt = performance.now();
    }
  } finally {
    trainer.close();
  }
  return withTensors(student, state.best!.weights);
}

interface PlannedStint {
  shards: Batch[];
  epoch: number;
  endsEpoch: boolean;
  from: number;
  to: number;
  seed: number;
}

/** The whole run follows from the seed, so a resumed one takes the same steps. */
function planStints(
  shards: readonly Batch[],
  epochs: number,
  stepsAnEpoch: number,
  seed: number,
): PlannedStint[] {
  const random = new Random(seed);
  const shardsAStint = Math.ceil(shards.length / Math.ceil(stepsAnEpoch / STEPS_A_STINT));
  const total = epochs * sum(shards.map(sequencesIn));
  let done = 0;
  return range(epochs, 1).flatMap((epoch) =>
    [...chunks(random.shuffled(shards), shardsAStint)].map((part, i, all) => {
      const from = done / total;
      done += sum(part.map(sequencesIn));
      return {
        shards: part,
        epoch,
        endsEpoch: i === all.length - 1,
        from,
        to: done / total,
        seed: random.below(2 ** 32),
      };
    }),
  );
}
