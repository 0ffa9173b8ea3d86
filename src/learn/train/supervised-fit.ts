import { argmax, mean } from '../../base/collections.js';
import { inStage } from '../../base/watch.js';
import type { Batch } from '../../engine/batch.js';
import { fitCalibration } from '../../ensemble/calibration.js';
import type { StoredModel } from '../../model/folder.js';
import { trialsOn } from '../example.js';
import { fit } from '../fit.js';
import { storedModel } from '../model-output.js';
import { stepsAnEpoch } from '../shards.js';
import { classifierOf, type Student } from '../student.js';
import { scheduleSchema } from './recipe.js';
import type { SupervisedRun, SupervisedStudent } from './supervised-run.js';

// A few examples need more epochs than many, and take no time.
const FEWEST_STEPS = 150;
const MOST_EPOCHS = 30;
// A head on a frozen encoder learns its examples by heart, and so is surer than it should be.
const FROZEN_TEMPERATURE = 1.25;

/** Fits on the architecture's schedule, with whatever the recipe sets, and stops early by `dev`. */
export async function fitSupervised(
  student: SupervisedStudent,
  shards: readonly Batch[],
  run: SupervisedRun,
  stage: string,
  epochs = run.recipe.epochs,
): Promise<SupervisedStudent> {
  const { patience, checkpointSeconds } = run.recipe;
  const schedule = { ...student.schedule, ...scheduleSchema.partial().strip().parse(run.recipe) };
  const enough = Math.ceil(FEWEST_STEPS / stepsAnEpoch(shards, schedule));
  schedule.epochs = epochs ?? Math.max(schedule.epochs, Math.min(MOST_EPOCHS, enough));
  const accuracyOf = (trained: SupervisedStudent): Promise<number> => devAccuracy(trained, run);
  const earlyStopping = stopsEarly(run) ? { patience, accuracyOf } : undefined;
  const options = { stage, checkpointSeconds, earlyStopping };
  const { encoder } = await fit({ ...student, schedule }, shards, options, run);
  return { ...student, encoder };
}

export function stopsEarly({ dev, recipe }: SupervisedRun): boolean {
  return dev.length > 0 && recipe.patience > 0;
}

export async function devAccuracy(student: SupervisedStudent, run: SupervisedRun): Promise<number> {
  const [, answers] = await answerDev(student, run);
  return mean(run.dev.map(({ label }, i) => Number(label[argmax(answers[i]!)]! > 0)));
}

/** The student as a model that can tag, calibrated on `dev`. */
export async function calibratedModel(
  student: SupervisedStudent,
  run: SupervisedRun,
): Promise<StoredModel> {
  const { dev, lexicon, watch } = run;
  const [tagging, answers] = await answerDev(student, run);
  const trials = trialsOn(dev, answers);
  const usual = { temperature: student.features ? FROZEN_TEMPERATURE : 1 };
  return storedModel(tagging, await fitCalibration(trials, lexicon, watch.signal, usual), run);
}

async function answerDev(
  student: SupervisedStudent,
  run: SupervisedRun,
): Promise<[tagging: Student, answers: number[][]]> {
  const tagging = (await student.forTagging?.(student)) ?? student;
  const answers = await classifierOf(tagging, run).classify(run.dev, inStage(run.watch, 'Scoring'));
  await run.encoders.close(); // a trainer may need the memory
  return [tagging, answers];
}
