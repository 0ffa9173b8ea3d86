import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { z } from 'zod';
import { onFile, PolysemeError } from '../../base/errors.js';
import { checkOutputFolder, writeWholeFolder } from '../../base/output.js';
import { validate } from '../../base/validate.js';
import type { Document } from '../../corpus/document.js';
import { listFiles } from '../../corpus/list-files.js';
import { dialectOf, pathsSchema, readDocuments } from '../../corpus/read.js';
import type { Inventory } from '../../inventory/inventory.js';
import { SenseTable } from '../../lexicon/sense-table.js';
import { MODEL_FILES, writeModel } from '../../model/folder.js';
import { load, type Model } from '../../tag/model.js';
import { trainingEncoderFor } from '../bootstrap/recipe.js';
import { readLabelledDocuments } from '../labelled.js';
import { learningOptions, openSetting } from '../options.js';
import { RunFolder } from '../run-folder.js';
import { anySettings, readSettings, shareable } from '../settings.js';
import { Workshop } from '../workshop.js';
import { ARCHITECTURES, type ArchitectureName } from './architectures.js';
import { type Course, isDescribed } from './course.js';
import { type Data, toData } from './data.js';
import { glossRecipe } from './gloss.js';
import { graduate } from './judge.js';
import { trainingRecipeSchema } from './recipe.js';
import { learn } from './regimes.js';
import { freezesEncoder } from './transformer.js';
import { chooseWords } from './words.js';

export const trainOptions = z.strictObject({
  ...learningOptions.omit({ corpus: true }).shape,
  /** Documents whose spans have `gold`. */
  data: pathsSchema.refine((paths) => paths.length > 0, 'name a file of labelled text'),
  /** Raw text, for self-learning. */
  unlabelled: pathsSchema.default([]),
  /** Labels to stop early by and to calibrate on. By default a twentieth of a large `data`. */
  dev: pathsSchema.default([]),
  /** By default `gloss` where a thesaurus describes the senses, and else `bert`. */
  arch: z.enum(Object.keys(ARCHITECTURES) as ArchitectureName[]).optional(),
  encoder: z.string().min(1).optional(),
  /** A word2vec or fastText file, for `bilstm`. By default it learns vectors from the text. */
  vectors: z.string().min(1).optional(),
  /** Settings, or a JSON file of them. */
  recipe: z.union([z.string().min(1), anySettings]).default({}),
  output: z.string('name a folder for the model').min(1),
  force: z.boolean().default(false),
});

export type TrainOptions = Omit<z.input<typeof trainOptions>, 'recipe'> & {
  recipe?: string | z.input<typeof trainingRecipeSchema>;
};

/** Learns from labelled text, and from raw text too if there is any. Returns the model, loaded. */
export async function train(options: TrainOptions): Promise<Model> {
  const settings = validate(trainOptions, options, 'train');
  const { output, force, device, threads, seed } = settings;
  await checkOutputFolder(output, MODEL_FILES, force);
  await withCourse(settings, async (course, data, { arch, inventory }) => {
    const { language, lexicon, recipe, encoderName } = course;
    const student = await learn(await ARCHITECTURES[arch](course), data, course);
    const { manifest, encoder } = await graduate(student, data.dev, course);
    const description = {
      language,
      inventory: { name: inventory.name, version: inventory.version },
      ...manifest,
      words: lexicon instanceof SenseTable ? [...lexicon.words] : ('wordnet' as const),
      training: {
        method: 'train',
        ...shareable({ arch, encoder: encoderName, recipe }),
        seed,
        labelledExamples: data.labelled.length,
      },
    };
    await writeWholeFolder(output, (folder) =>
      writeModel(folder, description, encoder, recipe.compact),
    );
  });
  return load(output, { device, threads });
}

/** Reads the inputs, and does some work with them in the output's run folder. */
export async function withCourse<T>(
  settings: z.output<typeof trainOptions>,
  work: (
    course: Course,
    data: Data,
    chosen: { arch: ArchitectureName; inventory: Inventory },
  ) => Promise<T>,
): Promise<T> {
  const { seed, unlabelled, vectors } = settings;
  if (vectors && settings.arch !== 'bilstm')
    throw new PolysemeError(
      'INVALID_ARGUMENT',
      'vectors: only a BiLSTM reads them. Add --arch bilstm.',
    );
  const recipe = await readSettings(trainingRecipeSchema, settings.recipe);
  const files = await Promise.all(
    [settings.data, settings.dev, unlabelled].map((paths) => listFiles(paths)),
  );
  const vectorsFile = vectors && (await onFile(vectors, stat(vectors)));
  const setting = await openSetting({ ...settings, corpus: [] });
  const { language, inventory, analyser, watch } = setting;
  const reading = { ...watch, ...dialectOf(settings) };
  const workshop = new Workshop(settings, seed, watch);

  const documents = await readLabelledDocuments(settings.data, reading);
  const devDocuments = await readLabelledDocuments(settings.dev, reading);
  const { lexicon, glossary } = await chooseWords(documents, recipe.words, setting);
  const arch = settings.arch ?? (isDescribed(glossary) ? 'gloss' : 'bert');
  const isFrozen = freezesEncoder(arch === 'gloss' ? glossRecipe({ lexicon, recipe }) : recipe);
  const encoderName = settings.encoder ?? trainingEncoderFor(language, isFrozen);
  const readRaw = (): AsyncIterable<Document> =>
    readDocuments(unlabelled, { ...reading, onProgress: undefined });

  const inputs = {
    files,
    vectors: vectorsFile && [resolve(vectors), vectorsFile.size, vectorsFile.mtimeMs],
    recipe,
    arch,
    encoderName,
    language,
    inventory: settings.inventory,
    ...dialectOf(settings),
    seed,
  };
  return RunFolder.use(settings.output, inputs, watch, async (run) => {
    const course: Course = {
      lexicon,
      glossary,
      contextChars: recipe.contextChars,
      recipe,
      language,
      analyser,
      encoderName,
      vectorsPath: vectors,
      texts: { labelled: documents, unlabelled: unlabelled.length > 0 ? readRaw : undefined },
      workshop,
      run,
      watch,
    };
    return work(course, await toData(documents, devDocuments, course), { arch, inventory });
  });
}
