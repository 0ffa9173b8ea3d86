import { range, sum } from '../../base/collections.js';
import { Random } from '../../base/random.js';
import { type Example, hasChoice } from '../example.js';
import { type LabelledDocument, labelledExamples } from '../labels.js';
import type { SenseRun } from '../run.js';
import { trainingExamples } from './examples.js';

const HELD_OUT_SHARE = 0.05;
const FEWEST_LABELS_TO_HOLD_OUT = 2000;
const FEWEST_DOCUMENTS_TO_HOLD_OUT = 20;

/** Turns documents into examples. With no `devDocuments`, a large set gives up some of its own. */
export async function splitsOf(
  documents: readonly LabelledDocument[],
  devDocuments: readonly LabelledDocument[],
  run: SenseRun,
): Promise<{ labelled: Example[]; dev: Example[] }> {
  const given = await labelledExamples(documents, run);
  const holdsOut =
    devDocuments.length === 0 &&
    sum(given.map(({ length }) => length)) >= FEWEST_LABELS_TO_HOLD_OUT &&
    documents.length >= FEWEST_DOCUMENTS_TO_HOLD_OUT;
  const order = new Random(run.seed).shuffled(range(documents.length));
  const heldOut = holdsOut ? order.splice(0, Math.ceil(HELD_OUT_SHARE * documents.length)) : [];

  const labelled: Example[][] = [];
  for (const i of order) labelled.push(await trainingExamples(documents[i]!, given[i]!, run));
  const dev = [...(await labelledExamples(devDocuments, run)), ...heldOut.map((i) => given[i]!)];
  return { labelled: labelled.flat(), dev: dev.flat().filter(hasChoice) };
}
