import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { onFile, PolysemeError } from '../base/errors.js';
import { extensionOf, streamMarkedText } from '../base/files.js';
import type { Watch } from '../base/watch.js';
import { DICTIONARY_HEADER, readDictionaryTable } from './dictionary-table.js';
import type { Inventory } from './inventory.js';
import { readLmf } from './lmf.js';
import { OMW_HEADER, readOmwTab } from './omw.js';
import { NO_INVENTORY, wrongLanguage } from './refusals.js';
import { readRuWordNet } from './ruwordnet.js';
import { Thesaurus } from './thesaurus.js';
import { readWiktionary, WIKTEXTRACT_LINE } from './wiktionary.js';
import { readWlsp, WLSP_RECORD } from './wlsp.js';
import { loadWordNet } from './wordnet.js';

interface InventoryFormat {
  description: string;
  /** What its files have near their start. */
  opening: RegExp;
  /** The names to look for in a folder. Without it, the file itself must be given. */
  fileName?: RegExp;
  read(paths: string[], watch: Watch, language?: string): Promise<Inventory>;
}

const FORMATS: InventoryFormat[] = [
  {
    description: "Wiktionary as wiktextract's JSONL",
    opening: WIKTEXTRACT_LINE,
    read: readWiktionary,
  },
  {
    description: 'a WN-LMF file (XML that opens with <LexicalResource>) or a folder of them',
    opening: /<LexicalResource\b/,
    fileName: /^[^.].*\.xml(?:\.gz|\.zst)?$/i,
    read: readLmf,
  },
  { description: 'an Open Multilingual Wordnet .tab file', opening: OMW_HEADER, read: readOmwTab },
  {
    description: "the folder that holds RuWordNet's synsets.*.xml",
    opening: /<synsets\b/,
    fileName: /^synsets\.(?:.*\.)?xml(?:\.gz|\.zst)?$/i,
    read: readRuWordNet,
  },
  {
    description: 'a table with the columns word, sense and gloss',
    opening: DICTIONARY_HEADER,
    read: readDictionaryTable,
  },
  {
    description: "WLSP's bunruidb.txt",
    opening: WLSP_RECORD,
    fileName: /^bunruidb\.txt/i,
    read: readWlsp,
  },
];
const OPENING_CHARS = 2 ** 16;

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
  return Thesaurus.empty(NO_INVENTORY, language);
}

async function readInventory(
  path: string,
  language: string | undefined,
  watch: Watch,
): Promise<Inventory> {
  const isFolder = (await onFile(path, stat(path))).isDirectory();
  const names = isFolder ? (await onFile(path, readdir(path))).sort() : undefined;
  for (const { opening, fileName, read } of FORMATS) {
    const paths: string[] = [];
    const named = names?.filter((name) => fileName?.test(name)).map((name) => join(path, name));
    for (const file of named ?? [path]) if (opening.test(await openingOf(file))) paths.push(file);
    if (paths.length === 0) continue;
    const inventory = await read(paths, watch, language);
    if (language === undefined || language === inventory.language) return inventory;
    throw wrongLanguage(path, language, [inventory.language]);
  }
  // A table's own reader can say what its header lacks.
  if (!isFolder && /^[ct]sv$/.test(extensionOf(path)) && /\S/.test(await openingOf(path)))
    return readDictionaryTable([path], watch, language);
  const choices = new Intl.ListFormat('en', { type: 'disjunction' }).format(
    FORMATS.map(({ description }) => description),
  );
  throw new PolysemeError('BAD_INPUT', `${path}: not an inventory. Give ${choices}.`);
}

/** Formats are told by ASCII alone, so any encoding that takes every byte will do. */
async function openingOf(path: string): Promise<string> {
  let opening = '';
  for await (const text of streamMarkedText(path, { encoding: 'latin1' })) {
    opening += text;
    if (opening.length >= OPENING_CHARS) break;
  }
  return opening;
}
