import { Random } from '../../base/random.js';
import type { Document } from '../../corpus/document.js';
import type { Batch } from '../../models/batch.js';
import type { StoredModel } from '../../models/folder.js';
import { Tagger } from '../../tag/tagger.js';
import type { Course, Example, Student } from './course.js';
import { fit } from './fit.js';
import { accuracyOn, graduate } from './judge.js';
import { readRelatedModel } from './related-model.js';
import { selfLabel } from './self-labelling.js';
import { shardsOf } from './shards.js';

export interface Data {
  labelled: readonly Example[];
  dev: readonly Example[];
  unlabelled?: () => AsyncIterable<Document>;
}

/**
 * Trains on the labels (D) and, given raw text, on a teacher's labels of that (A), in one of the
 * three orders of Cao et al. With no other teacher, the model of D teaches, and stays if it is better.
 */
export async function learn(
  start: Student,
  { labelled, dev, unlabelled }: Data,
  course: Course,
): Promise<Student> {
  const { regime, teachers, epochs, labelledRepeats } = course.recipe.selfLearning;
  const own = await shardsOf(
    [...labelled, ...(start.extraExamples ?? [])],
    start,
    course,
    new Random(course.workshop.seed),
  );
  const onLabels = (student: Student, name: string): Promise<Student> =>
    fit(student, { name, shards: own }, dev, course);
  if (!unlabelled) return onLabels(start, 'Training');

  const first =
    teachers.length === 0 || regime === 'labelled-first'
      ? await onLabels(start, 'Training')
      : undefined;
  const made = await course.run.list('labels', async () => {
    const models =
      teachers.length > 0
        ? await Promise.all(teachers.map((folder) => readRelatedModel(folder, course)))
        : [await graduate(first!, dev, course)];
    return labelWith(models, unlabelled(), start, course);
  });
  if (made.length === 0) {
    course.watch.onWarning?.(
      "The unlabelled text has no use of the model's words that is clear enough to learn from.",
    );
    return first ?? onLabels(start, 'Training');
  }

  const shards =
    regime === 'joint' ? [...made, ...Array<Batch[]>(labelledRepeats).fill(own).flat()] : made;
  let student = await fit(
    regime === 'labelled-first' ? first! : start,
    { name: 'Self-learning', shards, epochs },
    dev,
    course,
  );
  if (regime === 'unlabelled-first') student = await onLabels(student, 'Fine-tuning');
  if (!first || dev.length === 0 || course.recipe.patience === 0) return student;
  const [before, after] = [
    await accuracyOn(dev, first, course),
    await accuracyOn(dev, student, course),
  ];
  if (after < before)
    course.watch.onWarning?.(
      'Self-learning did not help on the held-out labels, so it is left out.',
    );
  return after < before ? first : student;
}

async function labelWith(
  models: readonly StoredModel[],
  documents: AsyncIterable<Document>,
  student: Student,
  course: Course,
): Promise<Batch[]> {
  const teachers: Tagger[] = [];
  try {
    for (const model of models)
      teachers.push(await Tagger.of(model, course.lexicon, course.workshop.inference));
    return await selfLabel(documents, teachers, student, course);
  } finally {
    await Promise.all(teachers.map((teacher) => teacher.close()));
  }
}
