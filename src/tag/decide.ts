import { z } from 'zod';
import { argmax, groupBy } from '../base/collections.js';
import { pace, turnIsSpent } from '../base/pacing.js';
import { oneOrMany } from '../base/validate.js';
import type { Span, TaggedSpan } from '../corpus/document.js';
import { discourseWinner, meanProbability, type Vote } from '../ensemble/discourse.js';
import { type Lexicon, NULL_ABOVE } from '../models/lexicon.js';
import { fold } from '../text/tokens.js';
import type { Question } from './questions.js';

export const tagOptions = z.strictObject({
  /** Adds the likeliest senses as `candidates`. */
  top: z.int().min(1).optional(),
  /** Adds the gloss, synonyms, hypernyms and supersense. */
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
  lexicon: Lexicon,
  { areGiven, ...settings }: TagSettings & { areGiven: boolean },
): Promise<TaggedSpan[]> {
  const mayTurnDown = lexicon.proposes && !areGiven;
  const decisions: Decision[] = [];
  let takenUpTo = 0;
  for (let i = 0; i < questions.length; i++) {
    if (i % 64 === 63 && turnIsSpent()) await pace(settings.signal);
    if (mayTurnDown && questions[i]!.span.start < takenUpTo) continue; // it lies in a phrase
    const decision = weigh(questions[i]!, answers[i]!, lexicon, areGiven);
    if (mayTurnDown) {
      if (decision.background > NULL_ABOVE) continue;
      takenUpTo = decision.span.end;
      // A spelling may be a form of several lemmas, of which only some are wanted.
      const { lemma } = lexicon.classes[decision.candidates[decision.choice]!]!;
      if (settings.only && !settings.only.includes(fold(lemma))) continue;
    }
    decisions.push(decision);
  }
  if (settings.discourse) followDiscourse(decisions, lexicon);

  const spans: TaggedSpan[] = [];
  for (const decision of decisions) {
    spans.push(toSpan(decision, lexicon, settings));
    if (spans.length % 64 === 0 && turnIsSpent()) await pace(settings.signal);
  }
  return spans;
}

function weigh(
  { span, occurrence }: Question,
  answer: number[],
  lexicon: Lexicon,
  isGiven: boolean,
): Decision {
  const { candidates } = occurrence;
  const probabilities = answer.slice();
  let [listed, background] = [0, 0];
  for (let i = 0; i < candidates.length; i++) {
    if (lexicon.isListed(candidates[i]!)) {
      listed += answer[i]!;
    } else {
      background += answer[i]!;
      probabilities[i] = 0;
    }
  }
  for (let i = 0; isGiven && i < candidates.length; i++) probabilities[i]! /= listed;
  return {
    span,
    candidates,
    probabilities,
    background: isGiven ? 0 : background,
    choice: argmax(probabilities),
  };
}

function followDiscourse(decisions: readonly Decision[], lexicon: Lexicon): void {
  const listed = decisions.filter(({ background }) => background <= NULL_ABOVE);
  for (const group of groupBy(
    listed,
    ({ candidates, choice }) => lexicon.classes[candidates[choice]!]!.word,
  ).values()) {
    const winner = discourseWinner(group);
    if (winner === undefined) continue;
    const classes = lexicon.classesOf(lexicon.classes[winner]!.word);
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
  lexicon: Lexicon,
  { top, details, minConfidence }: TagSettings,
): TaggedSpan {
  const { id, lemma, pos, synset } = lexicon.classes[candidates[choice]!]!;
  const confidence = probabilities[choice]!;
  const isNull = background > NULL_ABOVE || confidence < minConfidence;
  const tagged = withoutLabel(span) as TaggedSpan;
  tagged.lemma ??= lemma;
  if (isNull) {
    tagged.sense = null;
    if (background > NULL_ABOVE) tagged.confidence = rounded(background);
  } else {
    tagged.pos ??= pos;
    tagged.sense = id;
    if (synset) tagged.synset = synset;
    tagged.confidence = rounded(confidence);
    if (details) Object.assign(tagged, lexicon.details(candidates[choice]!));
  }
  if (top) {
    tagged.candidates = candidates
      .flatMap((senseClass, i) => {
        const sense = lexicon.classes[senseClass]!.id;
        return sense === null ? [] : [{ sense, confidence: rounded(probabilities[i]!) }];
      })
      .sort((a, b) => b.confidence - a.confidence)
      .slice(0, top);
  }
  return tagged;
}

export function unlabelled(span: Span): TaggedSpan {
  return { ...withoutLabel(span), sense: null };
}

/** A copy with nothing left of any earlier tagging. */
function withoutLabel(span: Span): Span {
  if (!('sense' in span)) return { ...span };
  const {
    sense,
    synset,
    confidence,
    candidates,
    gloss,
    synonyms,
    hypernyms,
    supersense,
    ...given
  } = span;
  return given;
}

function rounded(probability: number): number {
  return Math.round(probability * 1e6) / 1e6;
}
