import { PolysemeError } from '../../base/errors.js';
import { pace } from '../../base/pacing.js';
import { oneOrMany, validate } from '../../base/validate.js';
import { z } from '../../base/zod.js';
import { offsetsSchema } from '../../corpus/offsets.js';
import { pathsSchema } from '../../corpus/read.js';
import { resolveTargets, type TargetWord, wordsFromInventory } from '../../inventory/targets.js';
import { type CheckedTargets, readTargets, targetsSchema } from '../../inventory/targets-file.js';
import type { WordEntry } from '../../lexicon/entries.js';
import { Lexicon } from '../../lexicon/lexicon.js';
import { classOf, type Example } from '../example.js';
import { readLabels } from '../labels.js';
import { learningOptions } from '../options.js';
import { anySettings, recipeChoice } from '../recipe.js';
import type { Run, SenseRun } from '../run.js';
import type { BorrowedRow } from '../sense-space.js';
import { withInventorySenses } from './background.js';
import { defineRows } from './defined-rows.js';
import { toEntry } from './entries.js';
import { elmoFeatures } from './members/elmo.js';
import { isTaught, loadBootstrapRecipe, type Recipe } from './recipe.js';
import { addOtherUses, examplesOf, warnOfUnknownForms } from './user-labels.js';

export const planOptions = z.strictObject({
  ...learningOptions.shape,
  /** Lemmas, each with all its senses in the inventory. */
  words: oneOrMany(z.string().trim().min(1, 'is empty')).optional(),
  /** The path of a targets file, or its contents. */
  targets: z.union([z.string().min(1), anySettings]).optional(),
  recipe: recipeChoice,
  /** One encoder for every part of the recipe: a hub name or a folder. */
  encoder: z.string().min(1).optional(),
  /** Labelled files to calibrate on and to judge rounds by. They are never trained on. */
  dev: pathsSchema.default([]),
  /** Labelled files to learn from, such as a corrected review table. */
  labelled: pathsSchema.default([]),
  /** What the offsets of the labels, and of the export, count. */
  offsets: offsetsSchema,
});
type PlanOptions = z.output<typeof planOptions>;

export interface BootstrapRun extends SenseRun {
  recipe: Recipe;
  /** The lexicon's words, in its order, with all that is known of them and as a model stores them. */
  words: TargetWord[];
  entries: WordEntry[];
  /** By class, if the recipe has the sense encoder: the row that the sense's definition gives. */
  definedRows: BorrowedRow[];
  labelled: Example[];
  dev: Example[];
}

/** Reads and checks all that the user gave but the corpus, so that a mistake shows at once. */
export async function plan(
  options: PlanOptions,
  targets: CheckedTargets | undefined,
  run: Run,
): Promise<BootstrapRun> {
  const { language, inventory, analyser, watch } = run;
  const place = typeof options.targets === 'string' ? options.targets : 'targets';
  const listed = targets
    ? resolveTargets(targets, inventory, analyser, place)
    : wordsFromInventory(options.words!, inventory);
  const recipe = await loadBootstrapRecipe(options.recipe, language, options.encoder, listed);
  const { encoding, textColumn, offsets } = options;
  const reading = { ...watch, encoding, textColumn, offsets };
  const labelled = await readLabels(options.labelled, reading);
  const dev = await readLabels(options.dev, reading);
  await openEncoders(recipe, run);

  const words = await withInventorySenses(listed, recipe, run);
  const compile = async (): Promise<Pick<BootstrapRun, 'entries' | 'lexicon'>> => {
    const entries: WordEntry[] = [];
    for (const word of words) {
      entries.push(toEntry(word, recipe.backgroundPrior, run));
      await pace(watch.signal);
    }
    return { entries, lexicon: await Lexicon.ofWords(entries, analyser) };
  };
  if (labelled.length > 0) addOtherUses(words, labelled, (await compile()).lexicon);
  const definedRows = [...recipe.members, recipe.student].some(isTaught)
    ? await defineRows(words, run)
    : [];
  const planned = { ...run, ...(await compile()), contextChars: 0, recipe, words, definedRows };
  const { lexicon } = planned;
  warnOfUnknownForms(labelled, planned);
  return {
    ...planned,
    labelled: await examplesOf(labelled, planned),
    dev: (await examplesOf(dev, planned)).filter((example) => lexicon.isListed(classOf(example))),
  };
}

export async function givenTargets({
  words,
  targets,
  encoding,
  language,
  onWarning,
}: PlanOptions): Promise<CheckedTargets | undefined> {
  if (Boolean(words?.length) === (targets !== undefined)) {
    throw new PolysemeError(
      'INVALID_ARGUMENT',
      'Name the words to learn: give either --words or --targets, or --inventory alone for all its words.',
    );
  }
  if (targets === undefined) return undefined;
  const checked =
    typeof targets === 'string'
      ? await readTargets(targets, encoding, { onWarning })
      : validate(targetsSchema, targets, 'targets', 'BAD_INPUT');
  if (language && checked.language && language !== checked.language) {
    throw new PolysemeError(
      'INVALID_ARGUMENT',
      `The targets are in "${checked.language}", but the language given is "${language}".`,
    );
  }
  return checked;
}

/** Downloads first: a wrong name should not come to light after the corpus has been read. */
async function openEncoders(recipe: Recipe, run: Run): Promise<void> {
  const { corpus, encoders } = run;
  if (corpus.paths.length > 0 && recipe.sources.includes('topical'))
    await encoders.transformer(recipe.sentenceEncoder);
  await encoders.transformer(recipe.student.encoder);
  for (const { kind, encoder } of recipe.members) {
    if (encoder)
      await (kind === 'elmo' ? elmoFeatures(encoder, run) : encoders.transformer(encoder));
    else if (corpus.paths.length === 0) {
      const message =
        'The elmo member needs weights: give it an encoder, or give a corpus to train one on.';
      throw new PolysemeError('INVALID_ARGUMENT', message);
    }
  }
}
