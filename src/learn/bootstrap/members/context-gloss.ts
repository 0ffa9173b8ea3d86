import { chunks, sum } from '../../../base/collections.js';
import { pace } from '../../../base/pacing.js';
import { normalised, oneHot } from '../../../base/probabilities.js';
import { windowStart } from '../../../encoders/batching.js';
import { type Transformer, transformer } from '../../../encoders/transformer.js';
import { type Batch, BatchBuilder } from '../../../engine/batch.js';
import { type Classifier, type Occurrence, runInChunks } from '../../../model/classifier.js';
import { zeroHead } from '../../../model/head.js';
import { describe } from '../../../relatives/definitions.js';
import { wordOf } from '../../../text/context.js';
import type { Example } from '../../example.js';
import { type FitOptions, fit } from '../../fit.js';
import { shardsOf } from '../../shards.js';
import { networkOf, type Student, withNetwork } from '../../student.js';
import type { BootstrapRun } from '../plan.js';
import type { MemberRecipe } from '../recipe.js';
import { fineTunedStudent } from '../students.js';
import type { TrainingSet } from './trust.js';

const MAX_GLOSS_TOKENS = 48;
const NO = 0;
const YES = 1;

/**
 * GlossBERT (Huang et al. 2019): one pass for each candidate, over the context with its target in
 * quotation marks and then `target : gloss`. The first token's vector says whether they fit.
 */
export async function fitContextGloss(
  { examples }: TrainingSet,
  recipe: MemberRecipe,
  fitting: FitOptions<Student>,
  run: BootstrapRun,
): Promise<Classifier> {
  const { words, encoders, seed, inference } = run;
  const encoder = await encoders.transformer(recipe.encoder!, recipe.dropLayers);
  const texts = words.flatMap((word) =>
    word.senses.map((sense) => `${word.lemma} : ${describe(word, sense)}`),
  );
  const glosses = (await encoder.tokenizer.tokenize(texts)).map(({ ids }) =>
    ids.slice(0, MAX_GLOSS_TOKENS),
  );
  const toBatch = (occurrences: readonly (Occurrence | Example)[]): Promise<Batch> =>
    pairBatch(occurrences, glosses, encoder);

  const start = fineTunedStudent(encoder, zeroHead(2, encoder.config.hidden), recipe, 0.02);
  const student = await fit(start, await shardsOf(examples, toBatch, seed), fitting, run);
  const read = (values: Float32Array, chunk: Occurrence[]): number[][] => {
    let pair = 0;
    return chunk.map(({ candidates }) =>
      normalised(candidates.map(() => Math.exp(values[2 * pair++ + YES]!))),
    );
  };
  return {
    classify: (occurrences, watch) =>
      withNetwork(networkOf(student), inference, (network) =>
        runInChunks(network, occurrences, toBatch, read, watch),
      ),
  };
}

async function pairBatch(
  occurrences: readonly (Occurrence | Example)[],
  glosses: number[][],
  { tokenizer, config }: Transformer,
): Promise<Batch> {
  const { opening, closing } = tokenizer;
  const marks = sum([opening, closing, closing].map((ids) => ids.length));
  const room = transformer.maxTokens(config) - marks - MAX_GLOSS_TOKENS;
  const batch = new BatchBuilder();
  for (const chunk of chunks(occurrences, 64)) {
    const quoted = chunk.map(
      (usage) =>
        `${usage.text.slice(0, usage.start)}"${wordOf(usage)}"${usage.text.slice(usage.end)}`,
    );
    for (const [i, { ids, starts }] of (await tokenizer.tokenize(quoted)).entries()) {
      const occurrence = chunk[i]!;
      const target = starts.findIndex((start) => start >= occurrence.start);
      const from = windowStart(target, ids.length, room);
      for (const [place, senseClass] of occurrence.candidates.entries()) {
        const label =
          'label' in occurrence ? oneHot(2, occurrence.label[place]! > 0 ? YES : NO) : undefined;
        batch.addSequence([
          ...opening,
          ...ids.slice(from, from + room),
          ...closing,
          ...glosses[senseClass]!,
          ...closing,
        ]);
        batch.addTarget(0, 1, { candidates: [NO, YES], label });
      }
    }
    await pace();
  }
  return batch.build();
}
