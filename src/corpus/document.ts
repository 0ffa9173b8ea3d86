import { PolysemeError } from '../base/errors.js';
import { MAX_NESTING, nestsTooDeep, oneOrMany, validate } from '../base/validate.js';
import { z } from '../base/zod.js';

export const MAX_DOCUMENT_CHARS = 16 * 2 ** 20;

/** As a label: the use fits none of the listed senses. */
export const NO_SENSE = 'none';

const spanSchema = z.looseObject({
  start: z.int().nonnegative(),
  end: z.int(),
  lemma: z.string().nullish(),
  pos: z.string().nullish(),
  /** The right senses. */
  gold: oneOrMany(z.string()).nullish(),
});

export const partsSchema = z.array(z.object({ start: z.int(), end: z.int() }));

export const taggedSpanSchema = spanSchema.extend({
  /** Where each word of a split phrase stands. The span itself is the first. */
  parts: partsSchema.optional(),
  /** Null for a word that the model does not know, or a use that fits none of its senses. */
  sense: z.string().nullable(),
  synset: z.string().optional(),
  confidence: z.number().optional(),
  candidates: z.array(z.object({ sense: z.string(), confidence: z.number() })).optional(),
  gloss: z.string().optional(),
  synonyms: z.array(z.string()).optional(),
  hypernyms: z.array(z.string()).optional(),
  supersense: z.string().optional(),
});

export const documentSchema = z
  .looseObject({
    id: z.unknown().optional(),
    text: z.string(),
    spans: z.array(spanSchema).nullish(),
  })
  .check(({ value: { text, spans }, issues }) => {
    for (const [index, { start, end }] of (spans ?? []).entries()) {
      if (start < end && end <= text.length) continue;
      const fault =
        start >= end ? 'is empty' : `lies outside its text of ${text.length} characters`;
      issues.push({
        code: 'custom',
        input: spans,
        path: ['spans', index],
        message: `${start}..${end} ${fault}`,
      });
      return;
    }
  });

/** Offsets are UTF-16 units: `text.slice(start, end)` is the word. */
export type Span = z.output<typeof spanSchema>;
/** Input, training data and gold standard alike. Other fields pass through. */
export type Document = z.output<typeof documentSchema>;

export type TaggedSpan = z.output<typeof taggedSpanSchema>;

export interface TaggedDocument extends Document {
  spans: TaggedSpan[];
}

export function checkDocument(value: unknown, place: string): Document {
  const document = withProtoField(validate(documentSchema, value, place, 'BAD_INPUT'), value);
  for (const [i, span] of document.spans?.entries() ?? [])
    withProtoField(span, (value as Document).spans![i]);
  if (document.text.length > MAX_DOCUMENT_CHARS) throw documentTooLarge(place);
  if (nestsDeeperThan(document, MAX_NESTING)) throw nestsTooDeep(place);
  return document;
}

/** zod leaves a field named `__proto__` out of its copy. Assigning it would set the prototype. */
function withProtoField<T>(copy: T, original: unknown): T {
  const field = Object.getOwnPropertyDescriptor(original, '__proto__');
  return field ? Object.defineProperty(copy, '__proto__', field) : copy;
}

export function documentTooLarge(place: string): PolysemeError {
  return new PolysemeError('TOO_LARGE', `${place}: a document may hold 16 MiB of text. Split it.`);
}

export function nestsDeeperThan(value: unknown, depth: number): boolean {
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return false;
  return depth === 0 || Object.values(value).some((inner) => nestsDeeperThan(inner, depth - 1));
}
