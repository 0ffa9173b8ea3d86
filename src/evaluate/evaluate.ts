import { z } from 'zod';
import { detached } from '../base/collections.js';
import { PolysemeError } from '../base/errors.js';
import { nameOf } from '../base/files.js';
import { checkOutputFile, writeWhole } from '../base/output.js';
import { validate } from '../base/validate.js';
import type { Document, Span, TaggedSpan } from '../corpus/document.js';
import { listFiles, pathsSchema, readDocuments, readOptions } from '../corpus/read.js';
import type { Model } from '../tag/model.js';
import { normalisePos } from '../text/analyser.js';
import { usageInSentence } from '../text/context.js';
import { fold } from '../text/tokens.js';
import { evaluationReport } from './report.js';
import { type Evaluation, isCorrect, type Outcome, score } from './scores.js';

export const evaluateOptions = z.strictObject({
  ...readOptions.shape,
  /** Hides the spans: an answer counts only if the model finds the same span itself. */
  findSpans: z.boolean().default(false),
  /** An HTML file to write, with confusion matrices and mistakes. */
  report: z.string().min(1).optional(),
  force: z.boolean().default(false),
});
export type EvaluateOptions = z.input<typeof evaluateOptions>;

/** Scores a model on the spans that have `gold`. */
export async function evaluate(
  model: Model,
  paths: string | string[],
  options: EvaluateOptions = {},
): Promise<Evaluation> {
  const { findSpans, report, force, ...reading } = validate(evaluateOptions, options, 'evaluate');
  const sets = validate(pathsSchema, paths, 'evaluate');
  await listFiles(sets);
  if (report) await checkOutputFile(report, force);

  const outcomes: Outcome[] = [];
  for (const set of sets) {
    async function* withGold(): AsyncGenerator<Document> {
      for await (const { text, spans } of readDocuments(set, reading)) {
        const gold = spans?.filter((span) => span.gold?.length) ?? [];
        if (gold.length > 0) yield { text, gold, spans: findSpans ? undefined : gold };
      }
    }
    const before = outcomes.length;
    for await (const { text, gold, spans } of model.tagAll(withGold(), {
      signal: reading.signal,
    })) {
      const found = new Map(spans.map((span) => [`${span.start} ${span.end}`, span]));
      for (const [i, span] of (gold as Span[]).entries()) {
        outcomes.push(
          outcomeOf(
            nameOf(set),
            text,
            span,
            findSpans ? found.get(`${span.start} ${span.end}`) : spans[i],
          ),
        );
      }
    }
    if (outcomes.length === before) {
      throw new PolysemeError(
        'BAD_INPUT',
        `${nameOf(set)}: no span has a "gold" list of senses, so there is nothing to score.`,
      );
    }
  }
  const evaluation = score(outcomes);
  if (report) await writeWhole(report, [evaluationReport(evaluation, outcomes)]);
  return evaluation;
}

function outcomeOf(set: string, text: string, span: Span, answer: TaggedSpan | undefined): Outcome {
  const gold = span.gold!;
  // Gold may name a sense by its synset.
  const sense =
    answer?.synset && gold.includes(answer.synset) ? answer.synset : (answer?.sense ?? null);
  return {
    set,
    lemma: fold(span.lemma ?? answer?.lemma ?? text.slice(span.start, span.end)),
    pos: normalisePos(span.pos ?? 'any'),
    gold,
    sense,
    confidence: sense === null ? 0 : answer!.confidence!,
    usage: isCorrect({ gold, sense }) ? undefined : detached(usageInSentence(text, span)),
  };
}
