import { notify } from '../../base/watch.js';
import { batchOf } from '../../encoders/batching.js';
import type { Batch } from '../../engine/batch.js';
import type { StoredModel } from '../../model/folder.js';
import { Tagger } from '../../tag/tagger.js';
import { type Example, hasChoice } from '../example.js';
import { selfTrain } from '../self-training.js';
import { shardsOf } from '../shards.js';
import { readRelatedModel } from './related-model.js';
import { withRivals } from './rivals.js';
import { selfLabel } from './self-labelling.js';
import { calibratedModel, devAccuracy, fitSupervised, stopsEarly } from './supervised-fit.js';
import type { SupervisedRun, SupervisedStudent } from './supervised-run.js';

/**
 * Trains on the labels (D) and, given raw text, on a teacher's labels of that (A). With no other
 * teacher, the model of D teaches, and is kept if self-learning does worse.
 */
export async function learn(
  start: SupervisedStudent,
  run: SupervisedRun,
): Promise<SupervisedStudent> {
  const { texts, recipe, folder, watch } = run;
  const { regime, teachers, sentences } = recipe.selfLearning;
  // Before any training, so that a wrong folder is refused at once.
  const others = await Promise.all(teachers.map((path) => readRelatedModel(path, run)));
  const own = await labelledShards(start, run);
  const onLabels = (): Promise<SupervisedStudent> => fitSupervised(start, own, run, 'Training');
  if (!texts.unlabelled || sentences === 0) return onLabels();

  const first = others.length === 0 || regime === 'labelled-first' ? await onLabels() : undefined;
  const best = await selfTrain(first, {
    rounds: 1,
    label: (teacher) =>
      folder.stage('labels', async () => {
        const models = others.length > 0 ? others : [await calibratedModel(teacher!, run)];
        return labelWith(models, start, run);
      }),
    async refit(made) {
      if (made.length > 0) return fitRegime({ start, first, own, made }, run);
      watch.onWarning?.(
        "The unlabelled text has no use of the model's words that is clear enough to learn from.",
      );
      return first ?? onLabels();
    },
    async guard(next, earlier) {
      if (!earlier || !stopsEarly(run)) return next;
      if ((await devAccuracy(next!, run)) >= (await devAccuracy(earlier, run))) return next;
      notify(watch, 'Self-learning did not help on the held-out labels, so it is left out.');
      return earlier;
    },
  });
  return best!;
}

/** D, as the student reads it. */
export async function labelledShards(
  student: SupervisedStudent,
  run: SupervisedRun,
): Promise<Batch[]> {
  const examples = await withRivals(
    [...run.labelled, ...(student.extraExamples ?? [])],
    run.recipe.rivals ?? student.rivals ?? 0,
    run,
  );
  const toBatch = (some: Example[]): Promise<Batch> => batchOf(student.encoder, some, run.lexicon);
  return shardsOf(examples.filter(hasChoice), toBatch, run.seed);
}

interface RegimeInputs {
  /** The untrained student, and the model of D, which only `labelled-first` needs. */
  start: SupervisedStudent;
  first?: SupervisedStudent;
  /** D and A. */
  own: readonly Batch[];
  made: readonly Batch[];
}

/** The three regimes of Cao et al.: D∪A, D→A and A→D. */
export async function fitRegime(
  { start, first, own, made }: RegimeInputs,
  run: SupervisedRun,
): Promise<SupervisedStudent> {
  const { regime, epochs, labelledRepeats } = run.recipe.selfLearning;
  const on = (student: SupervisedStudent, shards: readonly Batch[]): Promise<SupervisedStudent> =>
    fitSupervised(student, shards, run, 'Self-learning', epochs);
  switch (regime) {
    case 'joint':
      return on(start, [...made, ...Array<typeof own>(labelledRepeats).fill(own).flat()]);
    case 'labelled-first':
      return on(first!, made);
    case 'unlabelled-first':
      return fitSupervised(await on(start, made), own, run, 'Fine-tuning');
  }
}

async function labelWith(
  models: readonly StoredModel[],
  student: SupervisedStudent,
  run: SupervisedRun,
): Promise<Batch[]> {
  const teachers: Tagger[] = [];
  try {
    for (const model of models) teachers.push(await Tagger.of(model, run.lexicon, run.inference));
    return await selfLabel(teachers, student, run);
  } finally {
    await Promise.all(teachers.map((teacher) => teacher.close()));
  }
}
