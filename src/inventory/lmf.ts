import { getOrCreate, unique } from '../base/collections.js';
import { PolysemeError } from '../base/errors.js';
import { forEachPaced } from '../base/pacing.js';
import type { Watch } from '../base/watch.js';
import type { Pos } from '../text/analyser.js';
import type { Inventory } from './inventory.js';
import { withWordNet } from './linked.js';
import { type LmfLexicon, readLexicons } from './lmf-file.js';
import { wrongLanguage } from './refusals.js';
import { isHierarchical, Thesaurus } from './thesaurus.js';
import { loadWordNet, posOf, type WordNet } from './wordnet.js';

type LmfSense = LmfLexicon['senses'][number];
type LmfSynset = LmfLexicon['synsets'][number];

const ONE_FOLDER = 'Put both files in one folder, and give the folder.';

/** Reads the first lexicon of a language, or the first of all, with its extensions. */
export async function readLmf(
  paths: string[],
  watch: Watch,
  language?: string,
): Promise<Inventory> {
  const place = paths.join(', ');
  const lexicons: LmfLexicon[] = [];
  for (const path of paths) lexicons.push(...(await readLexicons(path, watch)));

  const chosen = choose(lexicons, language, place);
  const parts = new Set([chosen]);
  for (const { id } of parts) {
    for (const lexicon of lexicons) if (lexicon.base === id) parts.add(lexicon);
  }

  const whole = [...parts].reduce(extended);
  const others = lexicons.filter((lexicon) => !parts.has(lexicon) && !lexicon.base);
  const required = others.filter(({ id }) => chosen.required.includes(id));
  // Version 1.0 cannot name a lender, so a lexicon with no hierarchy takes the first that there is.
  const hasHierarchy = ({ links }: LmfLexicon): boolean => links.some(isHierarchical);
  const lenders =
    required.length > 0 || hasHierarchy(whole) ? required : others.filter(hasHierarchy).slice(0, 1);

  const thesaurus = await thesaurusOf(whole, lenders, watch);
  const inventory = await withWordNet(thesaurus, watch);
  const isLinked = inventory !== thesaurus;
  const missing = chosen.required.filter((id) => !required.some((lender) => lender.id === id));
  if (missing.length > 0 && lenders.length === 0 && !isLinked) {
    watch.onWarning?.(
      `${place}: ${chosen.id} borrows its relations from ${missing.join(', ')}, which is not there. ${ONE_FOLDER}`,
    );
  }
  return inventory;
}

function choose(lexicons: LmfLexicon[], language: string | undefined, place: string): LmfLexicon {
  const fitting = lexicons.filter((lexicon) => lexicon.language === (language ?? lexicon.language));
  const chosen = fitting.find((lexicon) => !lexicon.base);
  if (chosen) return chosen;
  if (fitting[0]) {
    const { id, base } = fitting[0];
    throw new PolysemeError('BAD_INPUT', `${place}: ${id} only extends ${base}. ${ONE_FOLDER}`);
  }
  if (lexicons.length === 0) {
    throw new PolysemeError(
      'BAD_INPUT',
      `${place}: holds no <Lexicon>. Give a wordnet's own file.`,
    );
  }
  throw wrongLanguage(place, language!, unique(lexicons.map((lexicon) => lexicon.language)));
}

function extended(base: LmfLexicon, extension: LmfLexicon): LmfLexicon {
  for (const [id, word] of extension.words) if (!base.words.has(id)) base.words.set(id, word);
  return {
    ...base,
    forms: base.forms.concat(extension.forms),
    counts: base.counts.concat(extension.counts),
    senses: base.senses.concat(extension.senses),
    synsets: base.synsets.concat(extension.synsets),
    texts: base.texts.concat(extension.texts),
    links: base.links.concat(extension.links),
  };
}

