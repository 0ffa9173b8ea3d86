import { pace, turnIsSpent } from '../base/pacing.js';
import type { Span } from '../corpus/document.js';
import type { Occurrence } from '../models/classifier.js';
import type { Lexicon } from '../models/lexicon.js';
import { outsideAddresses } from '../text/addresses.js';
import { Context, contextsOf } from '../text/context.js';

/** A span that a model can label. */
export interface Question {
  span: Span;
  occurrence: Occurrence;
}

/** How a model sees a text: the words that it knows, and how much it reads around them. */
export interface Viewpoint {
  lexicon: Lexicon;
  /** Neighbouring sentences are read together while they fit in this; 0 reads each alone. */
  contextChars: number;
}

/** Every use of the lexicon's words in one context, in order. */
export function questionsIn(text: string, context: Context, lexicon: Lexicon): Question[] {
  const questions: Question[] = [];
  for (const sentence of context.sentences) {
    const found = lexicon.found(text, lexicon.segmenter.tokens(text, sentence));
    for (const { start, end, candidates } of outsideAddresses(found, text, sentence))
      questions.push(questionOn({ start, end }, candidates, context));
  }
  return questions;
}

export async function findQuestions(
  text: string,
  { lexicon, contextChars }: Viewpoint,
  signal?: AbortSignal,
): Promise<Question[]> {
  const questions: Question[] = [];
  for (const context of contextsOf(text, lexicon.segmenter, contextChars)) {
    for (const question of questionsIn(text, context, lexicon)) questions.push(question);
    if (turnIsSpent()) await pace(signal);
  }
  return questions;
}

/** Those of the given spans whose word the lexicon knows, in the order of the text. */
export async function recogniseSpans(
  text: string,
  spans: readonly Span[],
  { lexicon, contextChars }: Viewpoint,
  signal?: AbortSignal,
): Promise<Question[]> {
  const questions: Question[] = [];
  const contexts = contextsOf(text, lexicon.segmenter, contextChars);
  let context: Context = contexts.next().value ?? new Context(text, [{ start: 0, end: 0 }]);
  let next: Context | undefined = contexts.next().value;
  for (const span of spans.toSorted((a, b) => a.start - b.start)) {
    while (next && context.end <= span.start) [context, next] = [next, contexts.next().value];
    const candidates = lexicon.candidatesOfSpan(
      text.slice(span.start, span.end),
      span.lemma,
      span.pos,
    );
    if (candidates.length > 0) questions.push(questionOn(span, candidates, context));
    if (turnIsSpent()) await pace(signal);
  }
  return questions;
}

function questionOn(span: Span, candidates: readonly number[], context: Context): Question {
  const { text, start, end } = context.usageOf(span);
  return { span, occurrence: { text, start, end, candidates } };
}
