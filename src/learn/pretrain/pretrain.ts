import { open } from 'node:fs/promises';
import { chunks } from '../../base/collections.js';
import { PolysemeError } from '../../base/errors.js';
import type { Inputs } from '../../base/output-checks.js';
import { OutputFile } from '../../base/output-file.js';
import { OutputFolder } from '../../base/output-folder.js';
import { withScratchFolder } from '../../base/temporary.js';
import { validate } from '../../base/validate.js';
import { z } from '../../base/zod.js';
import { inputsOf } from '../../corpus/run-inputs.js';
import { savedElmoFiles } from '../../encoders/elmo/elmo.js';
import { WordVectors } from '../../encoders/word-vectors.js';
import { addon } from '../../engine/addon.js';
import { loadBootstrapRecipe, PRESETS } from '../bootstrap/recipe.js';
import { learningOptions, openResources, requiredCorpus } from '../options.js';
import { recipeChoice, recipeFile } from '../recipe.js';
import { begin, withRun } from '../run.js';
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

type PretrainOptions = z.output<typeof pretrainOptions>;

/** Trains word vectors, of lemmas, or a small ELMo on a corpus. */
export async function pretrain(options: z.input<typeof pretrainOptions>): Promise<void> {
  const settings = validate(pretrainOptions, options, 'pretrain');
  addon(); // a package without LibTorch says so before it reads the corpus
  const inputs = await inputsOf(settings.corpus, [
    recipeFile(settings.recipe, PRESETS),
    settings.inventory,
  ]);
  return (settings.kind === 'elmo' ? writeElmo : writeVectors)(settings, inputs);
}

async function writeElmo(settings: PretrainOptions, inputs: Inputs): Promise<void> {
  const { force, threads } = settings;
  const output = await OutputFolder.claim(settings.output, {
    force,
    inputs,
    ownFiles: savedElmoFiles,
  });
  await withRun(settings, output, async (run) => {
    const { elmo, maxCorpusWords: maxWords } = await loadBootstrapRecipe(
      settings.recipe,
      run.language,
    );
    await begin(run, [elmo, maxWords], inputs.paths);
    const index = await surveyCorpus(run, { folder: run.folder.scratch, maxWords, threads });
    await output.write(await pretrainElmo(index, elmo, run));
  });
}

async function writeVectors(settings: PretrainOptions, inputs: Inputs): Promise<void> {
  const { force, threads, seed } = settings;
  const output = await OutputFile.claim(settings.output, { format: 'word2vec', force, inputs });
  const resources = await openResources(settings);
  const { language, corpus, watch } = resources;
  const { word2vec, maxCorpusWords: maxWords } = await loadBootstrapRecipe(
    settings.recipe,
    language,
  );
  await withScratchFolder(async (folder) => {
    const index = await surveyCorpus(resources, { folder, maxWords, threads });
    const vectors = await WordVectors.train(index, word2vec, { threads, seed, watch });
    if (vectors.tensor.byteLength === 0) {
      const message = `${corpus.paths.join(', ')}: no word occurs ${word2vec.minCount} times. Give more text.`;
      throw new PolysemeError('EMPTY_CORPUS', message);
    }
    await output.write(word2vecFile(vectors, /\.bin$/i.test(output.path)));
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
