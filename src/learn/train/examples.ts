import { sum } from '../../base/collections.js';
import { pace } from '../../base/pacing.js';
import { normalised } from '../../base/probabilities.js';
import type { Document, Span } from '../../corpus/document.js';
import { senseNamed } from '../../inventory/sense-ids.js';
import type { Lexicon } from '../../lexicon/lexicon.js';
import { allOf, foundIn, type Question, questionsIn, recognisedIn } from '../../tag/questions.js';
import { contextsOf } from '../../text/context.js';
import type { Course, Example } from './course.js';
import { isNoSense, labelsOf } from './labels.js';

// A text in which this share of the content words has labels is taken to have them all.
const FULLY_LABELLED_SHARE = 0.6;
const FEWEST_LABELS_OF_A_FULL_TEXT = 20;

/** The labelled spans as `tag` is asked about them, less those with a sense that the lexicon lacks. */
export async function givenExamples(
  { text, spans }: Document,
  course: Course,
): Promise<(Example & { span: Span })[]> {
  const labelled = (spans ?? []).filter((span) => labelsOf(span).length > 0);
  const questions = await allOf(recognisedIn(text, labelled, course), course.watch.signal);
  return questions.flatMap(({ span, ...occurrence }) => {
    const senses = occurrence.candidates.map((i) => course.lexicon.classAt(i));
    const placeOf = (label: string): number =>
      isNoSense(label) ? senses.findIndex(({ id }) => id === null) : senseNamed(label, senses);
    const right = labelsOf(span).map(placeOf);
    const label = senses.map((_, i) => Number(right.includes(i)));
    return sum(label) > 0 ? [{ ...occurrence, label: normalised(label), span }] : [];
  });
}

/**
 * What a document teaches about raw text, in order. A labelled word is asked about as it would be
 * found, with every part of speech among its candidates, and the words and phrases that its labels
 * rule out are examples of no sense.
 */
export async function trainingExamples(
  document: Document,
  given: readonly (Example & { span: Span })[],
  course: Course,
): Promise<Example[]> {
  const { lexicon, watch } = course;
  const found = await allOf(foundIn(document.text, course), watch.signal);
  const placeOf = ({ start, end }: Span): string => `${start} ${end}`;
  const foundAt = new Map(found.map(({ span, candidates }) => [placeOf(span), candidates]));
  const examples = given.map((example) =>
    widened(example, foundAt.get(placeOf(example.span)), lexicon),
  );
  for (const { span, ...occurrence } of lexicon.proposes ? ruledOut(found, document, course) : []) {
    const label = occurrence.candidates.map((i) => Number(!lexicon.isListed(i)));
    examples.push({ ...occurrence, label, span });
  }
  return examples.sort((a, b) => a.span.start - b.span.start);
}

function widened<T extends Example>(
  example: T,
  candidates: readonly number[] | undefined,
  lexicon: Lexicon,
): T {
  if (!candidates) return example;
  const rows = example.candidates
    .filter((_, i) => example.label[i]! > 0)
    .map((i) => lexicon.rowOf(i));
  const label = candidates.map((i) => Number(rows.includes(lexicon.rowOf(i))));
  return sum(label) > 0 ? { ...example, candidates, label: normalised(label) } : example;
}

/** A span with no label says that nothing is known of its word. */
function ruledOut(
  found: readonly Question[],
  { text, spans }: Document,
  { analyser }: Course,
): Question[] {
  const owners: (Span | undefined)[] = Array(text.length);
  for (const span of spans ?? []) owners.fill(span, span.start, span.end);
  const overlapping = ({ start, end }: Span): Span | undefined =>
    owners.slice(start, end).find(Boolean);

  const content = found.filter(
    ({ span }) => !analyser.isFunctionWord(text.slice(span.start, span.end).toLowerCase()),
  );
  const covered = content.filter(({ span }) => overlapping(span)).length;
  const isFull =
    covered >= Math.max(FEWEST_LABELS_OF_A_FULL_TEXT, FULLY_LABELLED_SHARE * content.length);
  return found.filter(({ span }) => {
    const owner = overlapping(span);
    if (!owner) return isFull;
    const labels = labelsOf(owner);
    const isInside = owner.start <= span.start && span.end <= owner.end;
    return isInside ? labels.some(isNoSense) : labels.length > 0;
  });
}

/** The thesaurus's own example sentences, each labelled on the word that it illustrates. */
export async function dictionaryExamples({ lexicon, glossary, watch }: Course): Promise<Example[]> {
  const examples: Example[] = [];
  for (const [row, id] of glossary.synsetIds.entries()) {
    for (const text of (id && glossary.synset(id)?.examples) || []) {
      const questions = [...contextsOf(text, lexicon.segmenter, text.length)].flatMap((context) =>
        questionsIn(text, context, lexicon),
      );
      const labelled = questions.map(({ span, ...occurrence }) => ({
        ...occurrence,
        label: normalised(occurrence.candidates.map((i) => Number(lexicon.rowOf(i) === row))),
      }));
      const example = labelled.find(({ candidates }) =>
        candidates.some((i) => lexicon.rowOf(i) === row),
      );
      if (example) examples.push(example);
    }
    await pace(watch.signal);
  }
  return examples;
}
