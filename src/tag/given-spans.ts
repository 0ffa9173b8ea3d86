// A span that the caller gives gets its best listed sense. There are two exceptions. A proper noun may
// get none. And a span that has been tagged before is weighed as it was then, so that its answer stays.

import { argmax } from '../base/collections.js';
import { normalised } from '../base/probabilities.js';
import { partsSchema, type Span } from '../corpus/document.js';
import type { Vote } from '../ensemble/discourse.js';
import { isProperNoun, type Lexicon } from '../lexicon/lexicon.js';
import { NULL_ABOVE } from '../lexicon/senses.js';
import type { Range } from '../text/analyser.js';

const SAME_CONFIDENCE = 1e-5;

export interface GivenCandidates {
  /** What the network is asked about. */
  candidates: readonly number[];
  /** Those that fit the span's lemma and part of speech. */
  allowed: readonly number[];
}

/** Undefined if the lexicon has nothing to say of the span. */
export function candidatesOfGiven(
  span: Span,
  text: string,
  lexicon: Lexicon,
): GivenCandidates | undefined {
  const surface = text.slice(span.start, span.end);
  const allowed = lexicon.candidatesOfSpan(surface, span.lemma, span.pos);
  if (allowed.length === 0) return undefined;
  if (!wasTagged(span)) return { candidates: allowed, allowed };
  const found = candidatesAsFound(span, text, lexicon);
  const earlier = earlierSense(span, allowed, lexicon);
  // This model would have passed the form over, so the earlier answer is none of its making.
  const isNamed = earlier !== undefined || (span.sense === null && span.lemma);
  if (!isNamed && found.length === 0) return undefined;
  return { candidates: found.includes(earlier ?? allowed[0]!) ? found : allowed, allowed };
}

function candidatesAsFound(span: Span, text: string, lexicon: Lexicon): readonly number[] {
  const written = ({ start, end }: Range): string => text.slice(start, end);
  const parts = partsSchema.safeParse(span.parts).data;
  if (parts) return lexicon.candidatesOfParts(parts.map(written));
  return lexicon.wouldFind(written(span)) ? lexicon.candidatesOfForm(written(span)) : [];
}

/** `asFound` has the listed senses' probabilities, which with `background` sum to 1. */
export function weighGiven(
  span: Span,
  allowed: readonly number[],
  asFound: Weighing,
  lexicon: Lexicon,
): Weighing {
  const { candidates, choice, background } = asFound;
  const isNull = background > NULL_ABOVE;
  const mayBeNull = wasTagged(span) || isProperNoun(span.pos);
  if (isNull && mayBeNull && earlierSense(span, allowed, lexicon) === undefined) return asFound;
  const amongAllowed = { ...restricted(asFound, allowed), isForced: isNull };
  if (!wasTagged(span) || !allowed.includes(candidates[choice]!)) return amongAllowed;

  // Its confidence tells whether it was given with a part of speech, given without, or found.
  const fits = ({ probabilities, choice }: Weighing): boolean =>
    Math.abs(probabilities[choice]! - Number(span.confidence)) < SAME_CONFIDENCE;
  const readings = [asFound, amongAllowed, restricted(asFound, candidates)];
  return readings.find(fits) ?? (isNull ? amongAllowed : asFound);
}

export interface Weighing extends Vote {
  /** The chosen candidate's place. */
  choice: number;
  /** The probability that no listed sense fits. */
  background: number;
  /** No listed sense fits, but it was given the best of them. */
  isForced?: boolean;
}

/** Given that the sense is one of these. */
function restricted({ candidates, probabilities }: Weighing, senses: readonly number[]): Weighing {
  const isKept = (_: number, i: number): boolean =>
    senses === candidates || senses.includes(candidates[i]!);
  const among = normalised(probabilities.filter(isKept));
  return {
    candidates: candidates.filter(isKept),
    probabilities: among,
    choice: argmax(among),
    background: 0,
  };
}

function wasTagged(span: Span): boolean {
  return 'sense' in span;
}

function earlierSense(
  { sense }: Span,
  allowed: readonly number[],
  lexicon: Lexicon,
): number | undefined {
  return allowed.find((i) => lexicon.isListed(i) && lexicon.classAt(i).id === sense);
}
