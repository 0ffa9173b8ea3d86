import { z } from 'zod';
import { PolysemeError } from '../../base/errors.js';
import { validate } from '../../base/validate.js';
import { word2vecSettings } from '../../encoders/word-vectors.js';
import { elmoSettings } from '../pretrain/elmo.js';
import { anySettings, readSettings } from '../settings.js';

const count = z.int32().nonnegative();
const encoderName = z.string().min(1);

const encoderUse = {
  /** Leaves out the encoder's top layers, which in a masked language model serve its own task. */
  dropLayers: count.default(0),
  /** How much the sentence's vector counts beside the target's. Small encoders need more of it. */
  sentenceShare: z.number().min(0).max(1).default(0.5),
};

const fineTuning = {
  /** How many of the encoder's top layers learn. */
  layers: count.default(3),
  epochs: count.min(1).default(1),
  learningRate: z.number().positive().default(1e-4),
};

const memberSchema = z.strictObject({
  kind: z.enum(['similarity', 'logistic', 'elmo', 'bert', 'context-gloss']),
  /** A hub name or a folder; for `elmo`, a folder or zip, or else one is trained on the corpus. */
  encoder: encoderName.optional(),
  ...encoderUse,
  ...fineTuning,
});

/** docs/recipes.md explains each setting. */
export const recipeSchema = z.strictObject({
  sources: z
    .array(z.enum(['definitions', 'relatives', 'topical']))
    .min(1)
    .default(['definitions', 'relatives', 'topical']),
  glossWeight: z.number().positive().default(1),
  background: z.boolean().default(true),
  backgroundPrior: z.number().positive().default(0.3),
  maxDistance: count.max(8).default(4),
  word2vec: word2vecSettings.prefault({}),
  maxCorpusWords: z.int32().min(1).default(100_000_000),
  examplesPerSense: count.default(200),
  occurrencesPerWord: count.default(600),
  maxExamples: count.min(1).default(30_000),

  members: z.array(memberSchema).min(1).optional(),
  elmo: elmoSettings.prefault({}),
  window: z.literal([0, 1]).default(0),
  lemmatise: z.boolean().default(false),
  uncertainty: z.boolean().default(false),
  precisionWeights: z.boolean().default(false),

  rounds: count.default(1),
  guard: z.boolean().default(true),
  minConfidence: z.number().min(0).max(1).default(0),
  discourse: z.boolean().default(false),
  dictionary: z.boolean().default(true),
  keepRelatives: z.boolean().default(true),
  eda: count.max(100).default(0),

  priorStrength: z.number().min(0).max(1).default(0),
  compact: z.boolean().default(true),
  student: z
    .strictObject({
      encoder: encoderName.optional(),
      ...encoderUse,
      ...fineTuning,
      layers: count.default(0),
    })
    .prefault({}),
});

export type RecipeInput = z.input<typeof recipeSchema>;
export type MemberRecipe = z.output<typeof memberSchema>;
export type FineTuning = Pick<MemberRecipe, keyof typeof fineTuning>;

/** A recipe with its encoders chosen. */
export interface Recipe extends z.output<typeof recipeSchema> {
  members: MemberRecipe[];
  student: z.output<typeof recipeSchema>['student'] & { encoder: string };
  /** Compares words with definitions. */
  sentenceEncoder: string;
}

/** The encoders and settings that measured best on each language's development set. */
interface Defaults {
  /** A small sentence encoder. */
  small: string;
  /** For `train` to read each example with once, where a larger encoder costs little. */
  frozen: string;
  /** A masked language model, for the paper's BERT members. */
  masked: string;
  /** Their ensemble is distilled into the last. */
  teachers: z.input<typeof recipeSchema>['student'][];
  settings: { glossWeight: number; rounds: number };
}

