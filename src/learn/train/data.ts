import { sum } from '../../base/collections.js';
import { PolysemeError } from '../../base/errors.js';
import { Random } from '../../base/random.js';
import type { Document, Span } from '../../corpus/document.js';
import type { Course, Example } from './course.js';
import { givenExamples, trainingExamples } from './examples.js';
import { isNoSense, labelsOf } from './labels.js';

const HELD_OUT_SHARE = 0.05;
const FEWEST_LABELS_TO_HOLD_OUT = 2000;
const FEWEST_DOCUMENTS_TO_HOLD_OUT = 20;

export interface Data {
  labelled: readonly Example[];
  dev: readonly Example[];
}

/** Turns documents into examples. With no `devDocuments`, a large set gives up some of its own. */
export async function toData(
  documents: readonly Document[],
  devDocuments: readonly Document[],
  course: Course,
): Promise<Data> {
  const labelCount = sum(documents.map(senseLabelsIn));
  const holdsOut =
    devDocuments.length === 0 &&
    labelCount >= FEWEST_LABELS_TO_HOLD_OUT &&
    documents.length >= FEWEST_DOCUMENTS_TO_HOLD_OUT;
  const training = new Random(course.workshop.seed).shuffled(documents);
  const heldOut = holdsOut ? training.splice(0, Math.ceil(HELD_OUT_SHARE * documents.length)) : [];

  const labelled: Example[][] = [];
  let strays = 0;
  for (const document of training) {
    const given = await givenExamples(document, course);
    strays += senseLabelsIn(document) - given.filter(({ span }) => namesASense(span)).length;
    labelled.push(await trainingExamples(document, given, course));
  }
  if (strays > 0) {
    const message = `${strays} of ${labelCount} labels name no sense of their word, and are left out.`;
    course.watch.onWarning?.(message);
  }

  const dev: Example[][] = [];
  for (const document of [...devDocuments, ...heldOut])
    dev.push(await givenExamples(document, course));
  if (devDocuments.length > 0 && dev.every((examples) => examples.length === 0)) {
    const message = 'dev: found no label of a word and sense that the training data has.';
    throw new PolysemeError('BAD_INPUT', message);
  }
  return {
    labelled: labelled.flat(),
    dev: dev.flat().filter(({ candidates }) => candidates.length > 1),
  };
}

function namesASense(span: Span): boolean {
  return !labelsOf(span).every(isNoSense);
}

function senseLabelsIn({ spans }: Document): number {
  return (spans ?? []).filter(namesASense).length;
}
