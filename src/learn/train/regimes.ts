import { Random } from '../../base/random.js';
import type { Batch } from '../../engine/batch.js';
import type { StoredModel } from '../../model/folder.js';
import { Tagger } from '../../tag/tagger.js';
import type { Course, Example, Student } from './course.js';
import type { Data } from './data.js';
import { fit } from './fit.js';
import { accuracyOn, graduate } from './judge.js';
import { readRelatedModel } from './related-model.js';
import { withRivals } from './rivals.js';
import { selfLabel } from './self-labelling.js';
import { shardsOf } from './shards.js';

/**
 * Trains on the labels (D) and, given raw text, on a teacher's labels of that (A). With no other
 * teacher, the model of D teaches, and stays if it is better.
 */
export async function learn(
  start: Student,
  { labelled, dev }: Data,
  course: Course,
): Promise<Student> {
  const { texts, recipe, watch } = course;
  const { regime, teachers, sentences } = recipe.selfLearning;
  // Before any training, so that a wrong folder is refused at once.
  const others = await Promise.all(teachers.map((folder) => readRelatedModel(folder, course)));
  const own = await labelledShards(labelled, start, course);
  const onLabels = (): Promise<Student> =>
    fit(start, { name: 'Training', shards: own }, dev, course);
  if (!texts.unlabelled || sentences === 0) return onLabels();

  const first = others.length === 0 || regime === 'labelled-first' ? await onLabels() : undefined;
  const made = await course.run.list('labels', async () =>
    labelWith(others.length > 0 ? others : [await graduate(first!, dev, course)], start, course),
  );
  if (made.length === 0) {
    watch.onWarning?.(
      "The unlabelled text has no use of the model's words that is clear enough to learn from.",
    );
    return first ?? onLabels();
  }

  const student = await selfLearn({ start, first, own, made }, dev, course);
  if (!first || dev.length === 0 || recipe.patience === 0) return student;
  if ((await accuracyOn(dev, student, course)) >= (await accuracyOn(dev, first, course)))
    return student;
  watch.onWarning?.('Self-learning did not help on the held-out labels, so it is left out.');
  return first;
}

/** D, as the student reads it. */
export async function labelledShards(
  labelled: readonly Example[],
  student: Student,
  course: Course,
): Promise<Batch[]> {
  const examples = await withRivals(
    [...labelled, ...(student.extraExamples ?? [])],
    course.recipe.rivals ?? student.rivals ?? 0,
    course,
  );
  const choices = examples.filter(({ candidates }) => candidates.length > 1);
  return shardsOf(choices, student, course, new Random(course.workshop.seed));
}

interface Materials {
  /** The untrained student, and the model of D, which only `labelled-first` needs. */
  start: Student;
  first?: Student;
  /** D and A. */
  own: readonly Batch[];
  made: readonly Batch[];
}

/** The three regimes of Cao et al.: D∪A, D→A and A→D. */
export async function selfLearn(
  { start, first, own, made }: Materials,
  dev: readonly Example[],
  course: Course,
): Promise<Student> {
  const { regime, epochs, labelledRepeats } = course.recipe.selfLearning;
  const on = (student: Student, shards: readonly Batch[]): Promise<Student> =>
    fit(student, { name: 'Self-learning', shards, epochs }, dev, course);
  switch (regime) {
    case 'joint':
      return on(start, [...made, ...Array<typeof own>(labelledRepeats).fill(own).flat()]);
    case 'labelled-first':
      return on(first!, made);
    case 'unlabelled-first':
      return fit(await on(start, made), { name: 'Fine-tuning', shards: own }, dev, course);
  }
}

async function labelWith(
  models: readonly StoredModel[],
  student: Student,
  course: Course,
): Promise<Batch[]> {
  const teachers: Tagger[] = [];
  try {
    for (const model of models)
      teachers.push(await Tagger.of(model, course.lexicon, course.workshop.inference));
    return await selfLabel(course.texts.unlabelled!(), teachers, student, course);
  } finally {
    await Promise.all(teachers.map((teacher) => teacher.close()));
  }
}
