import { once } from 'node:events';
import { join } from 'node:path';
import { PolysemeError } from '../base/errors.js';
import { extensionOf, readText, STANDARD_INPUT } from '../base/files.js';
import { writeWhole } from '../base/output.js';
import { inStage, type Watch } from '../base/watch.js';
import { toJsonLine } from '../corpus/jsonl.js';
import { checkOutputBeside } from '../corpus/read.js';
import { SCORE_COLUMNS, scoreRows } from '../evaluate/report.js';
import * as api from '../index.js';
import { modelPath } from '../tag/model.js';
import { languageSchema } from '../text/languages.js';
import { aligned, type Format, formatted } from './formats.js';

type Flags<F extends (...args: never[]) => unknown, N extends number = 0> = NonNullable<
  Parameters<F>[N]
>;
type ModelFlags = api.LoadOptions & { model?: string[] };

const RELATIVES_SHOWN = 12;

async function withModel<F extends ModelFlags>(
  { model: folders, device, threads, precision, ...rest }: F,
  work: (model: api.Model, rest: Omit<F, keyof ModelFlags>) => Promise<void>,
): Promise<void> {
  const model = await api.load(folders, { device, threads, precision });
  try {
    await work(model, rest);
  } finally {
    await model.close();
  }
}

/** A table on a terminal, and JSONL for programs. */
function print(records: readonly object[], table: () => (string | number)[][]): void {
  process.stdout.write(process.stdout.isTTY ? aligned(table()) : records.map(toJsonLine).join(''));
}

export async function bootstrap(flags: api.BootstrapOptions, watch: Watch): Promise<void> {
  const model = await api.bootstrap({ ...flags, ...watch });
  await model.close();
  watch.onWarning?.(
    `Wrote the model to ${flags.output}. See ${join(flags.output, 'report.html')} for what it learned.`,
  );
}

export async function train(flags: api.TrainOptions, watch: Watch): Promise<void> {
  await (await api.train({ ...flags, ...watch })).close();
  watch.onWarning?.(`Wrote the model to ${flags.output}.`);
}

type TagFlags = ModelFlags &
  api.TagOptions &
  api.ReadOptions & { text?: string; output?: string; format?: Format; force?: boolean };

function formatFor({ format, output }: TagFlags): Format {
  if (format) return format;
  if (!output) return process.stdout.isTTY ? 'table' : 'jsonl';
  if (extensionOf(output) === 'csv')
    throw new PolysemeError(
      'INVALID_ARGUMENT',
      `${output}: for a spreadsheet, name the output .tsv.`,
    );
  if (/\.key(?:\.txt)?(?:\.gz)?$/i.test(output)) return 'keys';
  return (['tsv', 'conllu'] as const).find((name) => name === extensionOf(output)) ?? 'jsonl';
}

function inputsFor(
  files: string[],
  { text, output, encoding, inputFormat, format }: TagFlags,
  watch: Watch,
): string[] | AsyncIterable<api.Document> {
  if (text !== undefined && files.length > 0)
    throw new PolysemeError('INVALID_ARGUMENT', 'Give either files or --text.');
  if (text !== undefined) return [text];
  // A bar would be drawn through the results.
  const shown =
    !output && process.stdout.isTTY
      ? { ...watch, onProgress: undefined }
      : inStage(watch, 'Tagging');
  return api.readDocuments(files.length > 0 ? files : STANDARD_INPUT, {
    encoding,
    inputFormat,
    keepConllu: format === 'conllu',
    ...shown,
  });
}

/** That of the first model, which has been loaded and so is sound. */
async function languageOf({ model }: ModelFlags): Promise<string> {
  const path = join(modelPath(model?.[0] ?? 'default'), 'manifest.json');
  return languageSchema.parse(JSON.parse(await readText(path)).language);
}

