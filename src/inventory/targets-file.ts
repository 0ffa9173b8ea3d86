import { groupBy } from '../base/collections.js';
import { PolysemeError } from '../base/errors.js';
import { extensionOf, readText } from '../base/files.js';
import { oneOrMany, parseJson, validate } from '../base/validate.js';
import type { Watch } from '../base/watch.js';
import { z } from '../base/zod.js';
import { posSchema } from '../text/analyser.js';
import { languageSchema } from '../text/languages.js';
import { fold } from '../text/tokens.js';
import { posNamed } from './parts-of-speech.js';
import { COLUMNS, itemsIn, readSenseRows, warnOfIgnored } from './sense-table.js';

export const MAX_SENSES = 1000;

export function checkSenseCount(lemma: string, count: number, place: string): void {
  if (count <= MAX_SENSES) return;
  const message = `${place}: "${lemma}" has more than ${MAX_SENSES} senses, the most that a word may have.`;
  throw new PolysemeError('TOO_LARGE', message);
}

const phrase = z
  .string()
  .overwrite((text) => text.normalize().replace(/\s+/g, ' ').trim())
  .min(1, 'is empty');
// Programs that export a table as JSON write null for an empty cell.
const phrases = oneOrMany(phrase)
  .nullish()
  .transform((given) => given ?? []);

/** Also as dictionaries write it: `n.`, `adj.`, `adverb`. */
const partOfSpeech = z
  .string()
  .transform((label) => posNamed(label) ?? label)
  .pipe(posSchema)
  .nullish()
  .transform((pos) => pos ?? undefined);

const senseSchema = z
  .strictObject({
    id: z.union([phrase, z.int().transform(String)], 'expected a name for the sense'),
    synsets: phrases,
    gloss: z
      .string()
      .nullish()
      .transform((gloss) => gloss?.trim() ?? ''),
    examples: phrases,
    relatives: phrases,
    /** For the reader alone. */
    notes: z.unknown().optional(),
  })
  .refine(
    ({ synsets, gloss, examples, relatives }) =>
      [synsets, gloss, examples, relatives].some((given) => given.length > 0),
    'a sense needs one of synsets, gloss, examples and relatives',
  );

const wordSchema = z.strictObject({
  lemma: phrase,
  pos: partOfSpeech,
  forms: phrases,
  caseSensitive: z.boolean().default(false),
  senses: z.array(senseSchema).min(1, 'a word needs a sense').max(MAX_SENSES),
});

export const targetsSchema = z.object({
  language: languageSchema.optional(),
  words: z.array(wordSchema).min(1, 'lists no word'),
});

/** The senses that a user wants told apart, as in a targets file. */
export type Targets = z.input<typeof targetsSchema>;
export type CheckedTargets = z.output<typeof targetsSchema>;

export async function readTargets(
  path: string,
  encoding?: string,
  watch: Watch = {},
): Promise<CheckedTargets> {
  // `encoding` may be meant for the corpus alone, and text in it is never valid UTF-8 as well.
  const text = await readText(path).catch(() => readText(path, { encoding }));
  const isJson = extensionOf(path) === 'json' || /^\s*[{[]/.test(text);
  const targets = isJson ? parseJson(text, path, 'BAD_INPUT') : await fromTable(text, path, watch);
  const checked = validate(targetsSchema, targets, path, 'BAD_INPUT');
  warnOfIgnored(
    Object.keys(targets as Targets),
    Object.keys(targetsSchema.shape),
    'field',
    path,
    watch,
  );
  return checked;
}

const cellList = z.string().default('').transform(itemsIn);

const rowSchema = z
  .object({
    word: z.string('is empty'),
    sense: z.string('is empty'),
    gloss: z.string().optional(),
    pos: partOfSpeech,
    examples: cellList,
    relatives: cellList,
    synsets: cellList,
    forms: cellList,
    caseSensitive: z
      .stringbool({
        truthy: ['true', 'yes', 'y', '1', 'x'],
        falsy: ['false', 'no', 'n', '0'],
        error: 'expected yes or no',
      })
      .optional(),
  })
  .refine(
    ({ gloss, examples, relatives, synsets }) =>
      gloss || [examples, relatives, synsets].flat().length > 0,
    { path: ['gloss'], error: 'is empty' },
  );

type TargetRow = z.output<typeof rowSchema> & { line: number };

const LAYOUT = { required: ['word', 'sense', 'gloss'] as const, known: COLUMNS };

async function fromTable(text: string, path: string, watch: Watch): Promise<Targets> {
  const rows: TargetRow[] = [];
  for await (const batch of readSenseRows([text], path, LAYOUT, watch)) {
    for (const { line, cells, fault } of batch) {
      if (fault) throw fault;
      rows.push({ ...validate(rowSchema, cells, `${path}:${line}`, 'BAD_INPUT'), line });
    }
  }
  return { words: wordsIn(rows, path) };
}

/** One row is enough to make a spelling case-sensitive. It is then another word than its other spellings. */
function wordsIn(rows: readonly TargetRow[], path: string): Targets['words'] {
  const exact = new Set(rows.filter((row) => row.caseSensitive).map(({ word }) => word));
  const contrary = rows.find((row) => row.caseSensitive === false && exact.has(row.word));
  if (contrary) {
    const message = `${path}:${contrary.line}: caseSensitive is both yes and no for "${contrary.word}". It holds for all of a word's senses, so give one answer.`;
    throw new PolysemeError('BAD_INPUT', message);
  }
  const byWord = groupBy(rows, ({ word, pos }) =>
    exact.has(word) ? `${word}\t${pos}` : `${fold(word).replace(/\s+/g, ' ')} ${pos}`,
  );
  return [...byWord.values()].map((senses) => ({
    lemma: senses[0]!.word,
    pos: senses[0]!.pos,
    caseSensitive: exact.has(senses[0]!.word),
    forms: senses.flatMap(({ forms }) => forms),
    senses: senses.map(({ sense: id, word, pos, forms, caseSensitive, line, ...rest }) => ({
      id,
      ...rest,
    })),
  }));
}
