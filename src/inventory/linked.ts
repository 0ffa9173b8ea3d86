import { forEachPaced } from '../base/pacing.js';
import type { Watch } from '../base/watch.js';
import type { Inventory, Synset } from './inventory.js';
import type { Thesaurus } from './thesaurus.js';
import { loadWordNet } from './wordnet.js';

/**
 * Lends WordNet's gloss and links to the linked synsets that have none. A concept that the
 * thesaurus lacks is there without words, so that paths through it are not cut.
 */
export async function withWordNet(thesaurus: Thesaurus, watch: Watch): Promise<Inventory> {
  let isLinked = false;
  const ownIds = new Map<string, string>();
  const index = ({ id, wordnetId }: Synset): void => {
    isLinked ||= wordnetId !== undefined;
    if (wordnetId && wordnetId !== id && !ownIds.has(wordnetId)) ownIds.set(wordnetId, id);
  };
  await forEachPaced(thesaurus.allSynsets(), index, watch);
  if (!isLinked) return thesaurus;

  const wordnet = await loadWordNet();
  const ownId = (id: string): string => ownIds.get(id) ?? id;
  const completed = (own: Synset, english: Synset): Synset => {
    const hasHierarchy = own.hypernyms.length + own.hyponyms.length > 0;
    return {
      ...own,
      gloss: own.gloss || english.gloss,
      hypernyms: hasHierarchy ? own.hypernyms : english.hypernyms.map(ownId),
      hyponyms: hasHierarchy ? own.hyponyms : english.hyponyms.map(ownId),
      related: hasHierarchy || own.related.length > 0 ? own.related : english.related.map(ownId),
      supersense: english.supersense,
    };
  };
  return {
    name: thesaurus.name,
    version: thesaurus.version,
    language: thesaurus.language,
    senses: (lemma) => thesaurus.senses(lemma),
    lemmas: () => thesaurus.lemmas(),
    synsetIds: () => thesaurus.synsetIds(),
    formsOf: (lemma) => thesaurus.formsOf(lemma),
    synset(id) {
      const named = thesaurus.synset(id);
      if (named && !named.wordnetId) return named;
      const english = wordnet.synset(named?.wordnetId ?? id);
      if (!english) return undefined;
      const own = named ?? thesaurus.synset(ownId(english.id));
      const wordless = { lemmas: [], examples: [], hypernyms: [], hyponyms: [], related: [] };
      return completed(own ?? { ...english, ...wordless }, english);
    },
  };
}
