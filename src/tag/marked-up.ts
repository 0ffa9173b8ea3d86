// Models read a text's prose, and their spans get the offsets of the text as given.
import { forEachPaced } from '../base/pacing.js';
import { type Document, partsSchema, type Span, type TaggedSpan } from '../corpus/document.js';
import { hasMarkup, inProse, inSource, type Prose, plainProse } from '../text/markup/prose.js';

const PROSE = Symbol('prose');

/**
 * A document whose markup is not to be looked for again. A part of a text cannot tell its own, as
 * it may begin within a table, and what was escaped in a text looks like markup in its prose.
 */
export function withProse<D extends Document>(
  document: D,
  prose: Prose = plainProse(document.text),
): D {
  return { ...document, [PROSE]: prose };
}

export function knownProse(input: string | Document): Prose | undefined {
  return (input as { [PROSE]?: Prose })[PROSE];
}

/** Moves the spans that were found in the prose. */
export async function moveToSource(
  spans: TaggedSpan[],
  prose: Prose,
  signal?: AbortSignal,
): Promise<TaggedSpan[]> {
  const move = (span: TaggedSpan): void => {
    Object.assign(span, inSource(prose, span));
    if (span.parts) span.parts = span.parts.map((part) => inSource(prose, part));
  };
  if (hasMarkup(prose)) await forEachPaced(spans, move, { signal });
  return spans;
}

/** A span that lies in markup is read with the text as it stands, and any other with the prose. */
export async function answerInProse(
  text: string,
  spans: readonly Span[],
  prose: Prose,
  tag: (text: string, spans: readonly Span[]) => Promise<TaggedSpan[]>,
  signal?: AbortSignal,
): Promise<TaggedSpan[]> {
  if (!hasMarkup(prose)) return tag(text, spans);
  const moved = new Map<Span, Span>();
  const move = (span: Span): void => {
    const range = inProse(prose, span);
    if (!range) return;
    const parts = span.parts ? partsSchema.safeParse(span.parts).data : undefined;
    const partsInProse = parts?.map((part) => inProse(prose, part) ?? range);
    moved.set(span, { ...span, ...range, ...(parts && { parts: partsInProse }) });
  };
  await forEachPaced(spans, move, { signal });
  const hidden = spans.filter((span) => !moved.has(span));
  const ofProse = (
    await tag(
      prose.text,
      spans.flatMap((span) => moved.get(span) ?? []),
    )
  ).values();
  const ofMarkup = (hidden.length > 0 ? await tag(text, hidden) : []).values();
  return spans.map((span) => {
    const answer = (moved.has(span) ? ofProse : ofMarkup).next().value!;
    const { start, end, parts } = span;
    return Object.assign(answer, { start, end }, answer.parts && { parts });
  });
}
