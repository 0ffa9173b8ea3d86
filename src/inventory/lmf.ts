import { getOrCreate, unique } from '../base/collections.js';
import { PolysemeError } from '../base/errors.js';
import { forEachPaced } from '../base/pacing.js';
import type { Watch } from '../base/watch.js';
import type { Pos } from '../text/analyser.js';
import { type LmfLexicon, readLexicons } from './lmf-file.js';
import { wrongLanguage } from './refusals.js';
import { type Concept, type Contents, type Entry, isHierarchical, Thesaurus } from './thesaurus.js';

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
  const contents = await merge([...parts], watch);

  const others = lexicons.filter((lexicon) => !parts.has(lexicon) && !lexicon.base);
  const required = others.filter(({ id }) => chosen.required.includes(id));
  // Version 1.0 cannot name a lender, so a lexicon with no hierarchy takes the first that there is.
  const hasHierarchy = ({ links }: Pick<LmfLexicon, 'links'>): boolean =>
    links.some(isHierarchical);
  const lenders =
    required.length > 0 || hasHierarchy(contents)
      ? required
      : others.filter(hasHierarchy).slice(0, 1);
  for (const lender of lenders) await borrowLinks(contents, [...parts], lender, watch);

  const missing = chosen.required.filter((id) => !required.some((lender) => lender.id === id));
  if (missing.length > 0 && lenders.length === 0) {
    watch.onWarning?.(
      `${place}: ${chosen.id} borrows its relations from ${missing.join(', ')}, which is not there. ${ONE_FOLDER}`,
    );
  }
  return Thesaurus.build(contents, watch);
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
async function merge(parts: LmfLexicon[], watch: Watch): Promise<Contents> {
  const entriesByRank = new Map<number, Entry[]>();
  const synsetOfSense = new Map<string, string>();
  const posOfWords = new Map<string, Pos | undefined>();
  const concepts = new Map<string, Concept>();
  const links: Contents['links'] = [];
  const synsetOf = (id: string): string => synsetOfSense.get(id) ?? id;

  const addSense = ({ id, word, synset, rank }: LmfLexicon['senses'][number]): void => {
    const { lemma = '', pos } = parts.find(({ words }) => words.has(word))?.words.get(word) ?? {};
    getOrCreate(entriesByRank, rank, () => []).push({ id, lemma, synset });
    synsetOfSense.set(id, synset);
    posOfWords.set(synset, pos);
  };
  const addSynset = ({ id, pos = posOfWords.get(id) }: LmfLexicon['synsets'][number]): void => {
    if (pos) concepts.set(id, { id, pos, gloss: '', examples: [] });
  };
  const addText = ({ owner, isExample, text }: LmfLexicon['texts'][number]): void => {
    const concept = concepts.get(synsetOf(owner));
    if (isExample) concept?.examples.push(text);
    else if (concept) concept.gloss ||= text;
  };
  const addLink = ({ from, relation, to }: LmfLexicon['links'][number]): void => {
    links.push({ from: synsetOf(from), relation, to: synsetOf(to) });
  };
  for (const { senses } of parts) await forEachPaced(senses, addSense, watch);
  for (const { synsets } of parts) await forEachPaced(synsets, addSynset, watch);
  for (const { texts } of parts) await forEachPaced(texts, addText, watch);
  for (const part of parts) await forEachPaced(part.links, addLink, watch);

  const { label: name, version, language } = parts[0]!;
  const entries = [...entriesByRank].sort(([a], [b]) => a - b).flatMap(([, ranked]) => ranked);
  return { name, version, language, concepts: [...concepts.values()], entries, links };
}

/**
 * Copies the links between the lender's synsets to those with the same interlingual index. A
 * concept that the borrower lacks is added without words, so that paths through it are not cut.
 */
async function borrowLinks(
  { concepts, links }: Contents,
  borrowers: LmfLexicon[],
  lender: LmfLexicon,
  watch: Watch,
): Promise<void> {
  const ownIdOfIli = new Map<string | undefined, string>();
  for (const { synsets } of borrowers) {
    await forEachPaced(synsets, ({ id, ili }) => ili && ownIdOfIli.set(ili, id), watch);
  }
  const translations = new Map<string, string>();
  const translate = ({ id, pos, ili }: LmfLexicon['synsets'][number]): void => {
    const ownId = ownIdOfIli.get(ili);
    translations.set(id, ownId ?? id);
    if (!ownId && pos) concepts.push({ id, pos, gloss: '', examples: [] });
  };
  const copyLink = (link: LmfLexicon['links'][number]): void => {
    const from = translations.get(link.from);
    const to = translations.get(link.to);
    if (from && to) links.push({ from, relation: link.relation, to });
  };
  await forEachPaced(lender.synsets, translate, watch);
  await forEachPaced(lender.links, copyLink, watch);
}
