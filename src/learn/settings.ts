import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { z } from 'zod';
import { readText } from '../base/files.js';
import { validate, validateJson } from '../base/validate.js';

/** Settings that a later step checks. */
export const anySettings = z.record(z.string(), z.unknown());

/** Checks some settings, or those of a JSON file. */
export async function readSettings<S extends z.ZodType>(
  schema: S,
  choice: string | object,
): Promise<z.output<S>> {
  if (typeof choice !== 'string') return validate(schema, choice, 'recipe');
  return validateJson(schema, await readText(choice), choice, 'BAD_INPUT');
}

/** Models get passed around, so the folders on the maker's machine are cut to their last part. */
export function shareable(settings: object): Record<string, unknown> {
  const shorten = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(shorten);
    return typeof value === 'string' && existsSync(value) ? basename(resolve(value)) : value;
  };
  return JSON.parse(
    JSON.stringify(settings, (key, value) =>
      /(?:encoder|vectors|teachers)$/i.test(key) ? shorten(value) : value,
    ),
  );
}