const ENGLISH: Defaults = {
  small: 'sentence-transformers/all-MiniLM-L6-v2',
  frozen: 'sentence-transformers/all-MiniLM-L6-v2',
  masked: 'google-bert/bert-base-uncased',
  teachers: [
    { encoder: 'sentence-transformers/all-mpnet-base-v2', sentenceShare: 0.15 },
    { encoder: 'google-bert/bert-base-uncased', sentenceShare: 0.15, dropLayers: 1 },
  ],
  settings: { glossWeight: 1, rounds: 0 },
};
const MULTILINGUAL: Defaults = {
  small: 'sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2',
  frozen: 'sentence-transformers/paraphrase-multilingual-mpnet-base-v2',
  masked: 'google-bert/bert-base-multilingual-cased',
  teachers: [
    { encoder: 'sentence-transformers/paraphrase-multilingual-mpnet-base-v2', sentenceShare: 0.25 },
    { encoder: 'sentence-transformers/LaBSE', sentenceShare: 0.25 },
  ],
  settings: { glossWeight: 8, rounds: 1 },
};

function defaultsFor(language: string, encoder?: string): Defaults {
  const defaults = language === 'en' ? ENGLISH : MULTILINGUAL;
  return encoder
    ? { ...defaults, small: encoder, masked: encoder, teachers: [{ encoder }] }
    : defaults;
}

const RECIPES: Record<string, (defaults: Defaults) => RecipeInput> = {
  default: ({ teachers, settings }) => ({
    ...settings,
    members: teachers.map((teacher) => ({ kind: 'similarity', ...teacher })),
    student: teachers.at(-1),
  }),
  fast: ({ teachers, settings, small }) => ({
    ...settings,
    members: [{ kind: 'similarity', ...teachers[0] }],
    student: { encoder: small },
  }),
  paper: ({ small, masked }) => ({
    sources: ['relatives'],
    background: false,
    examplesPerSense: 1300,
    occurrencesPerWord: 804,
    maxExamples: 10_000_000,
    members: [
      { kind: 'elmo' },
      { kind: 'bert', encoder: masked, layers: 12, learningRate: 3e-5 },
      { kind: 'context-gloss', encoder: masked, layers: 12, learningRate: 3e-5 },
    ],
    window: 1,
    lemmatise: true,
    uncertainty: true,
    precisionWeights: true,
    rounds: 1,
    guard: false,
    discourse: true,
    keepRelatives: false,
    eda: 6,
    student: { encoder: small },
  }),
};

export const recipeChoice = z.union([z.string(), anySettings]).default('default');

/**
 * `choice` is a recipe's name, a JSON file, or settings; the last two change the recipe that their
 * `extends` names, or else the default. `encoder` replaces every transformer of the named recipe.
 */
export async function loadRecipe(
  choice: z.output<typeof recipeChoice>,
  language: string,
  encoder?: string,
  place = 'recipe',
): Promise<Recipe> {
  if (typeof choice === 'string') {
    if (Object.hasOwn(RECIPES, choice) || !/[./\\]/.test(choice))
      return loadRecipe({ extends: choice }, language, encoder);
    return loadRecipe(await readSettings(anySettings, choice), language, encoder, choice);
  }
  const { extends: name = 'default', ...changes } = choice;
  if (typeof name !== 'string' || !Object.hasOwn(RECIPES, name)) {
    const known = Object.keys(RECIPES).join(', ');
    throw new PolysemeError(
      'INVALID_ARGUMENT',
      `${place}: "${name}" is not one of ${known}, nor a .json file.`,
    );
  }
  const defaults = defaultsFor(language, encoder);
  const base = RECIPES[name]!(defaults);
  // The student's settings are merged too, unless they belong to another encoder.
  const student = Object(changes.student).encoder
    ? changes.student
    : { ...base.student, ...Object(changes.student) };
  const recipe = validate(recipeSchema, { ...base, ...changes, student }, place);
  const usual = defaults.teachers[0]!.encoder;
  return {
    ...recipe,
    members: recipe.members!.map((member) =>
      member.kind === 'elmo' ? member : { encoder: usual, ...member },
    ),
    student: { ...recipe.student, encoder: recipe.student.encoder! },
    sentenceEncoder: defaults.small,
  };
}

/** What `train` starts from. */
export function trainingEncoderFor(language: string, isFrozen: boolean): string {
  return defaultsFor(language)[isFrozen ? 'frozen' : 'small'];
}
