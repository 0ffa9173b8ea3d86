import { argmax, mean } from '../../base/collections.js';
import { inStage } from '../../base/watch.js';
import type { Batch } from '../../engine/batch.js';
import { fitCalibration } from '../../ensemble/calibration.js';
import type { StoredModel } from '../../model/folder.js';
import type { Example } from '../example.js';
import { fit } from '../fit.js';
import { storedModel } from '../model-output.js';
import { stepsAnEpoch } from '../schedule.js';
import { classifierOf, type Student } from '../student.js';
import { scheduleSchema } from './recipe.js';
import type { SupervisedRun, SupervisedStudent } from './supervised-run.js';

// A few examples need more epochs than many, and take no time.
const FEWEST_STEPS = 150;
const MOST_EPOCHS = 30;
// A head on a frozen encoder learns its examples by heart, and so is surer than it should be.
const FROZEN_TEMPERATURE = 1.25;

/** Fits on the architecture's schedule, with whatever the recipe sets, and stops early by `dev`. */
export function fitSupervised(
  student: SupervisedStudent,
  shards: readonly Batch[],
  { stage, epochs }: { stage: string; epochs?: number },
  dev: readonly Example[],
  run: SupervisedRun,
): Promise<SupervisedStudent> {
  const { recipe } = run;
  const { patience, checkpointSeconds } = recipe;
  const schedule = { ...student.schedule, ...scheduleSchema.partial().strip().parse(recipe) };
  const fewestEpochs = Math.min(
    MOST_EPOCHS,
    Math.ceil(FEWEST_STEPS / stepsAnEpoch(shards, schedule)),
  );
  schedule.epochs = epochs ?? recipe.epochs ?? Math.max(schedule.epochs, fewestEpochs);
  const accuracyOf = (trained: SupervisedStudent): Promise<number> => accuracyOn(dev, trained, run);
  const earlyStopping = dev.length > 0 && patience > 0 ? { patience, accuracyOf } : undefined;
  return fit(
    { ...student, schedule },
    shards,
    { stage, checkpointSeconds, earlyStopping },
    run,
  ).then(({ encoder }) => ({ ...student, encoder }));
}

export async function accuracyOn(
  dev: readonly Example[],
  student: SupervisedStudent,
  run: SupervisedRun,
): Promise<number> {
  const { answers } = await tryOn(dev, student, run);
  return mean(dev.map(({ label }, i) => Number(label[argmax(answers[i]!)]! > 0)));
}

/** The student as a model that can tag, calibrated on `dev`. */
export async function calibratedModel(
  student: SupervisedStudent,
  dev: readonly Example[],
  run: SupervisedRun,
): Promise<StoredModel> {
  const { tagging, answers } = await tryOn(dev, student, run);
  const trials = dev.map(({ candidates, label }, i) => ({
    candidates,
    probabilities: answers[i]!,
    answer: argmax(label),
  }));
  const usual = student.features ? FROZEN_TEMPERATURE : 1;
  return storedModel(
    tagging,
    await fitCalibration(trials, run.lexicon, run.watch.signal, usual),
    run,
  );
}

async function tryOn(
  dev: readonly Example[],
  student: SupervisedStudent,
  run: SupervisedRun,
): Promise<{ tagging: Student; answers: number[][] }> {
  const tagging = (await student.forTagging?.(student)) ?? student;
  const answers = await classifierOf(tagging, run).classify(dev, inStage(run.watch, 'Scoring'));
  await run.encoders.close(); // a trainer may need the memory
  return { tagging, answers };
}
