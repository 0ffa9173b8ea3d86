import { PolysemeError } from '../../base/errors.js';
import { readModel, type StoredModel } from '../../model/folder.js';
import { withFirstRows } from '../../model/head.js';
import type { Manifest } from '../../model/manifest.js';
import { modelPath } from '../../tag/model.js';
import type { SupervisedRun } from './supervised-run.js';

/** Reads a model whose head has the same rows as the one in training. */
export async function readRelatedModel(
  folder: string,
  { words, lexicon }: SupervisedRun,
): Promise<StoredModel> {
  const model = await readModel(modelPath(folder));
  const rowsOf = (some: Manifest['words']): string =>
    typeof some === 'string'
      ? some
      : JSON.stringify(some.map(({ senses }) => senses.map(({ id, row }) => [id, row])));
  if (rowsOf(model.manifest.words) === rowsOf(words)) {
    // The English model has the supplement's rows besides.
    const tensors = withFirstRows(model.encoder.tensors, lexicon.rowCount);
    return { ...model, encoder: { ...model.encoder, tensors } };
  }
  throw new PolysemeError(
    'INVALID_ARGUMENT',
    `${folder}: this model knows other words or senses. Train it on the same data and inventory.`,
  );
}
