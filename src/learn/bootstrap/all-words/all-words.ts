// Bootstraps every word of an inventory. The sense encoder stays as it is, and each sense gets a vector.

import { PolysemeError } from '../../../base/errors.js';
import type { OutputFolder } from '../../../base/output-folder.js';
import { inStage, notify } from '../../../base/watch.js';
import type { z } from '../../../base/zod.js';
import { dialectOf } from '../../../corpus/read.js';
import { fitCalibration } from '../../../ensemble/calibration.js';
import { SHARED_ROWS } from '../../../lexicon/lexicon.js';
import type { HeadTensors } from '../../../model/head.js';
import type { Calibration } from '../../../model/manifest.js';
import { languageLimits } from '../../../text/languages.js';
import { type Example, trialsOn } from '../../example.js';
import { labelledExamples, readLabels } from '../../labels.js';
import { saveModel, storedModel } from '../../model-output.js';
import { loadRecipe } from '../../recipe.js';
import type { Run } from '../../run.js';
import { SENSE_ENCODER } from '../../sense-encoder.js';
import { SenseSpace } from '../../sense-space.js';
import { classifierOf, type NetworkParts } from '../../student.js';
import type { planOptions } from '../plan.js';
import { addCommonness, weightOfOrder } from './commonness.js';
import { learnFromText } from './from-text.js';
import { ALL_WORDS_PRESETS, type AllWordsRun, allWordsRecipeSchema } from './run.js';
import { senseVectors } from './sense-vectors.js';
import { withOwnScripts } from './vocabulary.js';
import { compileWords } from './words.js';

type Options = z.output<typeof planOptions>;

/** Refuses the options that only a list of words has a use for. */
export function checkAllWordsOptions(options: Options & { export?: string }): void {
  const refuse = (reason: string): never => {
    throw new PolysemeError(
      'INVALID_ARGUMENT',
      `${reason} Name some words with --words or --targets.`,
    );
  };
  if (options.export) refuse('--export: a whole inventory is learned with no examples to write.');
  if (options.encoder && options.encoder !== SENSE_ENCODER)
    refuse('--encoder: only the sense encoder can learn a whole inventory.');
}

export async function bootstrapAllWords(
  options: Options,
  output: OutputFolder,
  base: Run,
): Promise<void> {
  const { language, watch } = base;
  const recipe = await loadRecipe(allWordsRecipeSchema, options.recipe, ALL_WORDS_PRESETS);
  const limits = await languageLimits(language);
  if (limits) watch.onWarning?.(limits);
  const run: AllWordsRun = { ...base, ...(await compileWords(base)), contextChars: 0, recipe };
  const reading = { ...watch, ...dialectOf(options), offsets: options.offsets };
  const read = async (paths: string[]): Promise<Example[]> => {
    const documents = await readLabels(paths, reading);
    return (await labelledExamples(documents, run)).flat();
  };
  const [labelled, dev] = [await read(options.labelled), await read(options.dev)];

  const [head, rankWeight] = await SenseSpace.use(run, async (space) => {
    const vectors = await senseVectors(space, run);
    await addCommonness(vectors, space, run);
    await learnFromText(vectors.head, labelled, space, run);
    return [vectors.head, await weightOfOrder(vectors.likeWord, run)] as const;
  });
  const network = await networkWith(head, run);
  const usual = { rankWeight };
  const model = storedModel(network, await calibrate(network, usual, dev, run), run);
  const provenance = { method: 'bootstrap', recipe, labelledExamples: labelled.length };
  await saveModel(output, model, run.packed, provenance, run);
  const { wordCount, classCount } = run.lexicon;
  notify(watch, `Learned ${classCount - SHARED_ROWS} sense(s) of ${wordCount} word(s).`);
}

async function networkWith(head: HeadTensors, run: AllWordsRun): Promise<NetworkParts> {
  const { encoders, language, lemmas, lexicon, watch } = run;
  const whole = await encoders.transformer(SENSE_ENCODER);
  const encoder = await withOwnScripts(whole, language, lemmas, watch.signal);
  return {
    encoder: { ...encoder, tensors: { ...encoder.tensors, ...head } },
    rank: 0,
    head: { kind: 'softmax', classes: lexicon.rowCount, parts: 1 },
  };
}

async function calibrate(
  network: NetworkParts,
  usual: Partial<Calibration>,
  dev: readonly Example[],
  run: AllWordsRun,
): Promise<Calibration> {
  const { lexicon, watch } = run;
  const answers = await classifierOf(network, run).classify(dev, inStage(watch, 'Calibrating'));
  return fitCalibration(trialsOn(dev, answers), lexicon, watch.signal, usual);
}
