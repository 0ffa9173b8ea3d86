import { z } from 'zod';
import { argmax, groupBy } from '../base/collections.js';
import { pace, turnIsSpent } from '../base/pacing.js';
import { oneOrMany } from '../base/validate.js';
import type { Span, TaggedSpan } from '../corpus/document.js';
import { discourseWinner, meanProbability, type Vote } from '../ensemble/discourse.js';
import { NULL_ABOVE, type SenseTable } from '../models/sense-table.js';
import type { Question } from './tagger.js';

export const tagOptions = z.strictObject({
  /** Adds the likeliest senses as `candidates`. */
  top: z.int().min(1).optional(),
  /** Adds the gloss, synonyms and hypernyms. */
  details: z.boolean().default(false),
  /** Tags these lemmas and no others. */
  only: oneOrMany(z.string()).optional(),
  /** Under this confidence the sense is null. */
  minConfidence: z.number().min(0).max(1).default(0),
  /** Where a word occurs three times or more in a document, all its uses get the winning sense. */
  discourse: z.boolean().default(false),
  signal: z.instanceof(AbortSignal).optional(),
});
export type TagOptions = z.input<typeof tagOptions>;
export type TagSettings = z.output<typeof tagOptions>;

interface Decision extends Vote {
  span: Span;
  /** The chosen candidate's place. */
  choice: number;
  background: number;
}

/** Turns probabilities into labels. A span that was given, not found, always gets a listed sense. */
export async function decide(
  questions: readonly Question[],
  answers: readonly number[][],
  table: SenseTable,
  { areGiven, ...settings }: TagSettings & { areGiven: boolean },
): Promise<TaggedSpan[]> {
  const decisions: Decision[] = [];
  for (const [i, { span, occurrence }] of questions.entries()) {
    const { candidates } = occurrence;
    const background = areGiven ? 0 : table.backgroundShare(candidates, answers[i]!);
    const probabilities = table
      .amongListed(candidates, answers[i]!)
      .map((probability) => probability * Math.max(1e-12, 1 - background));
    decisions.push({ span, candidates, probabilities, background, choice: argmax(probabilities) });
    if (turnIsSpent()) await pace(settings.signal);
  }
  if (settings.discourse) followDiscourse(decisions, table);

  const spans: TaggedSpan[] = [];
  for (const decision of decisions) {
    spans.push(toSpan(decision, table, settings));
    if (turnIsSpent()) await pace(settings.signal);
  }
  return spans;
}

function followDiscourse(decisions: readonly Decision[], table: SenseTable): void {
  const listed = decisions.filter(({ background }) => background <= NULL_ABOVE);
  for (const group of groupBy(
    listed,
    ({ candidates, choice }) => table.classes[candidates[choice]!]!.word,
  ).values()) {
    const winner = discourseWinner(group);
    if (winner === undefined) continue;
    const classes = table.classesOf(table.classes[winner]!.word);
    const means = new Map(
      classes.map((senseClass) => [senseClass, meanProbability(group, senseClass)]),
    );
    for (const decision of group) {
      const choice = decision.candidates.indexOf(winner);
      if (choice < 0 || choice === decision.choice) continue;
      // An overruled use rests on the document's evidence, so it takes the document's probabilities.
      decision.probabilities = decision.candidates.map((senseClass) => means.get(senseClass) ?? 0);
      decision.choice = choice;
    }
  }
}

function toSpan(
  { span, candidates, probabilities, choice, background }: Decision,
  table: SenseTable,
  { top, details, minConfidence }: TagSettings,
): TaggedSpan {
  const { id, lemma, pos, synset, gloss, synonyms, hypernyms } =
    table.classes[candidates[choice]!]!;
  const confidence = probabilities[choice]!;
  const isNull = background > NULL_ABOVE || confidence < minConfidence;
  const tagged = unlabelled({
    ...span,
    lemma: span.lemma ?? lemma,
    ...(!isNull && { pos: span.pos ?? pos }),
  });
  if (background > NULL_ABOVE) tagged.confidence = rounded(background);
  if (!isNull) {
    Object.assign(tagged, { sense: id }, synset && { synset }, { confidence: rounded(confidence) });
    if (details)
      Object.assign(tagged, { gloss, synonyms: [...synonyms], hypernyms: [...hypernyms] });
  }
  if (top) {
    tagged.candidates = candidates
      .flatMap((senseClass, i) => {
        const sense = table.classes[senseClass]!.id;
        return sense === null ? [] : [{ sense, confidence: rounded(probabilities[i]!) }];
      })
      .sort((a, b) => b.confidence - a.confidence)
      .slice(0, top);
  }
  return tagged;
}

/** A copy with a null sense, and nothing left of any earlier tagging. */
export function unlabelled(span: Span): TaggedSpan {
  if (!('sense' in span)) return { ...span, sense: null };
  const { sense, synset, confidence, candidates, gloss, synonyms, hypernyms, ...given } = span;
  return { ...given, sense: null };
}

function rounded(probability: number): number {
  return Math.round(probability * 1e6) / 1e6;
}
