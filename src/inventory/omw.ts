// The Open Multilingual Wordnet's tab format: another language's words for WordNet 3.0's synsets.

import { PolysemeError } from '../base/errors.js';
import { readText } from '../base/files.js';
import { forEachPaced } from '../base/pacing.js';
import type { Watch } from '../base/watch.js';
import { languageSchema } from '../text/languages.js';
import type { Inventory, Synset } from './inventory.js';
import { withWordNet } from './linked.js';
import { Thesaurus } from './thesaurus.js';
import { loadWordNet, posOf } from './wordnet.js';

export const OMW_HEADER = /^#[ \t]*([^\t\r\n]*)\t([a-z]{2,3})\b/;
const ROW = /^(\d{8}-[nvasr])\t(?:([\w-]+):)?(lemma|def|exe)(:\w+)?\t(?:\d+\t)?\s*(.*\S)/;

/** What some wordnets write around a word, and no text does. */
const EDITORIAL_MARKS = [
  /^[!?]+/, // Hebrew and Slovene: unchecked
  /\+(?:[的地]|\p{sc=Hiragana}+)$/u, // Chinese and Japanese: what a stem takes, as in 呼吸+する
  /^[[|][-\p{L}]+[\]|] /u, // Romanian: a pronoun, as in [se] lăuda
  / \(\p{L}\p{Ll}[^()]*\)$/u, // a note, as in bruisen (het)
];

/** None where the file only records that the language lacks a word. */
function lemmaIn(cell: string): string | undefined {
  const lemma = EDITORIAL_MARKS.reduce((text, mark) => text.replace(mark, ''), cell);
  return /^(?:PSEUDO)?GAP!$/.test(lemma) ? undefined : lemma;
}

/** A sense's id is its synset's. Links are WordNet's, and so is a gloss that the file lacks. */
export async function readOmwTab([path]: string[], watch: Watch): Promise<Inventory> {
  const lines = (await readText(path!)).split(/\r\n?|\n/);
  const [, name = '', code = ''] = OMW_HEADER.exec(lines[0]!)!;
  const language = languageSchema.parse(code);
  const wordnet = await loadWordNet();
  const words = await Thesaurus.empty(name.trim(), language);
  const unknown: string[] = [];

  const addSynset = (offset: string): Synset | undefined => {
    const id = wordnet.knownId(offset);
    if (!id) return undefined;
    const synset = words.synset(id) ?? words.addSynset(id, posOf(id));
    synset.wordnetId = id;
    return synset;
  };
  const addRow = ([index, line]: [number, string]): void => {
    if (/^(?:#|\s*$)/.test(line)) return;
    const [, offset = '', rowCode, kind, formKind, value = ''] = ROW.exec(line) ?? [];
    if (!kind) {
      const message = `${path}:${index + 1}: expected a synset, "lemma", "def" or "exe", and a text, with tabs between them.`;
      throw new PolysemeError('BAD_INPUT', message);
    }
    // An Arabic root or plural is no lemma, and the Japanese file repeats the English glosses.
    if (formKind || (rowCode === 'eng' && language !== 'en')) return;
    const own = words.synset(offset) ?? addSynset(offset);
    if (!own) return void unknown.push(offset);
    if (kind === 'lemma') {
      const lemma = lemmaIn(value.split('\t')[0]!);
      if (lemma) words.addSense(own.id, lemma, own.id);
    } else if (kind === 'exe') own.examples.push(value);
    else own.gloss += own.gloss ? `; ${value}` : value;
  };
  await forEachPaced(lines.entries(), addRow, watch);
  if (unknown.length > 0) {
    watch.onWarning?.(
      `${path}: skipped ${unknown.length} line(s) whose synset is not in WordNet 3.0, such as ${unknown[0]}.`,
    );
  }

  return withWordNet(await words.finish(watch), watch);
}
