import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { PolysemeError } from '../base/errors.js';
import { readText } from '../base/files.js';
import { validateJson } from '../base/validate.js';
import { z } from '../base/zod.js';
import { refuseLfsPointer } from '../weights/binary-file.js';

export const TOKENIZER_SETTINGS = 'tokenizer_config.json';

function specialToken(usual: string): z.ZodType<string> {
  return z
    .union([z.string(), z.object({ content: z.string() }).transform(({ content }) => content)])
    .nullish()
    .transform((token) => token ?? usual);
}

const settingsSchema = z.object({
  do_lower_case: z.boolean().nullish(),
  strip_accents: z.boolean().nullish(),
  tokenize_chinese_chars: z.boolean().nullish(),
  word_tokenizer_type: z
    .literal('basic', 'this version cannot split words as the encoder was trained to')
    .nullish(),
  unk_token: specialToken('[UNK]'),
  cls_token: specialToken('[CLS]'),
  sep_token: specialToken('[SEP]'),
});

/** The tokenizer.json that stands for a vocab.txt and the settings beside it. */
export async function wordPieceDefinition(vocabularyPath: string): Promise<string> {
  const text = await readText(vocabularyPath);
  refuseLfsPointer(vocabularyPath, Buffer.from(text.slice(0, 32)));
  const tokens = text.replace(/\r?\n$/, '').split(/\r?\n/);
  const settings = await readSettings(join(dirname(vocabularyPath), TOKENIZER_SETTINGS));

  const withId = (token: string): [string, number] => {
    if (tokens.includes(token)) return [token, tokens.lastIndexOf(token)];
    throw new PolysemeError(
      'BAD_MODEL',
      `${vocabularyPath}: not a WordPiece vocabulary, as it lacks ${token}. Add the encoder's tokenizer.json to the folder.`,
    );
  };
  const lowercase = settings.do_lower_case ?? !isCommon(tokens, hasCapital);
  // BERT strips accents when it lowers case, but not every uncased vocabulary was made that way.
  const keepsAccents = settings.do_lower_case == null && isCommon(tokens, hasAccent);
  return JSON.stringify({
    version: '1.0',
    added_tokens: [],
    normalizer: {
      type: 'BertNormalizer',
      clean_text: true,
      handle_chinese_chars: settings.tokenize_chinese_chars ?? true,
      strip_accents: settings.strip_accents ?? (lowercase && !keepsAccents),
      lowercase,
    },
    pre_tokenizer: { type: 'BertPreTokenizer' },
    post_processor: {
      type: 'BertProcessing',
      cls: withId(settings.cls_token),
      sep: withId(settings.sep_token),
    },
    model: {
      type: 'WordPiece',
      unk_token: withId(settings.unk_token)[0],
      continuing_subword_prefix: '##',
      max_input_chars_per_word: 100,
      vocab: Object.fromEntries(tokens.map((token, id) => [token, id])),
    },
  });
}

async function readSettings(path: string): Promise<z.output<typeof settingsSchema>> {
  const json = existsSync(path) ? await readText(path) : '{}';
  return validateJson(settingsSchema, json, path, 'BAD_MODEL');
}

/** A few stray tokens say nothing of how a vocabulary was made. */
function isCommon(tokens: string[], test: (token: string) => boolean): boolean {
  return tokens.filter(test).length > tokens.length / 100;
}

function hasCapital(token: string): boolean {
  return /^(?:##)?\p{Lu}/u.test(token);
}

function hasAccent(token: string): boolean {
  return /\p{Mn}/u.test(token.normalize('NFD'));
}
