import { PolysemeError } from '../base/errors.js';
import { nameOf } from '../base/files.js';
import { OutputFile } from '../base/output-file.js';
import { pace } from '../base/pacing.js';
import { validate } from '../base/validate.js';
import { z } from '../base/zod.js';
import { type InputFile, listFiles } from '../corpus/list-files.js';
import { documentInUtf16, type Offsets, offsetsSchema } from '../corpus/offsets.js';
import { pathsSchema, type ReadOptions, readOptions, readRecords } from '../corpus/read.js';
import { inputsOf } from '../corpus/run-inputs.js';
import { unifiedName } from '../corpus/unified.js';
import { tagOptions } from '../tag/decide.js';
import { checkModel, type Model } from '../tag/model.js';
import { type GoldDocument, Scorer } from './outcomes.js';
import { evaluationReport } from './report.js';
import { type Evaluation, score } from './scores.js';

const evaluateOptions = z.strictObject({
  ...readOptions.shape,
  /** Hides the spans: an answer counts only if the model finds the same span itself. */
  findSpans: z.boolean().default(false),
  senses: tagOptions.shape.senses,
  offsets: offsetsSchema,
  /** An HTML file to write, with confusion matrices and mistakes. */
  report: z.string().min(1).optional(),
  force: z.boolean().default(false),
});
export type EvaluateOptions = z.input<typeof evaluateOptions>;

/** Scores a model on the spans that have `gold`. Each file is a set. */
export async function evaluate(
  model: Model,
  paths: string | string[],
  options: EvaluateOptions = {},
): Promise<Evaluation> {
  const { findSpans, senses, offsets, report, force, ...reading } = validate(
    evaluateOptions,
    options,
    'evaluate',
  );
  checkModel(model, 'evaluate');
  const warnings: string[] = [];
  const { onWarning } = reading;
  reading.onWarning = (message) => {
    warnings.push(message);
    onWarning?.(message);
  };
  const given = validate(pathsSchema, paths, 'evaluate');
  const files: InputFile[][] = [];
  for (const path of given) files.push(await listFiles([path], reading));
  const inputs = report && (await inputsOf(given, model.folders, files.flat()));
  const page = inputs && (await OutputFile.claim(report, { format: 'html', force, inputs }));

  const scorer = new Scorer(model, findSpans, reading.signal, senses);
  const { outcomes, unreachable } = scorer;
  for (const [i, path] of given.entries()) {
    const before = outcomes.length;
    for (const file of files[i]!)
      await scorer.add(setName(file.path, files.flat()), await goldIn(file, offsets, reading));
    if (outcomes.length === before) {
      throw new PolysemeError(
        'BAD_INPUT',
        `${nameOf(path)}: nothing to score. Expected JSONL whose spans have a "gold" list of senses, a review table with answers, a RUSSE table, NAME.data.xml with NAME.gold.key.txt beside it, or CoNLL-U with Gold= in its last column.`,
      );
    }
  }
  if (unreachable[0]) {
    const { lemma, gold } = unreachable[0];
    reading.onWarning(
      `${unreachable.length} span(s) count as wrong because the model cannot give their gold sense, such as "${gold[0]}" for ${lemma}.`,
    );
  }
  const evaluation = score(outcomes);
  const glossOf = scorer.glossOf.bind(scorer);
  if (page)
    await page.write([
      evaluationReport({ model, evaluation, outcomes, warnings, glossOf, findSpans }),
    ]);
  return evaluation;
}

/** A unified set goes by its own name, unless another has the same. */
function setName(file: string, files: readonly InputFile[]): string {
  const name = unifiedName(file);
  const isShared = files.some(({ path }) => path !== file && unifiedName(path) === name);
  return name && !isShared ? name : nameOf(file);
}

async function goldIn(
  file: InputFile,
  offsets: Offsets,
  options: ReadOptions,
): Promise<GoldDocument[]> {
  const documents: GoldDocument[] = [];
  for await (const records of readRecords([file], options)) {
    for (const record of records) {
      const document = documentInUtf16(record, offsets);
      const spans = document.spans?.filter(({ gold }) => gold?.length);
      if (spans?.length) documents.push({ text: document.text, spans });
      await pace(options.signal);
    }
  }
  return documents;
}
