import { z } from 'zod';
import { groupBy } from '../base/collections.js';
import { extensionOf, readText } from '../base/files.js';
import { parseTable } from '../base/table.js';
import { oneOrMany, parseJson, validate } from '../base/validate.js';
import { posSchema } from '../text/analyser.js';
import { languageSchema } from '../text/languages.js';

export const MAX_SENSES = 1000;

const phrase = z
  .string()
  .overwrite((text) => text.replace(/\s+/g, ' ').trim())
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
  const text = await readText(path, { encoding });
  const isJson = extensionOf(path) === 'json' || /^\s*[{[]/.test(text);
  const targets = isJson ? parseJson(text, path, 'BAD_INPUT') : fromTable(text, path);
  return validate(targetsSchema, targets, path, 'BAD_INPUT');
}

const cellList = z
  .string()
  .default('')
  .transform((cell) => cell.split(/[|\n]/).filter((item) => item.trim()));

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

function fromTable(text: string, path: string): Targets {
  const rows = parseTable(text, ['word', 'sense', 'gloss'], path).map(({ line, cells }) =>
    validate(rowSchema, cells, `${path}:${line}`, 'BAD_INPUT'),
  );
  const words = groupBy(rows, ({ word, pos }) => `${word.toLowerCase()} ${pos}`);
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