export async function tag(files: string[], flags: TagFlags, watch: Watch): Promise<void> {
  const { output, force, top, only, minConfidence, discourse } = flags;
  const format = formatFor(flags);
  if ((top || flags.details) && (format === 'conllu' || format === 'keys')) {
    const message = `The ${format} format has no room for --top or --details. Use jsonl or tsv.`;
    throw new PolysemeError('INVALID_ARGUMENT', message);
  }
  const inputs = inputsFor(files, { ...flags, format }, watch);
  if (output) await checkOutputBeside(files, output, force);

  await withModel(flags, async (model) => {
    const details = flags.details || format === 'table';
    const documents = model.tagAll(inputs, {
      top,
      details,
      only,
      minConfidence,
      discourse,
      signal: watch.signal,
    });
    const language = format === 'conllu' ? await languageOf(flags) : undefined;
    const lines = formatted(documents, format, { ...flags, language });
    if (output) return writeWhole(output, lines);

    let isEmpty = true;
    for await (const line of lines) {
      isEmpty &&= line === '';
      if (!process.stdout.write(line)) await once(process.stdout, 'drain');
    }
    if (isEmpty && format === 'table')
      watch.onWarning?.("None of the model's words occurs in the text.");
  });
}

export function evaluate(
  files: string[],
  flags: ModelFlags & api.EvaluateOptions & { json?: boolean },
  watch: Watch,
): Promise<void> {
  return withModel(flags, async (model, { json, ...options }) => {
    const evaluation = await api.evaluate(model, files, { ...options, ...watch });
    const calibration = `\nExpected calibration error: ${evaluation.calibrationError.toFixed(3)}\n`;
    process.stdout.write(
      json
        ? toJsonLine(evaluation)
        : aligned([SCORE_COLUMNS, ...scoreRows(evaluation)]) + calibration,
    );
  });
}

export async function senses(word: string, flags: Flags<typeof api.senses, 1>): Promise<void> {
  const found = await api.senses(word, flags);
  print(found, () => found.map(({ sense, synset, pos, gloss }) => [sense, synset, pos, gloss]));
}

export async function relatives(
  word: string,
  flags: Flags<typeof api.relatives, 1>,
  watch: Watch,
): Promise<void> {
  const found = await api.relatives(word, { ...flags, ...watch });
  print(found, () => [
    ['sense', 'relative', 'distance', 'score', 'count'],
    ...found.flatMap(({ sense, gloss, relatives: all }) => [
      [sense, '', '', '', '', gloss],
      ...all
        .slice(0, RELATIVES_SHOWN)
        .map(({ lemma, distance, score, count }) => [
          '',
          lemma,
          distance,
          score?.toFixed(2) ?? '-',
          count ?? '-',
        ]),
      ...(all.length > RELATIVES_SHOWN ? [['', `(${all.length - RELATIVES_SHOWN} more)`]] : []),
    ]),
  ]);
}

export async function suggest(flags: Flags<typeof api.suggest>, watch: Watch): Promise<void> {
  const found = await api.suggest({ ...flags, ...watch });
  print(found, () => [
    ['word', 'senses', 'occurrences', 'documents'],
    ...found.map((row) => Object.values(row)),
  ]);
}

export function review(
  flags: ModelFlags & Flags<typeof api.review, 1>,
  watch: Watch,
): Promise<void> {
  return withModel(flags, async (model, options) => {
    const rows = await api.review(model, { ...options, ...watch });
    watch.onWarning?.(
      `Wrote ${rows} rows to ${flags.output}. Fill in its sense column, then give it to bootstrap as --labelled.`,
    );
  });
}

export function pretrain(
  kind: 'vectors' | 'elmo',
  flags: Flags<typeof api.pretrain>,
  watch: Watch,
): Promise<void> {
  return api.pretrain({ ...flags, kind, ...watch });
}

export async function doctor(): Promise<void> {
  const checks = await api.doctor();
  process.stdout.write(
    aligned(checks.map(({ name, isOk, detail }) => [isOk ? 'ok' : 'FAILED', name, detail])),
  );
  if (checks.some(({ isOk }) => !isOk)) process.exitCode = 1;
}
