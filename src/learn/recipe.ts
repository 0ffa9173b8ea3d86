import { z } from 'zod';
import { groupBy } from '../base/collections.js';
import { PolysemeError } from '../base/errors.js';
import { readText } from '../base/files.js';
import { parseJson, validate } from '../base/validate.js';
import { word2vecSettings } from '../models/word-vectors.js';
import { elmoSettings } from './pretrain-elmo.js';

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

interface Encoders {
  small: string;
  large: string;
  masked: string;
}

const ENGLISH: Encoders = {
  small: 'sentence-transformers/all-MiniLM-L6-v2',
  large: 'sentence-transformers/all-mpnet-base-v2',
  masked: 'google-bert/bert-base-uncased',
};
const MULTILINGUAL: Encoders = {
  small: 'sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2',
  large: 'sentence-transformers/paraphrase-multilingual-mpnet-base-v2',
  masked: 'google-bert/bert-base-multilingual-cased',
};

const RECIPES: Record<string, (encoders: Encoders) => RecipeInput> = {
  default: ({ large, masked }) => ({
    members: [
      { kind: 'similarity', encoder: large },
      { kind: 'similarity', encoder: masked, dropLayers: 1 },
    ],
    student: { encoder: large },
  }),
  fast: ({ small, large }) => ({
    members: [{ kind: 'similarity', encoder: large }],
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

export const recipeChoice = z
  .union([z.string(), z.record(z.string(), z.unknown())])
  .default('default');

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
    const json = parseJson(await readText(choice), choice, 'BAD_INPUT');
    return loadRecipe(
      validate(z.record(z.string(), z.unknown()), json, choice, 'BAD_INPUT'),
      language,
      encoder,
      choice,
    );
  }
  const { extends: name = 'default', ...changes } = choice;
  if (typeof name !== 'string' || !Object.hasOwn(RECIPES, name)) {
    const known = Object.keys(RECIPES).join(', ');
    throw new PolysemeError(
      'INVALID_ARGUMENT',
      `${place}: "${name}" is not one of ${known}, nor a .json file.`,
    );
  }
  const encoders = encoder
    ? { small: encoder, large: encoder, masked: encoder }
    : language === 'en'
      ? ENGLISH
      : MULTILINGUAL;
  const base = RECIPES[name]!(encoders);
  const recipe = validate(recipeSchema, { ...base, ...changes }, place);

  const members = recipe.members!.map((member) =>
    member.kind === 'elmo' ? member : { encoder: encoders.large, ...member },
  );
  return {
    ...recipe,
    // Two members of one kind on one encoder would only repeat each other.
    members: [...groupBy(members, (member) => `${member.kind} ${member.encoder}`).values()].map(
      (same) => same[0]!,
    ),
    student: { ...recipe.student, encoder: recipe.student.encoder ?? base.student!.encoder! },
    sentenceEncoder: encoders.small,
  };
}
