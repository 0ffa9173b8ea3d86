import { argmax, mean } from '../../base/collections.js';
import { inStage } from '../../base/watch.js';
import { fitCalibration } from '../../ensemble/calibration.js';
import type { StoredModel } from '../../model/folder.js';
import { calibrationSchema } from '../../model/manifest.js';
import { Tagger } from '../../tag/tagger.js';
import { type Course, type Example, type Student, withTensors } from './course.js';
import { definitionsOf, encode, headOf } from './sense-vectors.js';

// A head on a frozen encoder learns its examples by heart, and so is surer than it should be.
const FROZEN_TEMPERATURE = 1.25;

/** The student as a model that can tag, calibrated on `dev`. */
export async function graduate(
  student: Student,
  dev: readonly Example[],
  course: Course,
): Promise<StoredModel> {
  const model = await uncalibrated(student, course);
  const answers = await answersOf(model, dev, course);
  const trials = dev.map(({ candidates, label }, i) => ({
    candidates,
    probabilities: answers[i]!,
    answer: argmax(label),
  }));
  const usual = student.frozen ? FROZEN_TEMPERATURE : 1;
  const calibration = await fitCalibration(trials, course.lexicon, course.watch.signal, usual);
  return { ...model, manifest: { ...model.manifest, calibration } };
}

export async function accuracyOn(
  dev: readonly Example[],
  student: Student,
  course: Course,
): Promise<number> {
  const answers = await answersOf(await uncalibrated(student, course), dev, course);
  return mean(dev.map(({ label }, i) => Number(label[argmax(answers[i]!)]! > 0)));
}

async function uncalibrated(student: Student, course: Course): Promise<StoredModel> {
  const { rank, definitions } = student;
  const { encoder } = definitions
    ? withTensors(
        student,
        headOf(await encode(student.encoder, rank, await definitionsOf(course), course)),
      )
    : student;
  const architecture = {
    encoder: encoder.config,
    rank,
    contextChars: course.contextChars,
    head: { kind: 'softmax', parts: 1 } as const,
  };
  return { encoder, manifest: { architecture, calibration: calibrationSchema.parse({}) } };
}

async function answersOf(
  model: StoredModel,
  dev: readonly Example[],
  { lexicon, workshop, watch }: Course,
): Promise<number[][]> {
  if (dev.length === 0) return [];
  const tagger = await Tagger.of(model, lexicon, workshop.inference);
  return tagger.classify(dev, inStage(watch, 'Scoring')).finally(() => tagger.close());
}
