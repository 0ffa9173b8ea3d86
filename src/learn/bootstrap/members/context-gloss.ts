import { chunks, sum } from '../../../base/collections.js';
import { pace } from '../../../base/pacing.js';
import { normalised, oneHot } from '../../../base/probabilities.js';
import type { Encoder } from '../../../encoders/checkpoint.js';
import { type Batch, BatchBuilder, windowStart } from '../../../engine/batch.js';
import { type Classifier, type Occurrence, runInChunks } from '../../../model/classifier.js';
import { describe } from '../../../relatives/definitions.js';
import { wordOf } from '../../../text/context.js';
import type { Example, Lesson } from '../lesson.js';
import type { FineTuning } from '../recipe.js';
import { fineTune } from './fine-tune.js';
import { zeroHead } from './heads.js';

const MAX_GLOSS_TOKENS = 48;
const NO = 0;
const YES = 1;

/**
 * GlossBERT (Huang et al. 2019): one pass for each candidate, over the context with its target in
 * quotation marks and then `target : gloss`. The first token's vector says whether they fit.
 */
export async function fitContextGloss(
  examples: readonly Example[],
  encoder: Encoder,
  settings: FineTuning,
  lesson: Lesson,
  stage: string,
): Promise<Classifier> {
  const { words, workshop } = lesson;
  const texts = words.flatMap((word) =>
    word.senses.map((sense) => `${word.lemma} : ${describe(word, sense)}`),
  );
  const glosses = (await encoder.subwords.tokenise(texts)).map(({ ids }) =>
    ids.slice(0, MAX_GLOSS_TOKENS),
  );
  const toBatch = (occurrences: readonly (Occurrence | Example)[]): Promise<Batch> =>
    pairBatch(occurrences, glosses, encoder);

  const head = zeroHead(2, encoder.config.hidden);
  const network = await workshop.open(
    await fineTune(
      encoder,
      head,
      await toBatch(examples),
      { ...settings, parts: 1, headLearningRate: 0.02 },
      workshop,
      stage,
    ),
  );
  const read = (values: Float32Array, chunk: Occurrence[]): number[][] => {
    let pair = 0;
    return chunk.map(({ candidates }) =>
      normalised(candidates.map(() => Math.exp(values[2 * pair++ + YES]!))),
    );
  };
  return {
    classify: (occurrences, watch) => runInChunks(network, occurrences, toBatch, read, watch),
  };
}

async function pairBatch(
  occurrences: readonly (Occurrence | Example)[],
  glosses: number[][],
  { subwords, config }: Encoder,
): Promise<Batch> {
  const { opening, closing } = subwords;
  const marks = sum([opening, closing, closing].map((ids) => ids.length));
  const room = config.positions - config.firstPosition - marks - MAX_GLOSS_TOKENS;
  const batch = new BatchBuilder();
  for (const chunk of chunks(occurrences, 64)) {
    const quoted = chunk.map(
      (usage) =>
        `${usage.text.slice(0, usage.start)}"${wordOf(usage)}"${usage.text.slice(usage.end)}`,
    );
    for (const [i, { ids, starts }] of (await subwords.tokenise(quoted)).entries()) {
      const occurrence = chunk[i]!;
      const target = starts.findIndex((start) => start >= occurrence.start);
      const from = windowStart(target, ids.length, room);
      for (const [place, senseClass] of occurrence.candidates.entries()) {
        const label =
          'answer' in occurrence ? oneHot(2, place === occurrence.answer ? YES : NO) : undefined;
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
