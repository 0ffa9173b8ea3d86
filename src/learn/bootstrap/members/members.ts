import { mkdir } from 'node:fs/promises';
import { basename } from 'node:path';
import { onFile } from '../../../base/errors.js';
import { oneHot } from '../../../base/probabilities.js';
import { inStage } from '../../../base/watch.js';
import type { CorpusIndex } from '../../../corpus/index-corpus.js';
import { batchOf, type Target } from '../../../engine/batch.js';
import type { Member } from '../../../ensemble/ensemble.js';
import { errorBand, marginQuantile } from '../../../ensemble/uncertainty.js';
import { type Classifier, networkClassifier } from '../../../model/classifier.js';
import type { Features } from '../../../model/features.js';
import { pretrainElmo } from '../../pretrain/elmo.js';
import type { Example, Lesson } from '../lesson.js';
import type { MemberRecipe } from '../recipe.js';
import { fitContextGloss } from './context-gloss.js';
import { fineTune } from './fine-tune.js';
import { balanced, headClassifier, trainHead, zeroHead } from './heads.js';
import { augmented, prepare } from './preparation.js';
import { similarityHead } from './similarity.js';

interface Kind {
  fit(
    examples: Example[],
    recipe: MemberRecipe,
    lesson: Lesson,
    stage: string,
  ): Promise<Classifier>;
  findUncertainty: Member['findUncertainty'];
  /** Whether it learns from EDA's variants too. */
  isAugmented?: boolean;
}

const KINDS: Record<MemberRecipe['kind'], Kind> = {
  similarity: {
    findUncertainty: errorBand,
    async fit(examples, { encoder, dropLayers, sentenceShare }, lesson, stage) {
      const features = await lesson.workshop.features(encoder!, dropLayers);
      return headClassifier(
        await similarityHead(examples, features, sentenceShare, lesson, stage),
        features,
      );
    },
  },
  logistic: {
    findUncertainty: errorBand,
    fit: async (examples, { encoder, dropLayers }, lesson, stage) =>
      fitLogistic(examples, await lesson.workshop.features(encoder!, dropLayers), lesson, stage),
  },
  elmo: {
    findUncertainty: errorBand,
    fit: async (examples, { encoder }, lesson, stage) =>
      fitLogistic(
        examples,
        await lesson.workshop.elmoFeatures(encoder!, lesson.analyser),
        lesson,
        stage,
      ),
  },
  bert: { findUncertainty: errorBand, isAugmented: true, fit: fitBert },
  'context-gloss': {
    findUncertainty: marginQuantile,
    isAugmented: true,
    fit: async (examples, recipe, lesson, stage) =>
      fitContextGloss(
        examples,
        await lesson.workshop.encoder(recipe.encoder!, recipe.dropLayers),
        recipe,
        lesson,
        stage,
      ),
  },
};

export function memberName({ kind, encoder }: MemberRecipe): string {
  return kind === 'elmo' ? kind : `${kind} (${basename(encoder!)})`;
}

export async function fitMember(
  recipe: MemberRecipe,
  examples: readonly Example[],
  lesson: Lesson,
): Promise<Member> {
  const { fit, findUncertainty, isAugmented } = KINDS[recipe.kind];
  const name = memberName(recipe);
  const prepared = await prepare(
    isAugmented ? await augmented(examples, lesson) : examples,
    lesson,
  );
  const inner = await fit(prepared, recipe, lesson, `Fitting ${name}`);
  const classifier: Classifier = {
    classify: async (occurrences, watch = {}) =>
      inner.classify(await prepare(occurrences, lesson), inStage(watch, `Labelling with ${name}`)),
  };
  return { name, classifier, findUncertainty };
}

/** An elmo member with no weights of its own gets them from the corpus, in `folder`. */
export function withCorpusElmo(
  lesson: Lesson,
  folder: string,
): [Lesson, (index: CorpusIndex) => Promise<void>] {
  const { recipe, analyser, workshop, watch } = lesson;
  const train = async (index: CorpusIndex): Promise<void> => {
    if (recipe.members.every(({ encoder }) => encoder)) return;
    await onFile(folder, mkdir(folder, { recursive: true }));
    const options = { folder, placement: workshop.training, seed: workshop.seed };
    await pretrainElmo(index, analyser, recipe.elmo, { ...options, ...watch });
  };
  const members = recipe.members.map((member) => ({
    ...member,
    encoder: member.encoder ?? folder,
  }));
  return [{ ...lesson, recipe: { ...recipe, members } }, train];
}

async function fitLogistic(
  examples: Example[],
  features: Features,
  lesson: Lesson,
  stage: string,
): Promise<Classifier> {
  const start = await similarityHead(examples, features, 0.5, lesson, stage);
  return headClassifier(
    await trainHead(start, withLabels(examples), features, lesson, stage),
    features,
  );
}

/** A linear layer on the target's last four layers, trained together with them. */
async function fitBert(
  examples: Example[],
  recipe: MemberRecipe,
  { workshop, table }: Lesson,
  stage: string,
): Promise<Classifier> {
  const loaded = await workshop.encoder(recipe.encoder!, recipe.dropLayers);
  const parts = Math.min(4, loaded.config.layers);
  const encoder = { ...loaded, config: { ...loaded.config, outputLayers: parts } };
  const head = zeroHead(table.classes.length, parts * encoder.config.hidden);
  const batch = await batchOf(encoder, withLabels(examples));
  const spec = await fineTune(
    encoder,
    head,
    batch,
    { ...recipe, parts, headLearningRate: 0.03 },
    workshop,
    stage,
  );
  return networkClassifier(await workshop.open(spec), encoder);
}

function withLabels(examples: readonly Example[]): (Example & Target)[] {
  return balanced(
    examples.map((example) => ({
      ...example,
      label: oneHot(example.candidates.length, example.answer),
    })),
    1,
  );
}
