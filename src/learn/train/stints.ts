import { chunks, range, sum } from '../../base/collections.js';
import { Random } from '../../base/random.js';
import type { Batch } from '../../engine/batch.js';
import type { Course, Student } from './course.js';
import { type Schedule, scheduleSchema, type TrainingRecipe } from './recipe.js';
import { sequencesIn } from './shards.js';

// A checkpoint can be taken after each stint.
const STEPS_A_STINT = 64;
// A few examples need more epochs than many, and take no time.
const FEWEST_STEPS = 150;
const MOST_EPOCHS = 30;

/** One stretch of training, on one set of examples. */
export interface Phase {
  /** Names its progress and its checkpoint. */
  name: string;
  shards: readonly Batch[];
  epochs?: number;
}

export interface PlannedStint {
  shards: Batch[];
  epoch: number;
  endsEpoch: boolean;
  /** The shares of the phase that are done when it starts, and when it ends. */
  from: number;
  to: number;
  seed: number;
}

/** The architecture's schedule, with whatever the recipe sets. */
export function scheduleOf({ schedule }: Student, recipe: TrainingRecipe): Schedule {
  return { ...schedule, ...scheduleSchema.partial().strip().parse(recipe) };
}

/** The whole phase follows from the seed, so a resumed one takes the same steps. */
export function planStints(
  student: Student,
  phase: Phase,
  { recipe, workshop }: Course,
): PlannedStint[] {
  const sequences = sum(phase.shards.map(sequencesIn));
  if (sequences === 0) return [];
  const schedule = scheduleOf(student, recipe);
  const stepsAnEpoch = Math.ceil(sequences / schedule.batchSequences);
  const fewestEpochs = Math.min(MOST_EPOCHS, Math.ceil(FEWEST_STEPS / stepsAnEpoch));
  const epochs = phase.epochs ?? recipe.epochs ?? Math.max(schedule.epochs, fewestEpochs);
  const shardsAStint = Math.ceil(phase.shards.length / Math.ceil(stepsAnEpoch / STEPS_A_STINT));

  const random = new Random(workshop.seed);
  const stints: PlannedStint[] = [];
  let done = 0;
  for (const epoch of range(epochs, 1)) {
    const parts = [...chunks(random.shuffled(phase.shards), shardsAStint)];
    for (const shards of parts) {
      const from = done / (epochs * sequences);
      done += sum(shards.map(sequencesIn));
      const to = done / (epochs * sequences);
      const endsEpoch = shards === parts.at(-1);
      stints.push({ shards, epoch, endsEpoch, from, to, seed: random.below(2 ** 32) });
    }
  }
  return stints;
}
