import { PolysemeError } from '../base/errors.js';
import type { Watch } from '../base/watch.js';
import type { Inventory } from './inventory.js';
import { lmf } from './lmf.js';
import { omwTab } from './omw.js';
import { ruWordNet } from './ruwordnet.js';
import { type InventoryFormat, openSource, wrongLanguage } from './source.js';
import { NO_INVENTORY } from './targets.js';
import { wlsp } from './wlsp.js';
import { loadWordNet } from './wordnet.js';

const FORMATS: Record<string, InventoryFormat> = {
  'a WN-LMF file (XML that opens with <LexicalResource>) or a folder of them': lmf,
  'an Open Multilingual Wordnet .tab file': omwTab,
  "WLSP's bunruidb.txt": wlsp,
  "the folder that holds RuWordNet's synsets.*.xml": ruWordNet,
};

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
  return { name: NO_INVENTORY, version: '', language, senses: () => [], synset: () => undefined };
}

async function readInventory(
  path: string,
  language: string | undefined,
  watch: Watch,
): Promise<Inventory> {
  const source = await openSource(path, language, watch);
  for (const read of Object.values(FORMATS)) {
    const inventory = await read(source);
    if (!inventory) continue;
    if (language === undefined || language === inventory.language) return inventory;
    throw wrongLanguage(path, language, [inventory.language]);
  }
  const choices = new Intl.ListFormat('en', { type: 'disjunction' }).format(Object.keys(FORMATS));
  throw new PolysemeError('BAD_INPUT', `${path}: not an inventory. Give ${choices}.`);
}
