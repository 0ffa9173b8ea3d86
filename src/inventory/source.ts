import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { onFile, PolysemeError } from '../base/errors.js';
import { extensionOf, readText } from '../base/files.js';
import type { Watch } from '../base/watch.js';
import type { Inventory } from './inventory.js';
import { rootOf } from './xml.js';

/** The file or folder that a user names as an inventory. */
export interface Source {
  path: string;
  isFolder: boolean;
  /** The file itself, or those in the folder. */
  files: string[];
  /** The outermost element of each of them that is XML. */
  roots: Map<string, string>;
  language: string | undefined;
  watch: Watch;
}

/** Reads a source if it is in this format, and else gives undefined. */
export type InventoryFormat = (source: Source) => Promise<Inventory | undefined>;

export async function openSource(
  path: string,
  language: string | undefined,
  watch: Watch,
): Promise<Source> {
  const isFolder = (await onFile(path, stat(path))).isDirectory();
  const names = isFolder ? await onFile(path, readdir(path)) : [];
  const files = isFolder
    ? names
        .filter((name) => !name.startsWith('.'))
        .sort()
        .map((name) => join(path, name))
    : [path];
  const roots = new Map<string, string>();
  for (const file of files) {
    const root = !isFolder || extensionOf(file) === 'xml' ? await rootOf(file, watch) : undefined;
    if (root) roots.set(file, root);
  }
  return { path, isFolder, files, roots, language, watch };
}

/** None if the file is not text in this encoding. */
export async function linesIn(path: string, encoding: string): Promise<string[] | undefined> {
  try {
    return (await readText(path, { encoding })).split(/\r\n?|\n/);
  } catch (error) {
    if ((error as PolysemeError).code === 'BAD_INPUT') return undefined;
    throw error;
  }
}

export function wrongLanguage(place: string, wanted: string, found: string[]): PolysemeError {
  return new PolysemeError(
    'INVALID_ARGUMENT',
    `${place}: expected an inventory for the language ${wanted}, but found ${found.join(', ')}. Change the language or the inventory.`,
  );
}
