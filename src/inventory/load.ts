import { readdir, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { onFile, PolysemeError } from '../base/errors.js';
import { extensionOf, readText } from '../base/files.js';
import type { Watch } from '../base/watch.js';
import type { Inventory } from './inventory.js';
import { readLmf, wrongLanguage } from './lmf.js';
import { isOmwTab, readOmwTab } from './omw.js';
import { filesOfPart, readRuWordNet } from './ruwordnet.js';
import { Thesaurus } from './thesaurus.js';
import { isWlsp, readWlsp } from './wlsp.js';
import { loadWordNet } from './wordnet.js';
import { rootOf } from './xml.js';

const WLSP_FILE = /^bunruidb\.txt/i;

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
  const inFolder = isFolder ? await filesIn(path) : [];
  const files = isFolder ? inFolder.filter((file) => extensionOf(file) === 'xml') : [path];
  const roots: (string | undefined)[] = [];
  for (const file of files) roots.push(await rootOf(file, watch));

  const lmfFiles = files.filter((_, i) => roots[i] === 'LexicalResource');
  if (lmfFiles.length > 0) {
    return Thesaurus.build(await readLmf(path, lmfFiles, language, watch), watch);
  }
  const checked = (inventory: Inventory): Inventory => {
    if (language === undefined || language === inventory.language) return inventory;
    throw wrongLanguage(path, language, [inventory.language]);
  };
  if (isFolder && roots.includes('synsets') && filesOfPart('synsets', files).length > 0)
    return checked(await Thesaurus.build(await readRuWordNet(files, watch), watch));

  const table = isFolder ? inFolder.find((file) => WLSP_FILE.test(basename(file))) : path;
  const lines = table && (isFolder || !roots[0]) ? await linesOfTable(table) : [];
  if (isOmwTab(lines)) return checked(await readOmwTab(table!, lines, watch));
  if (isWlsp(lines))
    return checked(await Thesaurus.build(await readWlsp(table!, lines, watch), watch));
  throw new PolysemeError(
    'BAD_INPUT',
    `${path}: not an inventory. Give a WN-LMF file (XML that opens with <LexicalResource>) or a folder of them, an Open Multilingual Wordnet .tab file, WLSP's bunruidb.txt, or the folder that holds RuWordNet's synsets.*.xml.`,
  );
}

async function filesIn(folder: string): Promise<string[]> {
  const names = await onFile(folder, readdir(folder));
  return names
    .filter((name) => !name.startsWith('.'))
    .sort()
    .map((name) => join(folder, name));
}

/** WLSP is published in Shift-JIS, and is often saved again in UTF-8. None if the file is neither. */
async function linesOfTable(path: string): Promise<string[]> {
  for (const encoding of ['utf-8', 'shift_jis']) {
    try {
      return (await readText(path, { encoding })).split(/\r\n?|\n/);
    } catch (error) {
      if ((error as PolysemeError).code !== 'BAD_INPUT') throw error;
    }
  }
  return [];
}
