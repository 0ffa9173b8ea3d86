import { z } from 'zod';
import { detached } from '../base/collections.js';
import { PolysemeError } from '../base/errors.js';
import { nameOf } from '../base/files.js';
import { OutputFile } from '../base/output-file.js';
import { pace, turnIsSpent } from '../base/pacing.js';
import { validate } from '../base/validate.js';
import type { Watch } from '../base/watch.js';
import { type Document, NO_SENSE, type Span, type TaggedSpan } from '../corpus/document.js';
import { type InputFile, listFiles } from '../corpus/list-files.js';
import { documentsIn, pathsSchema, type ReadOptions, readOptions } from '../corpus/read.js';
import { inputsOf } from '../corpus/run-inputs.js';
import { unifiedName } from '../corpus/unified.js';
import { senseNamed, standardId } from '../inventory/sense-ids.js';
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
  /** The model's verdict is that no sense fits, in a set where that is an answer. */
  isNone: boolean;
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
  const inputs = report && (await inputsOf(given, model.folders, files.flat()));
  const page = inputs && (await OutputFile.claim(report, { format: 'html', force, inputs }));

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
  warnOfUnreachable(outcomes, listed, reading);
  const evaluation = score(outcomes);
  if (page) await page.write([evaluationReport(evaluation, outcomes)]);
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
  const documents: { text: string; gold: Span[] }[] = [];
  for await (const { text, spans } of documentsIn([file], reading)) {
    const gold = spans?.filter((span) => span.gold?.length) ?? [];
    if (gold.length > 0) documents.push({ text, gold });
  }
  // Where `none` is ever right, the model may say so of any span: it must not learn which from the gold.
  const mayBeNone = documents.some(({ gold }) => gold.some((span) => span.gold!.some(isNoSense)));
  // A given span gets its best listed sense, unless it comes with a null one.
  const asked = ({ start, end, lemma, pos }: Span): Span =>
    mayBeNone ? { start, end, lemma, pos, sense: null } : { start, end, lemma, pos };
  function* questions(): Generator<Document> {
    for (const { text, gold } of documents)
      yield findSpans ? { text } : { text, spans: gold.map(asked) };
  }

  let next = 0;
  for await (const { text, spans } of model.tagAll(questions(), { signal: reading.signal })) {
    const found = new Map(spans.map((span) => [`${span.start} ${span.end}`, span]));
    for (const [i, span] of documents[next++]!.gold.entries()) {
      const answer = findSpans ? found.get(`${span.start} ${span.end}`) : spans[i];
      // A null without a confidence only says that the model lacks the word.
      const isNone = mayBeNone && answer?.sense === null && answer.confidence !== undefined;
      yield { text, span, answer, isNone };
    }
  }
}

function isNoSense(label: string): boolean {
  return label.trim().toLowerCase() === NO_SENSE;
}

async function outcomeOf(
  set: string,
  { text, span, answer, isNone }: Answer,
  listed: ListedSenses,
): Promise<Outcome> {
  const written = span.lemma ?? answer?.lemma ?? text.slice(span.start, span.end);
  const lemma = detached(fold(written.replaceAll('_', ' ')));
  const pos = span.pos ? normalisePos(span.pos) : undefined;
  const senses = listed.of(lemma);
  const gold = span.gold!.map(
    (label) =>
      senses[senseNamed(label, senses)]?.id ??
      (isNoSense(label) ? NO_SENSE : detached(standardId(label))),
  );
  const sense = isNone ? NO_SENSE : (answer?.sense ?? null);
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
  { onWarning }: Watch,
): void {
  const unreachable = outcomes.filter((outcome) => {
    const { lemma, gold } = outcome;
    const isKnown = isCorrect(outcome) || listed.of(lemma).some(({ id }) => gold.includes(id));
    return !isKnown && !gold.includes(NO_SENSE);
  });
  if (!unreachable[0]) return;
  const { lemma, gold } = unreachable[0];
  onWarning?.(
    `${unreachable.length} span(s) count as wrong because the model cannot give their gold sense, such as "${gold[0]}" for ${lemma}.`,
  );
}
