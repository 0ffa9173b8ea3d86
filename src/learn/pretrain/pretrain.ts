import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { chunks } from '../../base/collections.js';
import { PolysemeError } from '../../base/errors.js';
import {
  checkOutputFolder,
  withScratchFolder,
  writeWhole,
  writeWholeFolder,
} from '../../base/output.js';
import { validate } from '../../base/validate.js';
import { checkOutputBeside } from '../../corpus/list-files.js';
import { ELMO_FILES } from '../../encoders/elmo/elmo.js';
import { WordVectors } from '../../encoders/word-vectors.js';
import { placeTraining } from '../../engine/placement.js';
import { loadRecipe, recipeChoice } from '../bootstrap/recipe.js';
import { learningOptions, openSetting, requiredCorpus } from '../options.js';
import { surveyCorpus } from '../survey.js';
import { pretrainElmo } from './elmo.js';

const pretrainOptions = z.strictObject({
  ...learningOptions.shape,
  kind: z.enum(['vectors', 'elmo']),
  corpus: requiredCorpus,
  /** A file for vectors; a folder for ELMo. */
  output: z.string('name the file or folder to write').min(1),
  recipe: recipeChoice,
  force: z.boolean().default(false),
});

/** Trains word vectors, of lemmas, or a small ELMo on a corpus. */
export async function pretrain(options: z.input<typeof pretrainOptions>): Promise<void> {
  const settings = validate(pretrainOptions, options, 'pretrain');
  const { kind, output, force, seed, threads } = settings;
  const setting = await openSetting(settings);
  const { corpus, analyser, watch } = setting;
  const recipe = await loadRecipe(settings.recipe, setting.language);
  const placement = placeTraining(settings);
  await (kind === 'elmo'
    ? checkOutputFolder(output, ELMO_FILES, force)
    : checkOutputBeside(corpus.paths, output, force));

  await withScratchFolder(async (scratch) => {
    const index = await surveyCorpus(corpus, setting, {
      folder: scratch,
      maxWords: recipe.maxCorpusWords,
      threads,
    });
    if (kind === 'elmo') {
      const run = { placement, seed, ...watch };
      return writeWholeFolder(output, (folder) =>
        pretrainElmo(index, analyser, recipe.elmo, { folder, ...run }),
      );
    }
    const vectors = await WordVectors.train(index, recipe.word2vec, {
      outputPath: join(scratch, 'vectors.bin'),
      threads,
      seed,
      ...watch,
    });
    if (vectors.tensor.byteLength === 0) {
      throw new PolysemeError(
        'EMPTY_CORPUS',
        `${corpus.paths.join(', ')}: no word occurs ${recipe.word2vec.minCount} times. Give more text.`,
      );
    }
    return writeWhole(output, word2vecFile(vectors, /\.bin$/i.test(output)));
  });
}

/** word2vec's own format: a line of sizes, then each word with its numbers, as text or as bytes. */
async function* word2vecFile(
  vectors: WordVectors,
  isBinary: boolean,
): AsyncGenerator<string | Uint8Array> {
  const ROWS_AT_ONCE = 32;
  const { path, shape } = vectors.tensor;
  const width = shape[1]!;
  yield `${shape.join(' ')}\n`;
  const file = await open(path);
  try {
    for (const terms of chunks(vectors.terms(), ROWS_AT_ONCE)) {
      const values = new Float32Array(terms.length * width);
      await file.read(values, 0, values.byteLength, null);
      const pieces = terms.flatMap((term, i) => {
        const row = values.subarray(i * width, (i + 1) * width);
        const numbers = isBinary
          ? Buffer.from(row.buffer, row.byteOffset, row.byteLength)
          : Buffer.from(Array.from(row, (value) => Math.round(value * 1e5) / 1e5).join(' '));
        return [Buffer.from(`${term.replaceAll(' ', '_')} `), numbers, Buffer.from('\n')];
      });
      yield Buffer.concat(pieces);
    }
  } finally {
    await file.close();
  }
}
