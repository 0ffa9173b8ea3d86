import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { onFile, PolysemeError } from '../base/errors.js';
import { extensionOf } from '../base/files.js';
import type { Watch } from '../base/watch.js';
import type { Inventory } from './inventory.js';
import { readLmf, wrongLanguage } from './lmf.js';
import { filesOfPart, readRuWordNet } from './ruwordnet.js';
import { Thesaurus } from './thesaurus.js';
import { loadWordNet } from './wordnet.js';
import { rootOf } from './xml.js';

/**
 * The thesaurus at `path`. With no path: WordNet for English, and an empty inventory for any other
 * language, whose senses then come from a targets file alone.
 */
export async function loadInventory(
  path: string | undefined,
  language: string | undefined,
  watch: Watch = {},
): Promise<Inventory> {
  if (path !== undefined) return readInventory(path, language, watch);
  if (language === undefined || language === 'en') return loadWordNet();
  return { name: 'no inventory', version: '', language, senses: () => [], synset: () => undefined };
}

async function readInventory(
  path: string,
  language: string | undefined,
  watch: Watch,
): Promise<Inventory> {
  const isFolder = (await onFile(path, stat(path))).isDirectory();
  const files = isFolder ? await xmlFilesIn(path) : [path];
  const roots: (string | undefined)[] = [];
  for (const file of files) roots.push(await rootOf(file, watch));

  const lmfFiles = files.filter((_, i) => roots[i] === 'LexicalResource');
  if (lmfFiles.length > 0) {
    return Thesaurus.build(await readLmf(path, lmfFiles, language, watch), watch);
  }
  if (isFolder && roots.includes('synsets') && filesOfPart('synsets', files).length > 0) {
    if (language !== undefined && language !== 'ru') throw wrongLanguage(path, language, ['ru']);
    return Thesaurus.build(await readRuWordNet(files, watch), watch);
  }
  throw new PolysemeError(
    'BAD_INPUT',
    `${path}: not an inventory. Give a WN-LMF file (XML that opens with <LexicalResource>), a folder of them, or the folder that holds RuWordNet's synsets.*.xml.`,
  );
}

async function xmlFilesIn(folder: string): Promise<string[]> {
  const names = await onFile(folder, readdir(folder));
  return names
    .filter((name) => extensionOf(name) === 'xml' && !name.startsWith('.'))
    .sort()
    .map((name) => join(folder, name));
}
