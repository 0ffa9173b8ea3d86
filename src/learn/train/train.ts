import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { z } from 'zod';
import { onFile, PolysemeError } from '../../base/errors.js';
import { checkOutputFolder, writeWholeFolder } from '../../base/output.js';
import { Random } from '../../base/random.js';
import { validate } from '../../base/validate.js';
import type { Document } from '../../corpus/document.js';
import { listFiles } from '../../corpus/list-files.js';
import { dialectOf, pathsSchema, readDocuments } from '../../corpus/read.js';
import type { Inventory } from '../../inventory/inventory.js';
import { MODEL_FILES, writeModel } from '../../models/folder.js';
import { SenseTable } from '../../models/sense-table.js';
import { load, type Model } from '../../tag/model.js';
import { readLabelledDocuments } from '../labelled.js';
import { learningOptions, openSetting } from '../options.js';
import { readSettings, shareable, smallEncoderFor } from '../recipe.js';
import { RunFolder } from '../run-folder.js';
import { Workshop } from '../workshop.js';
import { ARCHITECTURES, type ArchitectureName } from './architectures.js';
import { type Course, type Example, isDescribed } from './course.js';
import { givenExamples, trainingExamples } from './examples.js';
import { graduate } from './judge.js';
import { trainingRecipeSchema } from './recipe.js';
import { type Data, learn } from './regimes.js';
import { chooseWords, isNoSense, labelsOf } from './words.js';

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
  recipe: z.union([z.string().min(1), z.record(z.string(), z.unknown())]).default({}),
  output: z.string('name a folder for the model').min(1),
  force: z.boolean().default(false),
});

export type TrainOptions = Omit<z.input<typeof trainOptions>, 'recipe'> & {
  recipe?: string | z.input<typeof trainingRecipeSchema>;
};

const HELD_OUT_SHARE = 0.05;
const FEWEST_LABELS_TO_HOLD_OUT = 2000;
const FEWEST_DOCUMENTS_TO_HOLD_OUT = 20;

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
  const encoderName = settings.encoder ?? smallEncoderFor(language);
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

async function toData(
  documents: readonly Document[],
  devDocuments: readonly Document[],
  course: Course,
): Promise<Data> {
  const senseLabels = ({ spans }: Document): number =>
    (spans ?? []).filter((span) => !labelsOf(span).every(isNoSense)).length;
  const labelCount = documents.reduce((count, document) => count + senseLabels(document), 0);
  const holdsOut =
    devDocuments.length === 0 &&
    labelCount >= FEWEST_LABELS_TO_HOLD_OUT &&
    documents.length >= FEWEST_DOCUMENTS_TO_HOLD_OUT;
  const shuffled = new Random(course.workshop.seed).shuffled(documents);
  const heldOut = holdsOut ? shuffled.slice(0, Math.ceil(HELD_OUT_SHARE * documents.length)) : [];

  const labelled: Example[][] = [];
  let strays = 0;
  for (const document of shuffled.slice(heldOut.length)) {
    const given = await givenExamples(document, course);
    strays +=
      senseLabels(document) - given.filter(({ span }) => !labelsOf(span).every(isNoSense)).length;
    labelled.push(await trainingExamples(document, given, course));
  }
  if (strays > 0)
    course.watch.onWarning?.(
      `${strays} of ${labelCount} labels name no sense of their word, and are left out.`,
    );

  const dev: Example[][] = [];
  for (const document of [...devDocuments, ...heldOut])
    dev.push(await givenExamples(document, course));
  if (devDocuments.length > 0 && dev.every((examples) => examples.length === 0))
    throw new PolysemeError(
      'BAD_INPUT',
      'dev: found no label of a word and sense that the training data has.',
    );
  return {
    labelled: labelled.flat(),
    dev: dev.flat().filter(({ candidates }) => candidates.length > 1),
  };
}
