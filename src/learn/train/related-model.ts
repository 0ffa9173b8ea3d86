import { PolysemeError } from '../../base/errors.js';
import { SenseTable } from '../../lexicon/sense-table.js';
import { readModel, type StoredModel } from '../../model/folder.js';
import type { Manifest } from '../../model/manifest.js';
import { modelPath } from '../../tag/model.js';
import type { Course } from './course.js';

/** Reads a model whose head has the same rows as the one in training. */
export async function readRelatedModel(folder: string, { lexicon }: Course): Promise<StoredModel> {
  const model = await readModel(modelPath(folder));
  const rowsOf = (words: Manifest['words'] | SenseTable['words']): string =>
    typeof words === 'string'
      ? words
      : JSON.stringify(words.map(({ senses }) => senses.map(({ id, row }) => [id, row])));
  const own = lexicon instanceof SenseTable ? lexicon.words : 'wordnet';
  if (rowsOf(model.manifest.words) === rowsOf(own)) return model;
  throw new PolysemeError(
    'INVALID_ARGUMENT',
    `${folder}: this model knows other words or senses. Train it on the same data and inventory.`,
  );
}
