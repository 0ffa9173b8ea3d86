import { sum } from '../../base/collections.js';
import { pace } from '../../base/pacing.js';
import { normalised } from '../../base/probabilities.js';
import type { Transformer } from '../../encoders/transformer.js';
import { fitTemperature } from '../../ensemble/calibration.js';
import type { Vote } from '../../ensemble/discourse.js';
import { trialsOf } from '../../ensemble/ensemble.js';
import type { WordEntry } from '../../lexicon/entries.js';
import { Lexicon } from '../../lexicon/lexicon.js';
import { type Classifier, withCalibration } from '../../model/classifier.js';
import type { StoredModel } from '../../model/folder.js';
import { headTensors } from '../../model/head.js';
import { calibrationSchema } from '../../model/manifest.js';
import { floatsOf } from '../../weights/quantise.js';
import type { Example } from '../example.js';
import { storedModel } from '../model-output.js';
import { classifierOf, type Student } from '../student.js';
import { untrainedHead } from './members/similarity.js';
import type { BootstrapRun } from './plan.js';
import { withPriors } from './priors.js';
import { retrainingExamples, seedExamples } from './rounds.js';
import { balanced, fineTunedStudent, fitExamples, frozenStudent } from './students.js';
import type { JudgedWord } from './word-data.js';

export interface Distilled {
  model: StoredModel;
  /** With their priors. */
  entries: WordEntry[];
  /** It gives the probabilities that `tag` will. */
  classifier: Classifier;
}

// One label from a person is worth several from the ensemble.
const LABELLED_WEIGHT = 5;

/** Trains one network to give the ensemble's probabilities. `dev` calibrates it, when there is any. */
export async function distil(data: readonly JudgedWord[], run: BootstrapRun): Promise<Distilled> {
  const { dev, analyser, watch } = run;
  const student = await fitStudent(data, run);
  const raw = classifierOf(student, run);
  const temperature = fitTemperature(trialsOf(dev, await raw.classify(dev, watch), run.lexicon));
  const calibration = calibrationSchema.parse({ temperature });
  const rows = await floatsOf(student.encoder.tensors['head.weight']!);
  const entries: WordEntry[] = [];
  for (const word of data.keys()) {
    entries.push(withPriors(word, data[word]!, rows, run));
    await pace(watch.signal);
  }

  const classifier = withCalibration(raw, await Lexicon.ofWords(entries, analyser), calibration);
  return { model: storedModel(student, calibration, run), entries, classifier };
}

async function fitStudent(data: readonly JudgedWord[], run: BootstrapRun): Promise<Student> {
  const { recipe, lexicon, encoders, watch } = run;
  const { encoder, dropLayers, layers } = recipe.student;
  const seedsOf = recipe.rounds > 0 ? retrainingExamples : seedExamples;
  const seeds: Example[][] = [];
  const taught: Example[][] = [];
  for (const word of data) {
    seeds.push(seedsOf(word, recipe));
    taught.push(balanced(softExamples(word, lexicon), 0.5));
    await pace(watch.signal);
  }

  const examples = taught.flat();
  const features = await encoders.features(encoder, dropLayers);
  const trainingSet = { examples: seeds.flat(), uses: data.flatMap((word) => word.uses) };
  const head = await untrainedHead(trainingSet, features, recipe.student, run, 'Distilling');
  const start = frozenStudent(features, head, examples);
  const frozen = await fitExamples(start, examples, { stage: 'Distilling' }, run);
  if (layers === 0) return frozen;

  await encoders.close(); // fine-tuning needs the memory
  const learned = headTensors(frozen.encoder.tensors);
  const student = fineTunedStudent(features.encoder as Transformer, learned, recipe.student, 3e-3);
  return fitExamples(student, examples, { stage: 'Fine-tuning' }, run);
}

/** The examples and the real uses, labelled with the ensemble's probabilities. */
function softExamples({ uses, examples }: JudgedWord, lexicon: Lexicon): Example[] {
  const taught = (example: Omit<Example, 'label'> & Vote): Example[] => {
    const { candidates, probabilities } = example;
    // The model applies the priors itself, so the network learns the probabilities without them.
    const label = normalised(
      probabilities.map((p, i) => p / lexicon.classAt(candidates[i]!).prior),
    );
    const isListed = (_: number, i: number): boolean => lexicon.isListed(candidates[i]!);
    const [listed, among] = [candidates.filter(isListed), label.filter(isListed)];
    if (listed.length === candidates.length || sum(among) === 0) return [{ ...example, label }];
    // A given span always gets a listed sense, so the choice among those is taught on its own too.
    return [
      { ...example, label },
      { ...example, candidates: listed, label: normalised(among) },
    ];
  };
  return [
    ...uses.flatMap((use) => (use.abstained ? [] : taught({ ...use, source: 'corpus' }))),
    ...examples.flatMap((example) =>
      taught(
        example.source === 'labelled'
          ? { ...example, probabilities: example.label, weight: LABELLED_WEIGHT }
          : example,
      ),
    ),
  ];
}
