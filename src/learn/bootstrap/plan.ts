import { z } from 'zod';
import { PolysemeError } from '../../base/errors.js';
import { pace } from '../../base/pacing.js';
import { Random } from '../../base/random.js';
import { oneOrMany, validate } from '../../base/validate.js';
import { pathsSchema } from '../../corpus/read.js';
import { resolveTargets, type TargetWord, wordsFromInventory } from '../../inventory/targets.js';
import { type CheckedTargets, readTargets, targetsSchema } from '../../inventory/targets-file.js';
import { SenseTable } from '../../lexicon/sense-table.js';
import type { WordEntry } from '../../model/manifest.js';
import { type Label, readLabels, senseOfLabel, toExamples, wordOfLabel } from '../labelled.js';
import { learningOptions, openSetting, type Setting } from '../options.js';
import { anySettings } from '../settings.js';
import { Workshop } from '../workshop.js';
import type { Example, Lesson } from './lesson.js';
import { linkToInventory } from './link.js';
import { loadRecipe, type Recipe, recipeChoice } from './recipe.js';
import { toEntry, withBackground } from './words.js';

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
});
type PlanOptions = z.output<typeof planOptions>;

export interface Plan extends Setting {
  lesson: Lesson;
  /** Both by word. */
  labelled: Example[][];
  dev: Example[][];
}

/** Reads and checks all that the user gave but the corpus, so that a mistake shows at once. */
export async function plan(options: PlanOptions): Promise<Plan> {
  const targets = await givenTargets(options);
  const setting = await openSetting({
    ...options,
    language: options.language ?? targets?.language,
  });
  const { language, inventory, analyser, watch } = setting;
  const recipe = await loadRecipe(options.recipe, language, options.encoder);

  const place = typeof options.targets === 'string' ? options.targets : 'targets';
  const listed = targets
    ? resolveTargets(targets, inventory, analyser, place)
    : wordsFromInventory(options.words!, inventory);
  const reading = { ...watch, encoding: options.encoding, textColumn: options.textColumn };
  const labels = await readLabels(options.labelled, analyser, reading);
  const devLabels = await readLabels(options.dev, analyser, reading);

  const workshop = new Workshop(options, options.seed, watch);
  const words: TargetWord[] = [];
  try {
    for (const word of listed) {
      const linked = await linkToInventory(word, inventory, () =>
        workshop.features(recipe.sentenceEncoder),
      );
      words.push(recipe.background ? withBackground(linked, inventory) : linked.word);
      await pace(watch.signal);
    }
  } finally {
    await workshop.close(); // it opens again on demand
  }
  if (labels.length > 0) addOtherUses(words, labels, await tableOf(words, setting, recipe));
  const table = await tableOf(words, setting, recipe);

  const lesson = {
    words,
    table,
    recipe,
    language: setting.language,
    inventory,
    analyser,
    workshop,
    random: new Random(options.seed),
    watch,
  };
  return {
    ...setting,
    lesson,
    labelled: toExamples(labels, table, watch),
    dev: toExamples(
      devLabels.filter((label) => !isOtherUse(label, table)),
      table,
      watch,
    ),
  };
}

async function givenTargets({
  words,
  targets,
  encoding,
  language,
}: PlanOptions): Promise<CheckedTargets | undefined> {
  if (Boolean(words?.length) === (targets !== undefined)) {
    throw new PolysemeError(
      'INVALID_ARGUMENT',
      'Name the words to learn: give either --words or --targets.',
    );
  }
  if (targets === undefined) return undefined;
  const checked =
    typeof targets === 'string'
      ? await readTargets(targets, encoding)
      : validate(targetsSchema, targets, 'targets', 'BAD_INPUT');
  if (language && checked.language && language !== checked.language) {
    throw new PolysemeError(
      'INVALID_ARGUMENT',
      `The targets are in "${checked.language}", but the language given is "${language}".`,
    );
  }
  return checked;
}

async function tableOf(
  words: readonly TargetWord[],
  { analyser, inventory, watch }: Setting,
  recipe: Recipe,
): Promise<SenseTable> {
  const entries: WordEntry[] = [];
  for (const word of words) {
    entries.push(toEntry(word, analyser, inventory, recipe.backgroundPrior));
    await pace(watch.signal);
  }
  return SenseTable.of(entries, analyser);
}

function isOtherUse(label: Label, table: SenseTable): boolean {
  const word = wordOfLabel(label, table);
  return word !== undefined && senseOfLabel(label, table.words[word]!) < 0;
}

/** Gives a last background sense to each word that has uses labelled as none of its senses. */
function addOtherUses(words: TargetWord[], labels: readonly Label[], table: SenseTable): void {
  const needing = labels
    .filter((label) => isOtherUse(label, table))
    .map((label) => wordOfLabel(label, table)!);
  for (const { senses } of [...new Set(needing)].map((word) => words[word]!)) {
    senses.push({
      id: null,
      pos: senses[0]!.pos,
      synsets: [],
      gloss: '',
      examples: [],
      relatives: [],
    });
  }
}
