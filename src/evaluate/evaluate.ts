import { z } from 'zod';
import { detached } from '../base/collections.js';
import { PolysemeError } from '../base/errors.js';
import { nameOf } from '../base/files.js';
import { writeWhole } from '../base/output.js';
import { pace, turnIsSpent } from '../base/pacing.js';
import { validate } from '../base/validate.js';
import type { Watch } from '../base/watch.js';
import { type Document, NO_SENSE, type Span, type TaggedSpan } from '../corpus/document.js';
import { checkOutputBeside, type InputFile, listFiles } from '../corpus/list-files.js';
import { documentsIn, pathsSchema, type ReadOptions, readOptions } from '../corpus/read.js';
import { unifiedName } from '../corpus/unified.js';
import { senseNamed } from '../inventory/sense-ids.js';
import { checkModel, type Model } from '../tag/model.js';
import { normalisePos } from '../text/analyser.js';
import { usageInSentence } from '../text/context.js';
import { fold } from '../text/tokens.js';
import { ListedSenses } from './listed-senses.js';
import { evaluationReport } from './report.js';
import { type Evaluation, isCorrect, type Outcome, score } from './scores.js';

const evaluateOptions = z.strictObject({
  ...readOptions.shape,
  /** Hides the spans: an answer counts only if the model finds the same span itself. */
  findSpans: z.boolean().default(false),
  /** An HTML file to write, with confusion matrices and mistakes. */
  report: z.string().min(1).optional(),
  force: z.boolean().default(false),
});
export type EvaluateOptions = z.input<typeof evaluateOptions>;

// The unified format's ids, when its sets are joined: senseval2.d000.s000.t000.
const TASK_IN_ID = /^(.+)\.d\d+\.s\d+\.t\d+$/;

/** A gold span, and the model's span in its place. */
interface Answer {
  text: string;
  span: Span;
  answer: TaggedSpan | undefined;
}

/** Scores a model on the spans that have `gold`. Each file is a set. */
export async function evaluate(
  model: Model,
  paths: string | string[],
  options: EvaluateOptions = {},
): Promise<Evaluation> {
  const { findSpans, report, force, ...reading } = validate(evaluateOptions, options, 'evaluate');
  checkModel(model, 'evaluate');
  const given = validate(pathsSchema, paths, 'evaluate');
  const files: InputFile[][] = [];
  for (const path of given) files.push(await listFiles([path], reading));
  if (report) await checkOutputBeside(given, report, force);

  const listed = new ListedSenses(model);
  const outcomes: Outcome[] = [];
  for (const [i, path] of given.entries()) {
    const before = outcomes.length;
    for (const file of files[i]!) {
      const set = setName(file.path, files.flat());
      for await (const answer of answersIn(file, model, findSpans, reading)) {
        outcomes.push(await outcomeOf(set, answer, listed));
        if (turnIsSpent()) await pace(reading.signal);
      }
    }
    if (outcomes.length === before) {
      throw new PolysemeError(
        'BAD_INPUT',
        `${nameOf(path)}: nothing to score. Expected JSONL whose spans have a "gold" list of senses, a review table with answers, a RUSSE table, NAME.data.xml with NAME.gold.key.txt beside it, or CoNLL-U with Gold= in its last column.`,
      );
    }
  }
  warnOfUnreachable(outcomes, listed, findSpans, reading);
  const evaluation = score(outcomes);
  if (report) await writeWhole(report, [evaluationReport(evaluation, outcomes)]);
  return evaluation;
}

/** A unified set goes by its own name, unless another has the same. */
function setName(file: string, files: readonly InputFile[]): string {
  const name = unifiedName(file);
  const isShared = files.some(({ path }) => path !== file && unifiedName(path) === name);
  return name && !isShared ? name : nameOf(file);
}

async function* answersIn(
  file: InputFile,
  model: Model,
  findSpans: boolean,
  reading: ReadOptions,
): AsyncGenerator<Answer> {
  async function* withGold(): AsyncGenerator<Document> {
    for await (const { text, spans } of documentsIn([file], reading)) {
      const gold = spans?.filter((span) => span.gold?.length) ?? [];
      if (gold.length > 0) yield { text, gold, spans: findSpans ? undefined : gold };
    }
  }
  for await (const { text, gold, spans } of model.tagAll(withGold(), { signal: reading.signal })) {
    const found = new Map(spans.map((span) => [`${span.start} ${span.end}`, span]));
    for (const [i, span] of (gold as Span[]).entries())
      yield { text, span, answer: findSpans ? found.get(`${span.start} ${span.end}`) : spans[i] };
  }
}

async function outcomeOf(
  set: string,
  { text, span, answer }: Answer,
  listed: ListedSenses,
): Promise<Outcome> {
  const written = span.lemma ?? answer?.lemma ?? text.slice(span.start, span.end);
  const lemma = detached(fold(written.replaceAll('_', ' ')));
  const pos = span.pos ? normalisePos(span.pos) : undefined;
  const senses = listed.of(lemma);
  const gold = span.gold!.map((label) => senses[senseNamed(label, senses)]?.id ?? detached(label));
  // A null with a confidence is the verdict that no sense fits, which gold can agree with.
  const isNoSense = answer?.confidence !== undefined && gold.includes(NO_SENSE);
  const sense = answer?.sense ?? (isNoSense ? NO_SENSE : null);
  return {
    set,
    task: typeof span.id === 'string' ? TASK_IN_ID.exec(span.id)?.[1] : undefined,
    lemma,
    pos: pos ?? 'ANY',
    gold,
    sense,
    confidence: sense === null ? 0 : answer!.confidence!,
    firstSense: await listed.first(lemma, pos, gold[0]!),
    isPolysemous: listed.of(lemma, pos).length > 1,
    usage: isCorrect({ gold, sense }) ? undefined : detached(usageInSentence(text, span)),
  };
}

function warnOfUnreachable(
  outcomes: readonly Outcome[],
  listed: ListedSenses,
  findSpans: boolean,
  { onWarning }: Watch,
): void {
  const unreachable = outcomes.filter((outcome) => {
    const { lemma, gold } = outcome;
    const isKnown = isCorrect(outcome) || listed.of(lemma).some(({ id }) => gold.includes(id));
    return !isKnown && !(findSpans && gold.includes(NO_SENSE));
  });
  if (!unreachable[0]) return;
  const { lemma, gold } = unreachable[0];
  onWarning?.(
    `${unreachable.length} span(s) count as wrong because the model cannot give their gold sense, such as "${gold[0]}" for ${lemma}.`,
  );
}
