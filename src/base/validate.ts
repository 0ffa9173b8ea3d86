import { z } from 'zod';
import { type ErrorCode, messageOf, PolysemeError } from './errors.js';

/** Checks a value against a schema. The error names `place`, the field and the fault. */
export function validate<S extends z.ZodType>(
  schema: S,
  value: unknown,
  place: string,
  code: ErrorCode = 'INVALID_ARGUMENT',
): z.output<S> {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const { path, message } = result.error.issues[0]!;
  const field = path.length > 0 ? `${z.core.toDotPath(path)}: ` : '';
  throw new PolysemeError(code, `${place}: ${field}${message}`);
}

export function parseJson(text: string, place: string, code: ErrorCode): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    const reason = messageOf(cause).replace(/\s+/g, ' ');
    throw new PolysemeError(code, `${place}: not valid JSON (${reason}).`, { cause });
  }
}

/** One value or several, always given back as a list. */
export function oneOrMany<S extends z.ZodType>(
  item: S,
): z.ZodType<z.output<S>[], z.input<S> | z.input<S>[]> {
  const list = z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(item));
  return list as z.ZodType<z.output<S>[], z.input<S> | z.input<S>[]>;
}
