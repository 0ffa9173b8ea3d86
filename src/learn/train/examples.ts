import { sum } from '../../base/collections.js';
import { pace } from '../../base/pacing.js';
import { normalised } from '../../base/probabilities.js';
import type { Lexicon } from '../../lexicon/lexicon.js';
import { allOf, foundIn, type Question, questionsIn } from '../../tag/questions.js';
import type { Range } from '../../text/analyser.js';
import { contextsOf } from '../../text/context.js';
import type { Example } from '../example.js';
import {
  isNoSense,
  type LabelledDocument,
  type LabelledExample,
  type LabelledSpan,
} from '../labels.js';
import type { SenseRun } from '../run.js';
import type { SupervisedRun } from './supervised-run.js';

// A text in which this share of the content words has labels is taken to have them all.
const FULLY_LABELLED_SHARE = 0.6;
const FEWEST_LABELS_OF_A_FULL_TEXT = 20;

/**
 * What a document teaches about raw text, in order. A labelled word is asked about as it would be
 * found, with every part of speech among its candidates, and the words and phrases that its labels
 * rule out are examples of no sense.
 */
export async function trainingExamples(
  document: LabelledDocument,
  given: readonly LabelledExample[],
  run: SenseRun,
): Promise<Example[]> {
  const { lexicon, watch } = run;
  const found = await allOf(foundIn(document.text, run), watch.signal);
  const placeOf = ({ start, end }: Range): string => `${start} ${end}`;
  const foundAt = new Map(found.map(({ span, candidates }) => [placeOf(span), candidates]));
  const examples = given.map((example) =>
    widened(example, foundAt.get(placeOf(example.span)), lexicon),
  );
  const doubted = found.filter(({ candidates }) => lexicon.mayBeNoWord(candidates));
  for (const { text, start, end, span, candidates } of ruledOut(doubted, document, run)) {
    const label = candidates.map((i) => Number(!lexicon.isListed(i)));
    examples.push({ text, start, end, span, candidates, label, source: 'labelled' });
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
  { text, spans }: LabelledDocument,
  { analyser }: SenseRun,
): Question[] {
  if (found.length === 0) return [];
  const owners: (LabelledSpan | undefined)[] = Array(text.length);
  for (const span of spans) owners.fill(span, span.start, span.end);
  const overlapping = ({ start, end }: Range): LabelledSpan | undefined =>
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
    const isInside = owner.start <= span.start && span.end <= owner.end;
    return isInside ? owner.gold.some(isNoSense) : owner.gold.length > 0;
  });
}

/** The thesaurus's own example sentences, each labelled on the word that it illustrates. */
export async function thesaurusExamples({
  lexicon,
  rows,
  synset,
  watch,
}: SupervisedRun): Promise<Example[]> {
  const examples: Example[] = [];
  for (const { row, synset: id } of rows) {
    for (const text of (id && synset(id)?.examples) || []) {
      const questions = [...contextsOf(text, lexicon.segmenter, text.length)].flatMap((context) =>
        questionsIn(text, context, lexicon),
      );
      const isRight = (senseClass: number): boolean => lexicon.rowOf(senseClass) === row;
      const use = questions.find(({ candidates }) => candidates.some(isRight));
      if (!use) continue;
      const label = normalised(use.candidates.map((i) => Number(isRight(i))));
      examples.push({ ...use, label, source: 'example' });
    }
    await pace(watch.signal);
  }
  return examples;
}
