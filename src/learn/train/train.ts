import { stat } from 'node:fs/promises';
import { onFile, PolysemeError } from '../../base/errors.js';
import { validate } from '../../base/validate.js';
import { z } from '../../base/zod.js';
import type { Document } from '../../corpus/document.js';
import { offsetsSchema } from '../../corpus/offsets.js';
import { dialectOf, pathsSchema, readDocuments } from '../../corpus/read.js';
import { inputsOf } from '../../corpus/run-inputs.js';
import { load, type Model, modelPath } from '../../tag/model.js';
import { defaultEncoders } from '../default-encoders.js';
import { readLabels } from '../labels.js';
import { claimModelFolder, modelOutputOptions, saveModel } from '../model-output.js';
import { learningOptions } from '../options.js';
import { loadRecipe, recipeChoice, recipeFile } from '../recipe.js';
import { begin, type Run, withRun } from '../run.js';
import { ARCHITECTURES, type ArchitectureName } from './architectures.js';
import { splitsOf } from './data.js';
import { type TrainingRecipe, trainingRecipeSchema } from './recipe.js';
import { learn } from './regimes.js';
import { calibratedModel } from './supervised-fit.js';
import type { SupervisedRun } from './supervised-run.js';
import { freezesEncoder } from './transformer.js';
import { chooseWords, isDescribed } from './words.js';

export const trainOptions = z.strictObject({
  ...learningOptions.omit({ corpus: true }).shape,
  /** Documents whose spans have `gold`. */
  data: pathsSchema.refine((paths) => paths.length > 0, 'name a file of labelled text'),
  /** Raw text, for self-learning. */
  unlabelled: pathsSchema.default([]),
  /** Labels to stop early by and to calibrate on. By default a twentieth of a large `data`. */
  dev: pathsSchema.default([]),
  offsets: offsetsSchema,
  /** By default `gloss` where a thesaurus describes the senses, and else `bert`. */
  arch: z.enum(Object.keys(ARCHITECTURES) as ArchitectureName[]).optional(),
  encoder: z.string().min(1).optional(),
  /** A word2vec or fastText file, for `bilstm`. By default it learns vectors from the text. */
  vectors: z.string().min(1).optional(),
  recipe: recipeChoice,
  ...modelOutputOptions.shape,
});

export type TrainOptions = Omit<z.input<typeof trainOptions>, 'recipe'> & {
  recipe?: string | z.input<typeof trainingRecipeSchema>;
};

/** Learns from labelled text, and from raw text too if there is any. Returns the model, loaded. */
export async function train(options: TrainOptions): Promise<Model> {
  const settings = validate(trainOptions, options, 'train');
  const { data, dev, unlabelled, inventory, encoder, vectors, device, threads } = settings;
  if (vectors && settings.arch !== 'bilstm') {
    const message = 'vectors: only a BiLSTM reads them. Add --arch bilstm.';
    throw new PolysemeError('INVALID_ARGUMENT', message);
  }
  if (vectors) await onFile(vectors, stat(vectors));
  const recipe = await loadRecipe(trainingRecipeSchema, settings.recipe);
  const { teachers } = recipe.selfLearning;
  const models = [recipe.senseVectors ?? [], teachers].flat().map(modelPath);
  const file = recipeFile(settings.recipe);
  const others = [file, inventory, encoder, vectors, ...models];
  const inputs = await inputsOf([...data, ...dev, ...unlabelled], others);
  const output = await claimModelFolder(settings, inputs);

  await withRun({ ...settings, corpus: unlabelled }, output, async (base) => {
    const [run, arch] = await planTraining(settings, recipe, base);
    const chosen = { arch, encoder: run.encoderName, recipe };
    await begin(
      run,
      [chosen, data, dev, settings.offsets],
      inputs.paths.filter((path) => path !== file),
    );
    const student = await learn(await ARCHITECTURES[arch](run), run);
    const provenance = { method: 'train', ...chosen, labelledExamples: run.labelled.length };
    await saveModel(output, await calibratedModel(student, run), run.words, provenance, run);
  });
  return load(settings.output, { device, threads });
}

/** Reads the labels, and settles what the options leave open. */
export async function planTraining(
  settings: z.output<typeof trainOptions>,
  given: TrainingRecipe,
  base: Run,
): Promise<[SupervisedRun, ArchitectureName]> {
  const reading = { ...base.watch, ...dialectOf(settings), offsets: settings.offsets };
  const labelled = await readLabels(settings.data, reading);
  const dev = await readLabels(settings.dev, reading);
  const chosen = await chooseWords(labelled, given.words, base);
  const recipe: TrainingRecipe = { ...given, words: Array.isArray(chosen.words) ? 'seen' : 'all' };
  const arch = settings.arch ?? (isDescribed(chosen) ? 'gloss' : 'bert');
  const role = arch === 'gloss' || freezesEncoder(recipe) ? 'described' : 'small';
  const readRaw = (): AsyncIterable<Document> =>
    readDocuments(settings.unlabelled, { ...reading, onProgress: undefined });

  const scoped = { ...base, ...chosen, contextChars: recipe.contextChars };
  const run: SupervisedRun = {
    ...scoped,
    ...(await splitsOf(labelled, dev, scoped)),
    recipe,
    encoderName: defaultEncoders(base.language, settings.encoder)[role],
    vectorsPath: settings.vectors,
    texts: { labelled, unlabelled: settings.unlabelled.length > 0 ? readRaw : undefined },
  };
  return [run, arch];
}
