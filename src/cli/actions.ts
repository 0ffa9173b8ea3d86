// Each takes its command's arguments, and then its flags together with the terminal's `Watch`.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { aligned } from '../base/columns.js';
import { PolysemeError } from '../base/errors.js';
import { STANDARD_INPUT } from '../base/files.js';
import { validate } from '../base/validate.js';
import { notify, type Progress, type Watch } from '../base/watch.js';
import { z } from '../base/zod.js';
import { toJsonLine } from '../corpus/jsonl.js';
import { evaluationText } from '../evaluate/score-table.js';
import { COUNT_FORMATS, countText } from '../explore/count-text.js';
import * as api from '../index.js';

type OptionsOf<F extends (...args: never[]) => unknown, N extends number = 0> = NonNullable<
  Parameters<F>[N]
>;
type ModelFlags = Omit<api.LoadOptions, 'onWarning'> & { model?: string[] };

const RELATIVES_SHOWN = 12;

async function withModel<F extends ModelFlags & Watch>(
  { model: folders, device, threads, precision, ...rest }: F,
  work: (model: api.Model, rest: Omit<F, keyof ModelFlags>) => Promise<void>,
): Promise<void> {
  const model = await api.load(folders, { device, threads, precision, onWarning: rest.onWarning });
  await work(model, rest).finally(() => model.close());
}

/** A table on a terminal, and JSONL for programs. */
function print(records: readonly object[], table: () => (string | number)[][]): void {
  process.stdout.write(process.stdout.isTTY ? aligned(table()) : records.map(toJsonLine).join(''));
}

export async function bootstrap(options: api.BootstrapOptions): Promise<void> {
  await (await api.bootstrap(options)).close();
  notify(options, `Wrote the model to ${options.output}`);
}

export async function train(options: api.TrainOptions): Promise<void> {
  await (await api.train(options)).close();
  notify(options, `Wrote the model to ${options.output}`);
}

export function tag(
  files: string[],
  flags: ModelFlags & Partial<api.TagOnQueueOptions>,
): Promise<void> {
  const sentence = files.find(
    (file) => /\s/.test(file) && !/[\\/]|\.\w+$/.test(file) && !existsSync(file),
  );
  if (sentence)
    throw new PolysemeError(
      'FILE_NOT_FOUND',
      `${sentence}: no such file or folder. To tag it as text, give --text.`,
    );
  if (flags.model?.slice(0, -1).includes('default'))
    flags.onWarning?.('The shipped model knows nearly every word, so name your own before it.');
  return withModel(flags, async (model, { output = process.stdout, queue, ...rest }) => {
    const isOnTerminal = output === process.stdout && process.stdout.isTTY;
    const format = rest.format ?? (isOnTerminal ? 'table' : undefined);
    const paths = files.length > 0 || rest.text !== undefined ? files : STANDARD_INPUT;
    // A bar would be drawn through the results.
    const onProgress = (progress: Progress): void => {
      if (!isOnTerminal || progress.message) flags.onProgress?.(progress);
    };
    const options = { ...rest, output, format, onProgress };
    const { spans } = await (queue === undefined
      ? api.tagFiles(model, paths, options)
      : api.tagOnQueue(model, paths, { ...options, queue }));
    if (spans > 0) return;
    if (rest.sense) notify(flags, `No use in the text has the sense ${rest.sense}.`);
    else if (format === 'table' || format === 'tsv' || format === 'csv')
      notify(flags, "None of the model's words occurs in the text.");
  });
}

export function count(
  files: string[],
  { format, ...flags }: ModelFlags & api.CountOptions & { format?: string },
): Promise<void> {
  const usual = process.stdout.isTTY ? 'table' : 'jsonl';
  const chosen = validate(z.enum(COUNT_FORMATS), format ?? usual, 'count: format');
  return withModel(flags, async (model, options) => {
    const rows = await api.count(model, files.length > 0 ? files : STANDARD_INPUT, options);
    process.stdout.write(countText(rows, chosen, options.by));
    if (options.chart) notify(flags, `Wrote the chart to ${options.chart}`);
  });
}

export function worker(flags: ModelFlags & api.WorkerOptions): Promise<void> {
  return withModel(flags, async (model, options) => {
    const documents = await api.worker(model, options);
    notify(flags, `Tagged ${documents} documents.`);
  });
}

// No function may be named eval.
export { evaluate as eval };

function evaluate(
  files: string[],
  flags: ModelFlags & api.EvaluateOptions & { json?: boolean },
): Promise<void> {
  return withModel(flags, async (model, { json, ...options }) => {
    const evaluation = await api.evaluate(model, files, options);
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
): Promise<void> {
  const found = await api.relatives(word, flags);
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

export async function suggest(flags: OptionsOf<typeof api.suggest>): Promise<void> {
  const found = await api.suggest(flags);
  print(found, () => [
    [
      'word',
      'senses',
      'occurrences',
      'documents',
      found[0]?.mixedness === undefined ? '' : 'mixedness',
    ],
    ...found.map((row) => Object.values(row)),
  ]);
}

export async function discover(flags: api.DiscoverOptions): Promise<void> {
  const { words } = await api.discover(flags);
  const { discoveryRows } = await import('../explore/discover-table.js');
  print(words, () => discoveryRows(words));
  if (!flags.output) return;
  const inventory = flags.inventory ? ', with the same --inventory' : '';
  notify(
    flags,
    `Wrote ${flags.output}. Edit it, then give it to bootstrap as --targets${inventory}.`,
  );
}

export function review(flags: ModelFlags & OptionsOf<typeof api.review, 1>): Promise<void> {
  return withModel(flags, async (model, options) => {
    const rows = await api.review(model, options);
    const next = flags.sample ? 'eval --find-spans' : 'bootstrap as --labelled';
    notify(
      flags,
      `Wrote ${rows} rows to ${flags.output}. Fill in its sense column, then give it to ${next}.`,
    );
  });
}

export function pretrain(
  kind: 'vectors' | 'elmo',
  flags: OptionsOf<typeof api.pretrain>,
): Promise<void> {
  return api.pretrain({ ...flags, kind });
}

export async function serve({
  signal,
  onProgress,
  ...flags
}: api.ServeOptions & Watch): Promise<void> {
  const stopped = once(signal!, 'abort');
  const token = process.env.POLYSEME_TOKEN?.trim() || undefined;
  const service = await api.serve({ ...flags, token });
  notify({ onProgress }, `Listening on ${service.url}`);
  await stopped;
  notify({ onProgress }, 'Finishing the requests in hand.');
  await service.close();
}

export async function doctor(): Promise<void> {
  const checks = await api.doctor();
  process.stdout.write(
    aligned(checks.map(({ name, isOk, detail }) => [isOk ? 'ok' : 'FAILED', name, detail])),
  );
  if (checks.some(({ isOk }) => !isOk)) process.exitCode = 1;
}
