import { z } from 'zod';
import { groupBy } from '../base/collections.js';
import { PolysemeError } from '../base/errors.js';
import { extensionOf, readText } from '../base/files.js';
import { filledCells, readTable } from '../base/table.js';
import { oneOrMany, parseJson, validate } from '../base/validate.js';
import { posSchema } from '../text/analyser.js';
import { languageSchema } from '../text/languages.js';
import { fold } from '../text/tokens.js';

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
const phrases = oneOrMany(phrase).default([]);

const senseSchema = z
  .strictObject({
    id: z.union([phrase, z.int().transform(String)], 'expected a name for the sense'),
    synsets: phrases,
    gloss: z.string().trim().default(''),
    examples: phrases,
    relatives: phrases,
  })
  .refine(
    ({ synsets, gloss, examples, relatives }) =>
      [synsets, gloss, examples, relatives].some((given) => given.length > 0),
    'a sense needs one of synsets, gloss, examples and relatives',
  );

const wordSchema = z.strictObject({
  lemma: phrase,
  pos: posSchema.optional(),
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

export async function readTargets(path: string, encoding?: string): Promise<CheckedTargets> {
  // `encoding` may be meant for the corpus alone, and text in it is never valid UTF-8 as well.
  const text = await readText(path).catch(() => readText(path, { encoding }));
  const isJson = extensionOf(path) === 'json' || /^\s*[{[]/.test(text);
  const targets = isJson ? parseJson(text, path, 'BAD_INPUT') : await fromTable(text, path);
  return validate(targetsSchema, targets, path, 'BAD_INPUT');
}

const cellList = z
  .string()
  .default('')
  .transform((cell) => cell.split(/[|\r\n]/).filter((item) => item.trim()));

const rowSchema = z
  .object({
    word: z.string('is empty'),
    sense: z.string('is empty'),
    gloss: z.string().optional(),
    pos: posSchema.optional(),
    examples: cellList,
    relatives: cellList,
    synsets: cellList,
    forms: cellList,
  })
  .refine(
    ({ gloss, examples, relatives, synsets }) =>
      gloss || [examples, relatives, synsets].flat().length > 0,
    { path: ['gloss'], error: 'is empty' },
  );

const COLUMNS = ['word', 'sense', 'gloss'];

async function fromTable(text: string, path: string): Promise<Targets> {
  const table = readTable([text], {
    name: path,
    isHeader: (keys) => COLUMNS.every((column) => keys.includes(column)),
    noHeader: () =>
      new PolysemeError(
        'BAD_INPUT',
        `${path}: found no header with the columns ${COLUMNS.join(', ')}.`,
      ),
  });
  const rows: z.output<typeof rowSchema>[] = [];
  for await (const batch of table) {
    for (const row of batch) {
      if (row.fault) throw row.fault;
      rows.push(validate(rowSchema, filledCells(row), `${path}:${row.line}`, 'BAD_INPUT'));
    }
  }
  const words = groupBy(rows, ({ word, pos }) => `${fold(word).replace(/\s+/g, ' ')} ${pos}`);
  return {
    words: [...words.values()].map((senses) => ({
      lemma: senses[0]!.word,
      pos: senses[0]!.pos,
      forms: senses.flatMap(({ forms }) => forms),
      senses: senses.map(({ sense: id, gloss, examples, relatives, synsets }) => ({
        id,
        gloss,
        examples,
        relatives,
        synsets,
      })),
    })),
  };
}
