import { z } from 'zod';
import { detached } from '../base/collections.js';
import { PolysemeError } from '../base/errors.js';
import { nameOf } from '../base/files.js';
import { writeWhole } from '../base/output.js';
import { validate } from '../base/validate.js';
import type { Watch } from '../base/watch.js';
import { type Document, NO_SENSE, type Span, type TaggedSpan } from '../corpus/document.js';
import {
  checkOutputBeside,
  listFiles,
  pathsSchema,
  readDocuments,
  readOptions,
} from '../corpus/read.js';
import type { SenseEntry } from '../models/manifest.js';
import { senseNamed } from '../models/sense-table.js';
import { checkModel, type Model } from '../tag/model.js';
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

type Senses = ReadonlyMap<string, SenseEntry[]>;

/** Scores a model on the spans that have `gold`. */
export async function evaluate(
  model: Model,
  paths: string | string[],
  options: EvaluateOptions = {},
): Promise<Evaluation> {
  const { findSpans, report, force, ...reading } = validate(evaluateOptions, options, 'evaluate');
  checkModel(model, 'evaluate');
  const sensesByLemma = new Map(model.words.map(({ lemma, senses }) => [fold(lemma), senses]));
  const sets = validate(pathsSchema, paths, 'evaluate');
  await listFiles(sets);
  if (report) await checkOutputBeside(sets, report, force);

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
            sensesByLemma,
          ),
        );
      }
    }
    if (outcomes.length === before) {
      throw new PolysemeError(
        'BAD_INPUT',
        `${nameOf(set)}: nothing to score. Expected JSONL whose spans have a "gold" list of senses.`,
      );
    }
  }
  warnOfUnreachable(outcomes, sensesByLemma, findSpans, reading);
  const evaluation = score(outcomes);
  if (report) await writeWhole(report, [evaluationReport(evaluation, outcomes)]);
  return evaluation;
}

function outcomeOf(
  set: string,
  text: string,
  span: Span,
  answer: TaggedSpan | undefined,
  sensesByLemma: Senses,
): Outcome {
  const lemma = fold(span.lemma ?? answer?.lemma ?? text.slice(span.start, span.end));
  const senses = sensesByLemma.get(lemma) ?? [];
  const gold = span.gold!.map((label) => senses[senseNamed(label, senses)]?.id ?? label);
  // A null with a confidence is the verdict that no sense fits, which gold can agree with.
  const isNoSense = answer?.confidence !== undefined && gold.includes(NO_SENSE);
  const sense = answer?.sense ?? (isNoSense ? NO_SENSE : null);
  return {
    set,
    lemma,
    pos: normalisePos(span.pos ?? 'any'),
    gold,
    sense,
    confidence: sense === null ? 0 : answer!.confidence!,
    usage: isCorrect({ gold, sense }) ? undefined : detached(usageInSentence(text, span)),
  };
}

function warnOfUnreachable(
  outcomes: readonly Outcome[],
  sensesByLemma: Senses,
  findSpans: boolean,
  { onWarning }: Watch,
): void {
  const unreachable = outcomes.filter(({ lemma, gold }) => {
    const isKnown = sensesByLemma.get(lemma)?.some(({ id }) => gold.includes(id!));
    return !isKnown && !(findSpans && gold.includes(NO_SENSE));
  });
  if (!unreachable[0]) return;
  const { lemma, gold } = unreachable[0];
  onWarning?.(
    `${unreachable.length} span(s) count as wrong because the model cannot give their gold sense, such as "${gold[0]}" for ${lemma}.`,
  );
}