/** What is said of a sense is said of its synset. */
async function thesaurusOf(
  lexicon: LmfLexicon,
  lenders: LmfLexicon[],
  watch: Watch,
): Promise<Thesaurus> {
  const { label, language, version, words } = lexicon;
  const thesaurus = await Thesaurus.empty(label, language, version);
  const wordnet = await loadWordNet();
  const counts = new Map<string, number>();
  const sensesByRank = new Map<number, LmfSense[]>();
  const synsetOfSense = new Map<string, string>();
  const posOfWords = new Map<string, Pos | undefined>();
  const synsetOf = (id: string): string => synsetOfSense.get(id) ?? id;

  const indexSense = (sense: LmfSense): void => {
    getOrCreate(sensesByRank, sense.rank, () => []).push(sense);
    synsetOfSense.set(sense.id, sense.synset);
    posOfWords.set(sense.synset, words.get(sense.word)?.pos);
  };
  const addSynset = ({ id, ili, pos = posOfWords.get(id) }: LmfSynset): void =>
    addLinkedSynset(thesaurus, { id, ili, pos }, wordnet);
  const addCount = ({ sense, count }: LmfLexicon['counts'][number]): void =>
    void counts.set(sense, (counts.get(sense) ?? 0) + count);
  const addForm = ({ word, form }: LmfLexicon['forms'][number]): void =>
    thesaurus.addForms(words.get(word)?.lemma ?? '', [form]);
  const addText = ({ owner, isExample, text }: LmfLexicon['texts'][number]): void => {
    const synset = thesaurus.synset(synsetOf(owner));
    if (isExample) synset?.examples.push(text);
    else if (synset) synset.gloss ||= text;
  };
  const addLink = ({ from, relation, to }: LmfLexicon['links'][number]): void =>
    thesaurus.addLink(synsetOf(from), relation, synsetOf(to));
  const addSense = ({ id, word, synset }: LmfSense): void =>
    void thesaurus.addSense(id, words.get(word)?.lemma ?? '', synset, counts.get(id));

  await forEachPaced(lexicon.senses, indexSense, watch);
  await forEachPaced(lexicon.synsets, addSynset, watch);
  await forEachPaced(lexicon.counts, addCount, watch);
  await forEachPaced(lexicon.texts, addText, watch);
  for (const lender of lenders) await borrowLinks(thesaurus, lexicon, lender, watch);
  await forEachPaced(lexicon.links, addLink, watch);
  for (const [, senses] of [...sensesByRank].sort(([a], [b]) => a - b))
    await forEachPaced(senses, addSense, watch);
  await forEachPaced(lexicon.forms, addForm, watch);
  return thesaurus.finish(watch);
}

/** An index that WordNet has under another part of speech is taken for a slip. */
function addLinkedSynset(
  thesaurus: Thesaurus,
  { id, pos, ili }: LmfSynset,
  wordnet: WordNet,
): void {
  if (!pos) return;
  const synset = thesaurus.addSynset(id, pos);
  const wordnetId = ili && wordnet.idOfIli(ili);
  if (wordnetId && posOf(wordnetId) === pos) synset.wordnetId = wordnetId;
}

/**
 * Copies the links between the lender's synsets to those with the same interlingual index.
 * A concept that the borrower lacks is added without words, so that paths through it are not cut.
 */
async function borrowLinks(
  thesaurus: Thesaurus,
  { synsets, links }: LmfLexicon,
  lender: LmfLexicon,
  watch: Watch,
): Promise<void> {
  const wordnet = await loadWordNet();
  const ownIdOfIli = new Map<string | undefined, string>();
  await forEachPaced(synsets, ({ id, ili }) => ili && ownIdOfIli.set(ili, id), watch);
  const translations = new Map<string, string>();
  const translate = ({ id, pos, ili }: LmfSynset): void => {
    const ownId = ownIdOfIli.get(ili);
    translations.set(id, ownId ?? id);
    if (!ownId) addLinkedSynset(thesaurus, { id, pos, ili }, wordnet);
  };
  const copyLink = (link: LmfLexicon['links'][number]): void => {
    const from = translations.get(link.from);
    const to = translations.get(link.to);
    if (from && to) links.push({ from, relation: link.relation, to });
  };
  await forEachPaced(lender.synsets, translate, watch);
  await forEachPaced(lender.links, copyLink, watch);
}
