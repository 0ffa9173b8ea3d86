import { type ErrorCode, messageOf, PolysemeError } from './errors.js';
import { z } from './zod.js';

export const MAX_NESTING = 64;
// JSON.parse takes about a hundred bytes for each level that is open.
const HARMLESS_JSON_CHARS = 2 ** 20;
// A list of a million bad items would otherwise make a million issues.
const FIRST_ISSUE_ONLY: z.core.ParseContextInternal<z.core.$ZodIssue> = {
  abortEarly: true,
  async: false, // zod sets it on a copy, which V8 makes slowly if the key is new
};

/** Checks a value against a schema. The error names `place`, the field and the fault. */
export function validate<S extends z.ZodType>(
  schema: S,
  value: unknown,
  place: string,
  code: ErrorCode = 'INVALID_ARGUMENT',
): z.output<S> {
  const result = schema.safeParse(value, FIRST_ISSUE_ONLY);
  if (result.success) return result.data;
  const { path, message } = result.error.issues[0]!;
  const field = path.length > 0 ? `${z.core.toDotPath(path)}: ` : '';
  throw new PolysemeError(code, `${place}: ${field}${message}`);
}

export function parseJson(text: string, place: string, code: ErrorCode): unknown {
  // A list of documents is one level deeper than they are.
  if (text.length > HARMLESS_JSON_CHARS && opensDeeperThan(text, MAX_NESTING + 1))
    throw nestsTooDeep(place);
  try {
    return JSON.parse(text);
  } catch (cause) {
    const reason = messageOf(cause).replace(/\s+/g, ' ');
    throw new PolysemeError(code, `${place}: not valid JSON (${reason}).`, { cause });
  }
}

export function badInput(place: string, message: string, cause?: unknown): PolysemeError {
  return new PolysemeError('BAD_INPUT', `${place}: ${message}`, cause ? { cause } : undefined);
}

export function nestsTooDeep(place: string): PolysemeError {
  return new PolysemeError('TOO_LARGE', `${place}: fields nest more than ${MAX_NESTING} deep.`);
}

function opensDeeperThan(json: string, limit: number): boolean {
  let depth = 0;
  let isInString = false;
  for (let i = 0; i < json.length && depth <= limit; i++) {
    const char = json[i];
    if (char === '"') isInString = !isInString;
    else if (isInString) i += char === '\\' ? 1 : 0;
    else if (char === '[' || char === '{') depth++;
    else if (char === ']' || char === '}') depth--;
  }
  return depth > limit;
}

/** One value or several, always given back as a list. */
export function oneOrMany<S extends z.ZodType>(
  item: S,
): z.ZodType<z.output<S>[], z.input<S> | z.input<S>[]> {
  const list = z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(item));
  return list as z.ZodType<z.output<S>[], z.input<S> | z.input<S>[]>;
}

/** Parses JSON, and checks it against a schema. */
export function validateJson<S extends z.ZodType>(
  schema: S,
  text: string,
  place: string,
  code: ErrorCode,
): z.output<S> {
  return validate(schema, parseJson(text, place, code), place, code);
}
