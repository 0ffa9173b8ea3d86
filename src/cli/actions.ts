import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { aligned } from '../base/columns.js';
import { PolysemeError } from '../base/errors.js';
import { STANDARD_INPUT } from '../base/files.js';
import { notify, type Progress, type Watch } from '../base/watch.js';
import { toJsonLine } from '../corpus/jsonl.js';
import { evaluationText } from '../evaluate/report.js';
import * as api from '../index.js';

type OptionsOf<F extends (...args: never[]) => unknown, N extends number = 0> = NonNullable<
  Parameters<F>[N]
>;
type ModelFlags = Omit<api.LoadOptions, 'onWarning'> & { model?: string[] };

const RELATIVES_SHOWN = 12;

async function withModel<F extends ModelFlags>(
  { model: folders, device, threads, precision, ...rest }: F,
  { onWarning }: Watch,
  work: (model: api.Model, rest: Omit<F, keyof ModelFlags>) => Promise<void>,
): Promise<void> {
  const model = await api.load(folders, { device, threads, precision, onWarning });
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
  notify(watch, `Wrote the model to ${flags.output}.`);
}

export async function train(flags: api.TrainOptions, watch: Watch): Promise<void> {
  await (await api.train({ ...flags, ...watch })).close();
  notify(watch, `Wrote the model to ${flags.output}.`);
}

type TagFlags = ModelFlags & Partial<api.TagOnQueueOptions>;

export function tag(files: string[], flags: TagFlags, watch: Watch): Promise<void> {
  const sentence = files.find(
    (file) => /\s/.test(file) && !/[\\/]|\.\w+$/.test(file) && !existsSync(file),
  );
  if (sentence)
    throw new PolysemeError(
      'FILE_NOT_FOUND',
      `${sentence}: no such file or folder. To tag it as text, give --text.`,
    );
  if (flags.model?.slice(0, -1).includes('default'))
    watch.onWarning?.('The shipped model knows nearly every word, so name your own before it.');
  return withModel(flags, watch, async (model, { output = process.stdout, queue, ...rest }) => {
    const isOnTerminal = output === process.stdout && process.stdout.isTTY;
    const format = rest.format ?? (isOnTerminal ? 'table' : undefined);
    const paths = files.length > 0 || rest.text !== undefined ? files : STANDARD_INPUT;
    // A bar would be drawn through the results.
    const onProgress = (progress: Progress): void => {
      if (!isOnTerminal || progress.message) watch.onProgress?.(progress);
    };
    const options = { ...rest, ...watch, output, format, onProgress };
    const { spans } = await (queue === undefined
      ? api.tagFiles(model, paths, options)
      : api.tagOnQueue(model, paths, { ...options, queue }));
    if (spans === 0 && (format === 'table' || format === 'tsv'))
      notify(watch, "None of the model's words occurs in the text.");
  });
}

export function worker(flags: ModelFlags & api.WorkerOptions, watch: Watch): Promise<void> {
  return withModel(flags, watch, async (model, options) => {
    const documents = await api.worker(model, { ...options, ...watch });
    notify(watch, `Tagged ${documents} documents.`);
  });
}

export function evaluate(
  files: string[],
  flags: ModelFlags & api.EvaluateOptions & { json?: boolean },
  watch: Watch,
): Promise<void> {
  return withModel(flags, watch, async (model, { json, ...options }) => {
    const evaluation = await api.evaluate(model, files, { ...options, ...watch });
    process.stdout.write(json ? toJsonLine(evaluation) : evaluationText(evaluation));
  });
}

export async function senses(word: string, flags: OptionsOf<typeof api.senses, 1>): Promise<void> {
  const found = await api.senses(word, flags);
  print(found, () => found.map(({ sense, synset, pos, gloss }) => [sense, synset, pos, gloss]));
}

export async function relatives(
  word: string,
  flags: OptionsOf<typeof api.relatives, 1>,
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

export async function suggest(flags: OptionsOf<typeof api.suggest>, watch: Watch): Promise<void> {
  const found = await api.suggest({ ...flags, ...watch });
  print(found, () => [
    ['word', 'senses', 'occurrences', 'documents'],
    ...found.map((row) => Object.values(row)),
  ]);
}

export function review(
  flags: ModelFlags & OptionsOf<typeof api.review, 1>,
  watch: Watch,
): Promise<void> {
  return withModel(flags, watch, async (model, options) => {
    const rows = await api.review(model, { ...options, ...watch });
    notify(
      watch,
      `Wrote ${rows} rows to ${flags.output}. Fill in its sense column, then give it to bootstrap as --labelled.`,
    );
  });
}

export function pretrain(
  kind: 'vectors' | 'elmo',
  flags: OptionsOf<typeof api.pretrain>,
  watch: Watch,
): Promise<void> {
  return api.pretrain({ ...flags, kind, ...watch });
}

export async function serve(flags: api.ServeOptions, watch: Watch): Promise<void> {
  const stopped = once(watch.signal!, 'abort');
  const token = process.env.POLYSEME_TOKEN?.trim() || undefined;
  const service = await api.serve({ ...flags, token, onWarning: watch.onWarning });
  notify(watch, `Listening on ${service.url}`);
  await stopped;
  notify(watch, 'Finishing the requests in hand.');
  await service.close();
}

export async function doctor(): Promise<void> {
  const checks = await api.doctor();
  process.stdout.write(
    aligned(checks.map(({ name, isOk, detail }) => [isOk ? 'ok' : 'FAILED', name, detail])),
  );
  if (checks.some(({ isOk }) => !isOk)) process.exitCode = 1;
}
