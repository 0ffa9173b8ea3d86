import { getOrCreate, unique } from '../base/collections.js';
import { PolysemeError } from '../base/errors.js';
import { forEachPaced } from '../base/pacing.js';
import type { Watch } from '../base/watch.js';
import type { Pos } from '../text/analyser.js';
import { type LmfLexicon, type LmfLink, readLexicons } from './lmf-file.js';
import { wrongLanguage } from './refusals.js';
import { isHierarchical, Thesaurus } from './thesaurus.js';

const ONE_FOLDER = 'Put both files in one folder, and give the folder.';

/** Reads the first lexicon of a language, or the first of all, with its extensions. */
export async function readLmf(
  paths: string[],
  watch: Watch,
  language?: string,
): Promise<Thesaurus> {
  const place = paths.join(', ');
  const lexicons: LmfLexicon[] = [];
  for (const path of paths) lexicons.push(...(await readLexicons(path, watch)));

  const chosen = choose(lexicons, language, place);
  const parts = new Set([chosen]);
  for (const { id } of parts) {
    for (const lexicon of lexicons) if (lexicon.base === id) parts.add(lexicon);
  }

  const others = lexicons.filter((lexicon) => !parts.has(lexicon) && !lexicon.base);
  const required = others.filter(({ id }) => chosen.required.includes(id));
  // Version 1.0 cannot name a lender, so a lexicon with no hierarchy takes the first that there is.
  const hasHierarchy = ({ links }: LmfLexicon): boolean => links.some(isHierarchical);
  const lenders =
    required.length > 0 || [...parts].some(hasHierarchy)
      ? required
      : others.filter(hasHierarchy).slice(0, 1);

  const missing = chosen.required.filter((id) => !required.some((lender) => lender.id === id));
  if (missing.length > 0 && lenders.length === 0) {
    watch.onWarning?.(
      `${place}: ${chosen.id} borrows its relations from ${missing.join(', ')}, which is not there. ${ONE_FOLDER}`,
    );
  }
  return merge([...parts], lenders, watch);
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

/** Joins a lexicon and its extensions. What is said of a sense is said of its synset. */
async function merge(parts: LmfLexicon[], lenders: LmfLexicon[], watch: Watch): Promise<Thesaurus> {
  const { label, language, version } = parts[0]!;
  const thesaurus = await Thesaurus.empty(label, language, version);
  const sensesByRank = new Map<number, LmfLexicon['senses']>();
  const synsetOfSense = new Map<string, string>();
  const posOfWords = new Map<string, Pos | undefined>();
  const synsetOf = (id: string): string => synsetOfSense.get(id) ?? id;
  const wordOf = (id: string) => parts.find(({ words }) => words.has(id))?.words.get(id);
  const forEach = async <K extends 'senses' | 'synsets' | 'texts'>(
    list: K,
    visit: (item: LmfLexicon[K][number]) => void,
  ): Promise<void> => {
    for (const part of parts) await forEachPaced(part[list], visit, watch);
  };

  await forEach('senses', (sense) => {
    getOrCreate(sensesByRank, sense.rank, () => []).push(sense);
    synsetOfSense.set(sense.id, sense.synset);
    posOfWords.set(sense.synset, wordOf(sense.word)?.pos);
  });
  await forEach(
    'synsets',
    ({ id, pos = posOfWords.get(id) }) => pos && thesaurus.addSynset(id, pos),
  );
  await forEach('texts', ({ owner, isExample, text }) => {
    const synset = thesaurus.synset(synsetOf(owner));
    if (isExample) synset?.examples.push(text);
    else if (synset) synset.gloss ||= text;
  });
  const linkLists = parts.map(({ links }) => links);
  for (const lender of lenders) linkLists.push(await borrowLinks(thesaurus, parts, lender, watch));
  const addLink = ({ from, relation, to }: LmfLink): void =>
    thesaurus.addLink(synsetOf(from), relation, synsetOf(to));
  for (const links of linkLists) await forEachPaced(links, addLink, watch);
  const ranked = [...sensesByRank].sort(([a], [b]) => a - b).flatMap(([, senses]) => senses);
  await forEachPaced(
    ranked,
    ({ id, word, synset }) => thesaurus.addSense(id, wordOf(word)?.lemma ?? '', synset),
    watch,
  );
  return thesaurus.finish(watch);
}

/**
 * Carries the links between the lender's synsets over to those with the same interlingual index.
 * A concept that the borrower lacks is added without words, so that paths through it are not cut.
 */
async function borrowLinks(
  thesaurus: Thesaurus,
  borrowers: LmfLexicon[],
  lender: LmfLexicon,
  watch: Watch,
): Promise<LmfLink[]> {
  const ownIdOfIli = new Map<string | undefined, string>();
  for (const { synsets } of borrowers) {
    await forEachPaced(synsets, ({ id, ili }) => ili && ownIdOfIli.set(ili, id), watch);
  }
  const translations = new Map<string, string>();
  const translate = ({ id, pos, ili }: LmfLexicon['synsets'][number]): void => {
    const ownId = ownIdOfIli.get(ili);
    translations.set(id, ownId ?? id);
    if (!ownId && pos) thesaurus.addSynset(id, pos);
  };
  const links: LmfLink[] = [];
  const copyLink = (link: LmfLink): void => {
    const from = translations.get(link.from);
    const to = translations.get(link.to);
    if (from && to) links.push({ from, relation: link.relation, to });
  };
  await forEachPaced(lender.synsets, translate, watch);
  await forEachPaced(lender.links, copyLink, watch);
  return links;
}
