import type { Random } from '../../base/random.js';
import type { Range, Usage } from '../../text/analyser.js';
import { Context, grouped } from '../../text/context.js';
import type { Example } from '../example.js';
import type { SupervisedRun } from './supervised-run.js';

/** A word of a document, with what it should teach. */
export interface PseudoLabelled extends Omit<Example, keyof Usage> {
  span: Range;
}

const LOWER_CASE_SHARE = 0.05;
const QUERY_SHARE = 0.2;
const LONGEST_QUERY_WORDS = 5;

/**
 * The words of a teacher's context, in the contexts that the student reads. To `vary` them is to
 * show it what people really send as well: lone sentences, text in lower case, and queries of a few
 * words. The label stays that of the whole context, so the student learns how little a query tells.
 */
export function viewsOf(
  text: string,
  { sentences }: Context,
  words: readonly PseudoLabelled[],
  { contextChars, recipe }: SupervisedRun,
  random: Random,
): Example[] {
  const { vary } = recipe.selfLearning;
  const examples: Example[] = [];
  const show = (context: Context, lowerCaseShare: number): void => {
    const isLowered = vary && random.next() < lowerCaseShare;
    let original = '';
    let shown = '';
    for (const { span, ...taught } of words) {
      if (span.start < context.start || span.end > context.end) continue;
      const usage = context.usageOf(span);
      if (usage.text !== original) {
        original = usage.text;
        shown = isLowered
          ? original.replace(/[A-Z]+/g, (capitals) => capitals.toLowerCase())
          : original;
      }
      examples.push({ text: shown, start: usage.start, end: usage.end, ...taught });
    }
  };

  const chars = vary && random.next() < 0.5 ? 0 : contextChars;
  for (const group of grouped(sentences, chars)) show(new Context(text, group), LOWER_CASE_SHARE);
  for (const sentence of vary ? sentences : []) {
    if (random.next() >= QUERY_SHARE) continue;
    const inside = words.filter(
      ({ span }) => span.start >= sentence.start && span.end <= sentence.end,
    );
    const first = random.below(inside.length);
    const query = inside.slice(first, first + 2 + random.below(LONGEST_QUERY_WORDS - 2));
    if (query.length === 0) continue;
    const end = Math.max(...query.map(({ span }) => span.end));
    show(new Context(text, [{ start: query[0]!.span.start, end }]), 0.5);
  }
  return examples;
}
