import { z } from 'zod';
import { detached, getOrCreate, groupBy } from '../base/collections.js';
import { PolysemeError } from '../base/errors.js';
import { checkOutputFile, writeWhole } from '../base/output.js';
import { tableLine } from '../base/table.js';
import { validate } from '../base/validate.js';
import type { TaggedSpan } from '../corpus/document.js';
import { readDocuments, readOptions } from '../corpus/read.js';
import type { Model } from '../tag/model.js';
import { usageIn, withPassages } from '../text/context.js';
import { plainSegmenter } from '../text/plain.js';
import { fold } from '../text/tokens.js';
import { markWord, NO_SENSE } from './labelled.js';
import { requiredCorpus } from './options.js';

export const reviewOptions = z.strictObject({
  ...readOptions.shape,
  corpus: requiredCorpus,
  /** The CSV file to write. */
  output: z.string('name a CSV file to write').min(1),
  perWord: z.int().min(1).max(10_000).default(20),
  force: z.boolean().default(false),
});

interface Doubt {
  span: TaggedSpan;
  text: string;
  /** The best sense's lead over the second. */
  margin: number;
}

/**
 * Writes the uses on which a person's answer would teach most: those nearest to a tie, spread over
 * the pairs of senses that get confused. Returns the number of rows.
 */
export async function review(
  model: Model,
  options: z.input<typeof reviewOptions>,
): Promise<number> {
  const { corpus, output, perWord, force, ...reading } = validate(reviewOptions, options, 'review');
  await checkOutputFile(output, force);
  const segmenter = plainSegmenter();
  const byWordAndPair = new Map<string, Map<string, Doubt[]>>();

  for await (const { text, spans } of model.tagAll(readDocuments(corpus, reading), {
    top: 2,
    signal: reading.signal,
  })) {
    const contested = spans.filter((span) => span.sense !== null && span.candidates!.length > 1);
    const closest = [...groupBy(contested, (span) => span.lemma).values()].flatMap((same) =>
      same.sort((a, b) => marginOf(a) - marginOf(b)).slice(0, perWord),
    );
    for (const [span, passage] of withPassages(text, closest, segmenter)) {
      const pair = span
        .candidates!.map(({ sense }) => sense)
        .sort()
        .join('\t');
      const byPair = getOrCreate(
        byWordAndPair,
        fold(span.lemma!),
        () => new Map<string, Doubt[]>(),
      );
      const doubts = getOrCreate(byPair, pair, () => []);
      const doubt = detached({
        span,
        text: markWord(usageIn(text, passage, span)),
        margin: marginOf(span),
      });
      if (!doubts.some((other) => other.text === doubt.text)) doubts.push(doubt);
      doubts.sort((a, b) => a.margin - b.margin).splice(perWord);
    }
  }

  const rows = model.words.flatMap(({ lemma, senses }) => {
    const choices = [...senses.map(({ id }) => id), NO_SENSE].join(' | ');
    return spread([...(byWordAndPair.get(fold(lemma))?.values() ?? [])], perWord).map(
      ({ span, text }) =>
        tableLine([lemma, '', span.sense!, span.confidence!.toFixed(2), text, choices], ','),
    );
  });
  if (rows.length === 0)
    throw new PolysemeError(
      'EMPTY_CORPUS',
      `${corpus.join(', ')}: found no use of the model's words to review.`,
    );
  // The byte-order mark tells Excel that the file is UTF-8.
  await writeWhole(output, [
    '\ufeff',
    tableLine(['word', 'sense', 'guess', 'confidence', 'text', 'choices'], ','),
    ...rows,
  ]);
  return rows.length;
}

function marginOf({ candidates }: TaggedSpan): number {
  return candidates![0]!.confidence - candidates![1]!.confidence;
}

/** Takes the closest calls, but each one taken from a pair of senses counts against the next. */
function spread(pairs: Doubt[][], count: number): Doubt[] {
  return pairs
    .flatMap((doubts) =>
      doubts.map((doubt, rank) => ({ doubt, cost: doubt.margin + rank / count })),
    )
    .sort((a, b) => a.cost - b.cost)
    .slice(0, count)
    .map(({ doubt }) => doubt);
}
