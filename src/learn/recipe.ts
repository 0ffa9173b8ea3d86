// A recipe holds a method's fine settings. It is a preset's name, a JSON file, or an object.

import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { PolysemeError } from '../base/errors.js';
import { readText } from '../base/files.js';
import { validate, validateJson } from '../base/validate.js';
import { z } from '../base/zod.js';

/** Settings that a later step checks. */
export const anySettings = z.record(z.string(), z.unknown());
export const recipeChoice = z.union([z.string().min(1), anySettings]).default('default');

type Settings = Record<string, unknown>;
/** By name: what a preset makes of some changes. */
type Presets = Record<string, (changes: Settings) => Settings>;
const ONLY_DEFAULT: Presets = { default: (changes) => changes };

/** A file or an object changes the preset that its `extends` names, or else the default one. */
export async function loadRecipe<S extends z.ZodType>(
  schema: S,
  choice: z.output<typeof recipeChoice>,
  presets: Presets = ONLY_DEFAULT,
): Promise<z.output<S>> {
  const file = recipeFile(choice, presets);
  const given = file ? validateJson(anySettings, await readText(file), file, 'BAD_INPUT') : choice;
  const { extends: name = 'default', ...changes } =
    typeof given === 'string' ? { extends: given } : given;
  const place = file ?? 'recipe';
  if (typeof name !== 'string' || !Object.hasOwn(presets, name)) {
    const message = `${place}: "${name}" is not one of ${Object.keys(presets).join(', ')}, nor a .json file.`;
    throw new PolysemeError('INVALID_ARGUMENT', message);
  }
  return validate(schema, presets[name]!(changes), place);
}

/** A preset's name outranks a file of that name. */
export function recipeFile(
  choice: string | Settings,
  presets: object = ONLY_DEFAULT,
): string | undefined {
  if (typeof choice !== 'string' || Object.hasOwn(presets, choice)) return undefined;
  return /[./\\]/.test(choice) || existsSync(choice) ? choice : undefined;
}

/** Models get passed around, so the folders on the maker's machine are cut to their last part. */
export function shareable(settings: object): Settings {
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
