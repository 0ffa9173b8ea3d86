import { sum } from '../../base/collections.js';
import { pace } from '../../base/pacing.js';
import { normalised, oneHot } from '../../base/probabilities.js';
import type { Encoder } from '../../encoders/checkpoint.js';
import type { NetworkSpec } from '../../engine/addon.js';
import { batchOf, type Target } from '../../engine/batch.js';
import { fitTemperature } from '../../ensemble/calibration.js';
import type { Vote } from '../../ensemble/discourse.js';
import { trialsOf } from '../../ensemble/ensemble.js';
import { estimateShares } from '../../ensemble/priors.js';
import { NULL_ABOVE } from '../../lexicon/lexicon.js';
import type { SenseTable } from '../../lexicon/sense-table.js';
import { networkClassifier, type Occurrence } from '../../model/classifier.js';
import type { WordEntry } from '../../model/manifest.js';
import { DICTIONARY } from '../../relatives/example.js';
import type { Example, Lesson, Material } from './lesson.js';
import { fineTune } from './members/fine-tune.js';
import { balanced, trainHead } from './members/heads.js';
import { similarityHead } from './members/similarity.js';
import { retrainingExamples, seedExamples, type Teaching } from './rounds.js';

export interface Student {
  /** Its tensors include the head's. */
  encoder: Encoder;
  parts: number;
  temperature: number;
  words: WordEntry[];
}

// One label from a person is worth several from the ensemble.
const LABELLED_WEIGHT = 5;
// Definitions alone do not tell a sense from an unlisted one close to it, such as a bank from its
// building, so a null then takes more evidence.
const UNSEEN_BACKGROUND = 0.2;

/** Trains one network to give the ensemble's probabilities. `dev` calibrates it, when there is any. */
export async function distil(
  materials: readonly Material[],
  teachings: readonly Teaching[],
  dev: readonly Example[],
  lesson: Lesson,
): Promise<Student> {
  const { recipe, table, workshop, watch } = lesson;
  const features = await workshop.features(recipe.student.encoder, recipe.student.dropLayers);
  const { parts, spec } = features.encoder;
  const known: Example[] = [];
  const targets: (Occurrence & Target)[] = [];
  for (const [word, material] of materials.entries()) {
    const teaching = teachings[word]!;
    known.push(
      ...(recipe.rounds > 0
        ? retrainingExamples(material, teaching.uses, recipe)
        : seedExamples(material, recipe)),
    );
    targets.push(...balanced(targetsOf(material, teaching, table), 0.5));
    await pace(watch.signal);
  }
  const start = await similarityHead(
    known,
    features,
    recipe.student.sentenceShare,
    lesson,
    'Distilling',
  );
  const head = await trainHead(start, targets, features, lesson, 'Distilling');
  if (recipe.student.layers > 0) await workshop.close(); // fine-tuning needs the memory

  const loaded = await workshop.encoder(recipe.student.encoder, recipe.student.dropLayers);
  const encoder = { ...loaded, config: { ...loaded.config, appendSentence: true } };
  let network: NetworkSpec = {
    ...spec,
    head: { classes: table.classes.length, parts },
    tensors: { ...spec.tensors, ...head },
  };
  if (recipe.student.layers > 0) {
    const settings = { ...recipe.student, parts, headLearningRate: 3e-3 };
    const batch = await batchOf(encoder, targets);
    network = await fineTune(encoder, head, batch, settings, workshop, 'Fine-tuning');
  }

  let temperature = 1;
  if (dev.length > 0) {
    const classifier = networkClassifier(await workshop.open(network), encoder);
    temperature = fitTemperature(trialsOf(dev, await classifier.classify(dev, watch), table));
  }
  const words = table.words.map((entry, word) =>
    withEstimatedPriors(
      entry,
      sharesOf(word, materials[word]!, teachings[word]!, table),
      recipe.priorStrength,
      hasOnlyDictionary(materials[word]!) ? UNSEEN_BACKGROUND : 1,
    ),
  );
  return { encoder: { ...encoder, tensors: network.tensors }, parts, temperature, words };
}

function hasOnlyDictionary({ uses, examples }: Material): boolean {
  return uses.length === 0 && examples.every(({ source }) => DICTIONARY.includes(source));
}

function targetsOf(
  { uses, examples }: Material,
  teaching: Teaching,
  table: SenseTable,
): (Occurrence & Target)[] {
  const taught = (
    occurrence: Occurrence,
    probabilities: number[],
    weight = 1,
  ): (Occurrence & Target)[] => {
    const { candidates } = occurrence;
    // The model applies the priors itself, so the network learns the probabilities without them.
    const label = normalised(
      probabilities.map((probability, i) => probability / table.classes[candidates[i]!]!.prior),
    );
    const listed = candidates.filter((senseClass) => table.isListed(senseClass));
    if (listed.length === candidates.length || sum(label.slice(0, listed.length)) === 0)
      return [{ ...occurrence, label, weight }];
    // A given span always gets a listed sense, so the choice among those is taught on its own too.
    return [
      { ...occurrence, label, weight },
      {
        ...occurrence,
        candidates: listed,
        label: normalised(label.slice(0, listed.length)),
        weight,
      },
    ];
  };
  return [
    ...uses.flatMap((use, i) =>
      teaching.uses[i]!.abstained ? [] : taught(use, teaching.uses[i]!.probabilities),
    ),
    ...examples.flatMap((example, i) => {
      const certain = oneHot(example.candidates.length, example.answer);
      return example.source === 'labelled'
        ? taught(example, certain, LABELLED_WEIGHT)
        : taught(example, teaching.examples[i]!);
    }),
  ];
}

/** The listed senses' shares of the real uses that fit any of them. */
export function sharesOf(
  word: number,
  { uses }: Material,
  teaching: Teaching,
  table: SenseTable,
): number[] {
  const votes = uses
    .map(
      ({ candidates }, i): Vote => ({ candidates, probabilities: teaching.uses[i]!.probabilities }),
    )
    .filter(
      ({ candidates, probabilities }) =>
        table.backgroundShare(candidates, probabilities) < NULL_ABOVE,
    );
  return estimateShares(
    table.classesOf(word).filter((senseClass) => table.isListed(senseClass)),
    votes,
  );
}

/** The text to be tagged may differ from the corpus, so the shares count only in part. */
function withEstimatedPriors(
  entry: WordEntry,
  shares: readonly number[],
  strength: number,
  backgroundFactor: number,
): WordEntry {
  const priors = normalised(shares.map((share) => share ** strength)).map(
    (prior) => prior * shares.length,
  );
  return {
    ...entry,
    senses: entry.senses.map((sense, i) => ({
      ...sense,
      prior: sense.id === null ? backgroundFactor * sense.prior : priors[i]!,
    })),
  };
}
