// Senses that WordNet 3.0 lacks, from models/supplement.tsv. docs/english.md gives the columns.
import { groupBy, unique } from '../base/collections.js';
import { readText } from '../base/files.js';
import { supplementPath } from '../base/paths.js';
import { badInput } from '../base/validate.js';
import { fold } from '../text/tokens.js';
import type { Inventory, Sense, Synset } from './inventory.js';
import { lemmaOfKey, POS_OF_LETTER, senseNamed } from './sense-ids.js';

/** One line. A synonym is for expanding a search, and only the line's own words are tagged with it. */
export interface NewSynset extends Synset {
  senses: (Sense & { lemma: string })[];
}

const COLUMNS = ['words', 'pos', 'label', 'hypernym', 'synonyms', 'gloss', 'examples'];

/** In the file's order, which is that of the English model's last rows. */
export async function readSupplement(
  wordNet: Inventory,
  path = supplementPath,
): Promise<NewSynset[]> {
  const ids = new Set<string>();
  return (await readText(path)).split(/\r?\n/).flatMap((line, i) => {
    if (/^(?:#|\s*$)/.test(line)) return [];
    const place = `${path}:${i + 1}`;
    const synset = synsetOf(line.split('\t'), wordNet, place);
    for (const { id } of synset.senses) {
      if (ids.has(id)) throw badInput(place, `${id} is there already. Choose another label.`);
      ids.add(id);
    }
    return synset;
  });
}

/** WordNet as the English model knows it. A word's newer senses come last. */
export async function withSupplement(wordNet: Inventory): Promise<Inventory> {
  const synsets = new Map((await readSupplement(wordNet)).map((synset) => [synset.id, synset]));
  const byLemma = groupBy(
    [...synsets.values()].flatMap(({ senses }) => senses),
    ({ lemma }) => lemma,
  );
  const { name, version, language } = wordNet;
  return {
    ...{ name, version, language },
    senses: (lemma) => [...wordNet.senses(lemma), ...(byLemma.get(fold(lemma).trim()) ?? [])],
    synset: (id) => synsets.get(id) ?? wordNet.synset(id),
    lemmas: () => unique([...wordNet.lemmas(), ...byLemma.keys()]),
    synsetIds: () => [...wordNet.synsetIds(), ...synsets.keys()],
  };
}

/** The word of an id such as `new:cloud.n.computing`. None for any other id. */
export function lemmaOfNewId(id: string): string | undefined {
  return /^new:(.+)\.[nvar]\.[^.]+$/.exec(id)?.[1]?.replaceAll('_', ' ');
}

function synsetOf(cells: string[], wordNet: Inventory, place: string): NewSynset {
  if (cells.length !== COLUMNS.length || cells.some((cell) => !cell.trim()))
    throw badInput(place, `expected these, with tabs between them: ${COLUMNS.join(', ')}.`);
  const [words = '', letter = '', label, key = '', synonyms = '', gloss = '', examples = ''] =
    cells.map((cell) => cell.trim());
  const pos = POS_OF_LETTER.get(letter);
  if (!pos) throw badInput(place, `pos is "${letter}". Expected n, v, a or r.`);
  const parents = wordNet.senses(lemmaOfKey(key) ?? '');
  const parent = parents[senseNamed(key, parents)];
  if (!parent) throw badInput(place, `the hypernym "${key}" is not one of WordNet's sense keys.`);

  const lemmas = words.split(/\s*,\s*/);
  const idOf = (lemma: string): string =>
    `new:${fold(lemma).replaceAll(' ', '_')}.${letter}.${label}`;
  const id = idOf(lemmas[0]!);
  return {
    id,
    pos,
    lemmas: [...lemmas, ...synonyms.split(/\s*,\s*/)],
    gloss,
    examples: examples.split(/\s*\|\s*/),
    hypernyms: [parent.synset],
    hyponyms: [],
    related: [],
    supersense: wordNet.synset(parent.synset)!.supersense,
    senses: lemmas.map((lemma) => ({ id: idOf(lemma), synset: id, pos, lemma: fold(lemma) })),
  };
}
