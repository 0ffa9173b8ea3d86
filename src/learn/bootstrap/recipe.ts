import { z } from '../../base/zod.js';
import { word2vecSettings } from '../../encoders/word-vectors.js';
import type { TargetWord } from '../../inventory/targets.js';
import { type DefaultEncoders, defaultEncoders } from '../default-encoders.js';
import { elmoSettings } from '../pretrain/elmo.js';
import { loadRecipe, type recipeChoice } from '../recipe.js';
import { BASE_ENCODER, SENSE_ENCODER } from '../sense-encoder.js';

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

  findLeftOut: z.boolean().optional(),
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
export type EncoderUse = Pick<MemberRecipe, 'encoder' | keyof typeof encoderUse>;
export type FineTuning = Pick<MemberRecipe, keyof typeof fineTuning>;

/** A recipe with its encoders chosen. */
export interface Recipe extends z.output<typeof recipeSchema> {
  members: MemberRecipe[];
  student: z.output<typeof recipeSchema>['student'] & { encoder: string };
  /** Compares words with definitions. */
  sentenceEncoder: string;
}

/** Whether it is the whole sense encoder, which reads a definition as it was taught to. */
export function isTaught({ encoder, dropLayers }: EncoderUse): boolean {
  return encoder === SENSE_ENCODER && dropLayers === 0;
}

export function isTaughtMember(member: MemberRecipe): boolean {
  return member.kind === 'similarity' && isTaught(member);
}

/** Whether no other encoder has a say in the model's answers. */
export function isAllTaught({ members, student }: Recipe): boolean {
  return isTaught(student) && members.every(isTaughtMember);
}

// These measured best on each language's development set.
const ENGLISH = { glossWeight: 1, rounds: 0 };
const OTHER_LANGUAGES = { glossWeight: 8, rounds: 1 };
const TAUGHT_USE = { encoder: SENSE_ENCODER, sentenceShare: 0.3 };
const TAUGHT: RecipeInput = {
  glossWeight: 4,
  rounds: 0,
  members: [{ kind: 'similarity', ...TAUGHT_USE }],
  student: TAUGHT_USE,
};

type Preset = (encoders: DefaultEncoders, settings: typeof ENGLISH) => RecipeInput;

const large: Preset = ({ teachers }, settings) => ({
  ...settings,
  members: teachers.map((teacher) => ({ kind: 'similarity', ...teacher })),
  student: teachers.at(-1),
});

/** Where the sense encoder suits the words, it takes the place of `default` and `fast`. */
export const PRESETS: Record<string, Preset> = {
  default: large,
  large,
  fast: ({ teachers, small }, settings) => ({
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

/** `encoder` replaces every transformer of the preset. */
export async function loadBootstrapRecipe(
  choice: z.output<typeof recipeChoice>,
  language: string,
  encoder?: string,
  words: readonly TargetWord[] = [],
): Promise<Recipe> {
  const encoders = defaultEncoders(language, encoder);
  const suits = encoder ? encoder === SENSE_ENCODER : language !== 'en' || !areMostlyNouns(words);
  const presets = Object.entries(PRESETS).map(([name, preset]) => {
    const base =
      suits && ['default', 'fast'].includes(name)
        ? TAUGHT
        : preset(encoders, language === 'en' ? ENGLISH : OTHER_LANGUAGES);
    const changed = ({ student, ...changes }: Record<string, unknown>): object => ({
      ...base,
      ...changes,
      // The student's settings are merged too, unless they belong to another encoder.
      student: Object(student).encoder ? student : { ...base.student, ...Object(student) },
    });
    return [name, changed];
  });
  const recipe = await loadRecipe(recipeSchema, choice, Object.fromEntries(presets));
  const usual =
    recipe.student.encoder === SENSE_ENCODER ? SENSE_ENCODER : encoders.teachers[0]!.encoder;
  return {
    ...recipe,
    members: recipe.members!.map((member) =>
      member.kind === 'elmo' ? member : { encoder: usual, ...member },
    ),
    student: { ...recipe.student, encoder: recipe.student.encoder! },
    // It takes the sense encoder, which a user who names another may not have.
    findLeftOut: recipe.findLeftOut ?? (encoder ?? SENSE_ENCODER) === SENSE_ENCODER,
    sentenceEncoder: encoder === SENSE_ENCODER ? BASE_ENCODER : encoders.small,
  };
}

/** English nouns mostly differ in topic, which its larger encoders know better. */
function areMostlyNouns(words: readonly TargetWord[]): boolean {
  const senses = words.flatMap((word) => word.senses);
  return 2 * senses.filter(({ pos }) => pos === 'NOUN').length >= senses.length;
}
