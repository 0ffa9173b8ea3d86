import { pace } from '../base/pacing.js';
import type { Span } from '../corpus/document.js';
import type { Lexicon } from '../lexicon/lexicon.js';
import type { Occurrence } from '../model/classifier.js';
import { outsideAddresses } from '../text/addresses.js';
import type { Range } from '../text/analyser.js';
import { Context, contextsOf } from '../text/context.js';
import { candidatesOfGiven } from './given-spans.js';

// These two are classes because V8, once it has seen a literal's objects outlive a collection, makes
// all the later ones in its old generation, where they would be a third of tagging's garbage.

/** A word that a model can tag: `span` is its place in the document, and the rest in its context. */
export class Question implements Occurrence {
  readonly text: string;
  readonly start: number;
  readonly end: number;

  constructor(
    readonly span: Span,
    readonly candidates: readonly number[],
    context: Context,
    /** Of a given span: the candidates that its lemma and part of speech allow. */
    readonly allowed?: readonly number[],
  ) {
    ({ text: this.text, start: this.start, end: this.end } = context.usageOf(span));
  }
}

/** The same question with none of the supplement's senses, unless that leaves it no sense at all. */
export function inWordNetAlone(question: Question, lexicon: Lexicon): Question[] {
  const isOld = (senseClass: number): boolean => !lexicon.isInSupplement(senseClass);
  if (question.candidates.every(isOld)) return [question];
  const [candidates, allowed] = [
    question.candidates.filter(isOld),
    question.allowed?.filter(isOld),
  ];
  return (allowed ?? candidates).some((i) => lexicon.isListed(i))
    ? [{ ...question, candidates, allowed }]
    : [];
}

/** A span that the lexicon found. Any other is the caller's. */
export class FoundSpan implements Span {
  [field: string]: unknown;

  constructor(
    readonly start: number,
    readonly end: number,
    readonly parts?: Range[],
  ) {}
}

/** How a model sees a text: the words that it knows, and how much it reads around them. */
export interface Scope {
  lexicon: Lexicon;
  /** Neighbouring sentences are read together while they fit in this; 0 reads each alone. */
  contextChars: number;
}

// A section ends with the context that reaches either. It may hold no question.
const SECTION_QUESTIONS = 256;
const SECTION_CHARS = 8000;

/** Appends every use of the lexicon's words in one context, in order. */
export function questionsIn(
  text: string,
  context: Context,
  lexicon: Lexicon,
  questions: Question[] = [],
): Question[] {
  for (const sentence of context.sentences) {
    const found = lexicon.find(text, lexicon.segmenter.tokens(text, sentence));
    for (const { start, end, candidates, parts } of outsideAddresses(found, text, sentence))
      questions.push(new Question(new FoundSpan(start, end, parts), candidates, context));
  }
  return questions;
}

/** Every use of the lexicon's words, in order and in sections. */
export function* foundIn(text: string, { lexicon, contextChars }: Scope): Generator<Question[]> {
  let [section, start]: [Question[], number] = [[], 0];
  for (const context of contextsOf(text, lexicon.segmenter, contextChars)) {
    questionsIn(text, context, lexicon, section);
    if (section.length < SECTION_QUESTIONS && context.end - start < SECTION_CHARS) continue;
    yield section;
    [section, start] = [[], context.end];
  }
  if (section.length > 0) yield section;
}

/** Those of the given spans whose word the lexicon knows, in the order of the text and in sections. */
export function* recognisedIn(
  text: string,
  spans: readonly Span[],
  { lexicon, contextChars }: Scope,
): Generator<Question[]> {
  const contexts = contextsOf(text, lexicon.segmenter, contextChars);
  let context: Context = contexts.next().value ?? new Context(text, [{ start: 0, end: 0 }]);
  let next: Context | undefined = contexts.next().value;
  let [section, start, looked]: [Question[], number, number] = [[], 0, 0];
  for (const span of spans.toSorted((a, b) => a.start - b.start)) {
    while (next && context.end <= span.start) {
      [context, next] = [next, contexts.next().value];
      if (looked < SECTION_QUESTIONS && context.start - start < SECTION_CHARS) continue;
      yield section;
      [section, start, looked] = [[], context.start, 0];
    }
    const given = candidatesOfGiven(span, text, lexicon);
    if (given) section.push(new Question(span, given.candidates, context, given.allowed));
    // One sentence may be given any number of spans.
    if (++looked % (4 * SECTION_QUESTIONS) === 0) yield section.splice(0);
  }
  if (section.length > 0) yield section;
}

export async function allOf(
  sections: Iterable<Question[]>,
  signal?: AbortSignal,
): Promise<Question[]> {
  const questions: Question[] = [];
  for (const section of sections) {
    for (const question of section) questions.push(question);
    await pace(signal);
  }
  return questions;
}
