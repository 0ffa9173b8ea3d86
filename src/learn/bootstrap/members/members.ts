import { basename } from 'node:path';
import type { Random } from '../../../base/random.js';
import { inStage } from '../../../base/watch.js';
import { transformer, withConfig } from '../../../encoders/transformer.js';
import type { Trial } from '../../../ensemble/calibration.js';
import { calibratedMember, type Member } from '../../../ensemble/ensemble.js';
import { errorBand, marginQuantile, type Uncertainty } from '../../../ensemble/uncertainty.js';
import type { Classifier } from '../../../model/classifier.js';
import { zeroHead } from '../../../model/head.js';
import type { Example } from '../../example.js';
import type { FitOptions } from '../../fit.js';
import { classifierOf, type Student } from '../../student.js';
import type { BootstrapRun } from '../plan.js';
import { isTaughtMember, type MemberRecipe } from '../recipe.js';
import { balanced, fineTunedStudent, fitExamples, frozenStudent } from '../students.js';
import { fitContextGloss } from './context-gloss.js';
import { corpusElmoPath, elmoFeatures } from './elmo.js';
import { augmented, prepare } from './preparation.js';
import { untrainedHead } from './similarity.js';
import type { TrainingSet } from './trust.js';

type Fitting = Required<Pick<FitOptions<Student>, 'stage' | 'checkpoint'>>;

type FitMember = (
  trainingSet: TrainingSet,
  recipe: MemberRecipe,
  fitting: Fitting,
  run: BootstrapRun,
) => Promise<Classifier>;

interface MemberKind {
  fit: FitMember;
  findUncertainty(trials: readonly Trial[]): Uncertainty;
  /** Whether it learns from EDA's variants too. */
  isAugmented?: boolean;
}

const fitSimilarity: FitMember = async (trainingSet, recipe, { stage }, run) => {
  const features = await run.encoders.features(recipe.encoder!, recipe.dropLayers);
  const head = await untrainedHead(trainingSet, features, recipe, run, stage);
  return classifierOf(frozenStudent(features, head), run);
};

const fitLogistic: FitMember = async (trainingSet, recipe, fitting, run) => {
  const { examples } = trainingSet;
  const { kind, encoder, dropLayers } = recipe;
  const features = await (kind === 'elmo'
    ? elmoFeatures(encoder ?? corpusElmoPath(run), run)
    : run.encoders.features(encoder!, dropLayers));
  const start = await untrainedHead(
    trainingSet,
    features,
    { ...recipe, sentenceShare: 0.5 },
    run,
    fitting.stage,
  );
  const student = frozenStudent(features, start, examples);
  return classifierOf(await fitExamples(student, balanced(examples, 1), fitting, run), run);
};

/** A linear layer on the target's last four layers, trained together with them. */
const fitBert: FitMember = async ({ examples }, recipe, fitting, run) => {
  const loaded = await run.encoders.transformer(recipe.encoder!, recipe.dropLayers);
  const encoder = withConfig(loaded, { outputLayers: Math.min(4, loaded.config.layers) });
  const head = zeroHead(run.lexicon.classCount, transformer.outputs(encoder.config).width);
  const student = fineTunedStudent(encoder, head, recipe, 0.03);
  return classifierOf(await fitExamples(student, balanced(examples, 1), fitting, run), run);
};

const KINDS: Record<MemberRecipe['kind'], MemberKind> = {
  similarity: { fit: fitSimilarity, findUncertainty: errorBand },
  logistic: { fit: fitLogistic, findUncertainty: errorBand },
  elmo: { fit: fitLogistic, findUncertainty: errorBand },
  bert: { fit: fitBert, findUncertainty: errorBand, isAugmented: true },
  'context-gloss': { fit: fitContextGloss, findUncertainty: marginQuantile, isAugmented: true },
};

export function memberName({ kind, encoder }: MemberRecipe): string {
  return kind === 'elmo' ? kind : `${kind} (${basename(encoder!)})`;
}

export async function fitMember(
  recipe: MemberRecipe,
  { examples, uses }: TrainingSet,
  validation: readonly Example[],
  { checkpoint, random }: { checkpoint: string; random: Random },
  run: BootstrapRun,
): Promise<Member> {
  const { fit, findUncertainty, isAugmented } = KINDS[recipe.kind];
  const name = memberName(recipe);
  const prepared = await prepare(
    isAugmented ? await augmented(examples, random, run) : examples,
    run,
  );
  const fitted = await fit(
    { examples: prepared, uses: await prepare(uses, run) },
    recipe,
    { stage: `Fitting ${name}`, checkpoint },
    run,
  );
  const classifier: Classifier = {
    classify: async (occurrences, watch = {}) =>
      fitted.classify(await prepare(occurrences, run), inStage(watch, `Labelling with ${name}`)),
  };
  // Harvested examples are noisy, and would make the sense encoder less sure than it should be.
  const isCalibrated = isTaughtMember(recipe);
  return calibratedMember(
    classifier,
    findUncertainty,
    validation,
    run.lexicon,
    run.watch,
    isCalibrated,
  );
}
