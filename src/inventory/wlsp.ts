// The Word List by Semantic Principles (分類語彙表), as NINJAL publishes it in bunruidb.txt.
import { parse } from 'csv-parse/sync';
import { getOrCreate } from '../base/collections.js';
import { PolysemeError } from '../base/errors.js';
import { readText } from '../base/files.js';
import { forEachPaced } from '../base/pacing.js';
import type { Watch } from '../base/watch.js';
import type { Analyser, Pos } from '../text/analyser.js';
import { loadLanguage } from '../text/languages.js';
import { Thesaurus } from './thesaurus.js';

export const WLSP_RECORD = /^(?:[^,\r\n]*,){7}"?[1-4]\.\d+"?,/m;
const COLUMNS = 15;
const CATEGORY = /^[1-4]\.\d{4}$/;
const DIVIDER = '＊';
// Its variants follow it, each in a record of its own.
const BUNDLE = 'B';
const WORDS_IN_GLOSS = 5;

/** A run of near synonyms within a category. */
interface Paragraph {
  category: string;
  section: string;
  name: string;
  words: string[];
}

/**
 * A sense is a category (1.5110), as in BCCWJ-WLSP's labels. Its synset is the word's paragraph
 * (1.5110-01), whose hypernyms are the category and then the section (1.51).
 */
export async function readWlsp([path]: string[], watch: Watch): Promise<Thesaurus> {
  const analyser = await (await loadLanguage('ja')).loadAnalyser();
  const thesaurus = await Thesaurus.empty('WLSP', 'ja');
  const addParent = (child: string, id: string, gloss: string): void => {
    if (!thesaurus.synset(id)) thesaurus.addSynset(id, posOf(id), gloss);
    thesaurus.addLink(child, 'hypernym', id);
  };

  const addParagraph = ([id, { category, section, name, words }]: [string, Paragraph]): void => {
    const pos = posOf(id) === 'ADJ' && areAdverbs(words, analyser) ? 'ADV' : posOf(id);
    thesaurus.addSynset(id, pos, `${name}（${words.slice(0, WORDS_IN_GLOSS).join('、')}）`);
    for (const lemma of words) thesaurus.addSense(category, lemma, id);
    addParent(id, category, name);
    addParent(category, category.slice(0, 4), section);
  };
  await forEachPaced(await paragraphsIn(path!, watch), addParagraph, watch);
  return thesaurus.finish(watch);
}

async function paragraphsIn(path: string, watch: Watch): Promise<Map<string, Paragraph>> {
  // It is published in Shift-JIS, and is often saved again in UTF-8.
  const text = await readText(path).catch(() => readText(path, { encoding: 'shift_jis' }));
  const paragraphs = new Map<string, Paragraph>();
  const listed = new Set<string>();
  const addRecord = ([index, line]: [number, string]): void => {
    const isHeader = index === 0 && !/^"?\d/.test(line);
    if (isHeader || !/[^\s,]/.test(line)) return;
    const cells = cellsOf(line);
    const [, , kind, , , section = '', name = '', category = '', paragraph = '', , , , word] =
      cells;
    if (cells.length !== COLUMNS || !CATEGORY.test(category) || !word) {
      throw new PolysemeError(
        'BAD_INPUT',
        `${path}:${index + 1}: expected ${COLUMNS} cells, with a category such as 1.5110 in the 8th and a word in the 13th. Give bunruidb.txt as it was published.`,
      );
    }
    // A word that a category lists twice has one sense there.
    if (kind === BUNDLE || word === DIVIDER || listed.has(category + word)) return;
    listed.add(category + word);
    const create = (): Paragraph => ({ category, section, name, words: [] });
    getOrCreate(paragraphs, `${category}-${paragraph.padStart(2, '0')}`, create).words.push(word);
  };
  await forEachPaced(text.split(/\r\n?|\n/).entries(), addRecord, watch);
  return paragraphs;
}

/** None if a quote is left open. Setting up the parser is slow, and few lines need it. */
function cellsOf(line: string): string[] {
  if (!line.includes('"')) return line.split(',');
  return parse(line, { relaxQuotes: true, skipRecordsWithError: true })[0] ?? [];
}

/** The classes are 1 体 (nouns), 2 用 (verbs), 3 相 (modifiers) and 4 他 (the rest). */
function posOf(id: string): Pos {
  return (['NOUN', 'VERB', 'ADJ', 'ADV'] as const)[Number(id[0]) - 1]!;
}

function areAdverbs(words: readonly string[], analyser: Analyser): boolean {
  const tags = words.flatMap((word) => analyser.partsOfSpeech!(word));
  return tags.filter((tag) => tag === 'ADV').length > tags.filter((tag) => tag === 'ADJ').length;
}
