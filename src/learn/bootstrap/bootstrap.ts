import { join, resolve, sep } from 'node:path';
import { z } from 'zod';
import { PolysemeError } from '../../base/errors.js';
import {
  checkOutputFile,
  checkOutputFolder,
  writeWhole,
  writeWholeFolder,
} from '../../base/output.js';
import { Random } from '../../base/random.js';
import { validate } from '../../base/validate.js';
import { type InputFile, listFiles } from '../../corpus/list-files.js';
import type { Targets } from '../../inventory/targets-file.js';
import { MODEL_FILES, writeModel } from '../../model/folder.js';
import { load, type Model } from '../../tag/model.js';
import { RunFolder } from '../run-folder.js';
import { shareable } from '../settings.js';
import { distil, type Student } from './distil.js';
import { exported } from './export.js';
import { gather } from './gather.js';
import type { Material } from './lesson.js';
import { withCorpusElmo } from './members/members.js';
import { type Plan, plan, planOptions } from './plan.js';
import type { RecipeInput } from './recipe.js';
import { bootstrapReport, REPORT_FILE } from './report.js';
import { type Teaching, teach } from './rounds.js';
import { summarise } from './summary.js';

const bootstrapOptions = z.strictObject({
  ...planOptions.shape,
  /** The model folder to write. */
  output: z.string('name a folder for the model').min(1),
  /** A JSONL file to write the labelled examples to. */
  export: z.string().min(1).optional(),
  force: z.boolean().default(false),
});

export type BootstrapOptions = Omit<z.input<typeof bootstrapOptions>, 'targets' | 'recipe'> & {
  targets?: string | Targets;
  recipe?: string | (RecipeInput & { extends?: string });
};

/** Learns to tell the senses of some words apart, with no labels. Returns the model, loaded. */
export async function bootstrap(options: BootstrapOptions): Promise<Model> {
  const settings = validate(bootstrapOptions, options, 'bootstrap');
  const { output, force, device, threads, seed } = settings;
  await checkOutputFolder(output, [...MODEL_FILES, REPORT_FILE], force);
  const planned = await plan(settings);
  const { lesson, corpus, labelled, dev, watch } = planned;
  const { recipe, table } = lesson;
  const files = await listFiles(corpus.paths);
  if (settings.export) await checkExport(settings.export, settings, files);

  const inputs = { words: lesson.words, recipe, files, corpus, labelled, dev, seed };
  try {
    await openEncoders(planned);
    await RunFolder.use(output, inputs, watch, async (run) => {
      const { materials, teachings } = await learn(planned, run);
      const student = await distil(materials, teachings, dev.flat(), lesson);
      const summaries = materials.map((material, word) =>
        summarise(word, material, teachings[word]!, lesson),
      );

      await lesson.workshop.close(); // writing needs the memory
      if (settings.export) await writeWhole(settings.export, exported(materials, teachings, table));
      await writeWholeFolder(output, async (folder) => {
        await writeStudent(folder, student, planned);
        await writeWhole(join(folder, REPORT_FILE), [bootstrapReport(summaries)]);
      });
      for (const { lemma, warnings } of summaries) {
        if (corpus.paths.length > 0 && warnings.length > 0)
          watch.onWarning?.(`${lemma}: ${warnings.join(' ')}`);
      }
    });
  } finally {
    await lesson.workshop.close();
  }
  return load(output, { device, threads });
}

function writeStudent(
  folder: string,
  { encoder, parts, temperature, words }: Student,
  { language, inventory, lesson, labelled }: Plan,
): Promise<void> {
  const description = {
    language,
    inventory: { name: inventory.name, version: inventory.version },
    architecture: { encoder: encoder.config, head: { kind: 'softmax', parts } as const },
    calibration: { temperature },
    words,
    training: {
      method: 'bootstrap',
      seed: lesson.workshop.seed,
      recipe: shareable(lesson.recipe),
      labelledExamples: labelled.flat().length,
    },
  };
  return writeModel(folder, description, encoder, lesson.recipe.compact);
}

async function checkExport(
  path: string,
  settings: z.output<typeof bootstrapOptions>,
  corpus: readonly InputFile[],
): Promise<void> {
  const { output, force, labelled, dev, targets, recipe } = settings;
  if (`${resolve(path)}${sep}`.startsWith(`${resolve(output)}${sep}`)) {
    throw new PolysemeError(
      'INVALID_ARGUMENT',
      `${path}: the export must lie outside the model's folder, which is written whole.`,
    );
  }
  const named = [targets, recipe].filter((input) => typeof input === 'string');
  await checkOutputFile(path, force, [
    ...corpus.map((file) => file.path),
    ...labelled,
    ...dev,
    ...named,
  ]);
}

/** Downloads first: a wrong name should not come to light after the corpus has been read. */
async function openEncoders({ lesson, corpus }: Plan): Promise<void> {
  const { recipe, workshop, analyser } = lesson;
  if (corpus.paths.length > 0 && recipe.sources.includes('topical'))
    await workshop.encoder(recipe.sentenceEncoder);
  await workshop.encoder(recipe.student.encoder);
  for (const { kind, encoder } of recipe.members) {
    if (encoder && kind === 'elmo') await workshop.elmoFeatures(encoder, analyser);
    else if (encoder) await workshop.encoder(encoder);
    else if (corpus.paths.length === 0) {
      throw new PolysemeError(
        'INVALID_ARGUMENT',
        'The elmo member needs weights: give it an encoder, or give a corpus to train one on.',
      );
    }
  }
}

/** Gathers the material and runs the rounds, each as a stage that a later attempt can resume from. */
async function learn(
  planned: Plan,
  run: RunFolder,
): Promise<{ materials: Material[]; teachings: Teaching[] }> {
  const { corpus, labelled, dev } = planned;
  const elmoFolder = join(run.path, 'elmo');
  const [lesson, trainElmo] = withCorpusElmo(planned.lesson, elmoFolder);
  const gathered = await run.stage('examples', (scratch) =>
    gather(lesson, corpus, scratch, trainElmo),
  );
  const materials = gathered.map((material, word): Material => {
    const hasDev = dev[word]!.length > 0;
    return {
      ...material,
      examples: [...material.examples, ...(hasDev ? material.validation : []), ...labelled[word]!],
      validation: hasDev ? dev[word]! : material.validation,
    };
  });

  const rounds = materials.some(({ uses }) => uses.length > 0) ? lesson.recipe.rounds : 0;
  let teachings: Teaching[] | undefined;
  for (let round = 0; round <= rounds; round++) {
    // A generator of its own makes a resumed round the same as an unbroken one.
    const random = new Random(lesson.workshop.seed + round + 1);
    teachings = await run.stage(`round-${round}`, () =>
      teach(materials, teachings, { ...lesson, random }),
    );
  }
  return { materials, teachings: teachings! };
}
