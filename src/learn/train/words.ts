import { getOrCreate, groupBy, unique } from '../../base/collections.js';
import { PolysemeError } from '../../base/errors.js';
import { pace } from '../../base/pacing.js';
import type { Document } from '../../corpus/document.js';
import { type Inventory, lemmasAround, type Sense } from '../../inventory/inventory.js';
import { senseNamed } from '../../inventory/sense-ids.js';
import { checkSenseCount } from '../../inventory/targets-file.js';
import { loadWordNet, WordNet } from '../../inventory/wordnet.js';
import type { Lexicon } from '../../lexicon/lexicon.js';
import { SenseTable } from '../../lexicon/sense-table.js';
import { WordNetLexicon } from '../../lexicon/wordnet-lexicon.js';
import type { SenseEntry, WordEntry } from '../../model/manifest.js';
import type { Pos } from '../../text/analyser.js';
import { fold } from '../../text/tokens.js';
import { LABELS_EXPECTED } from '../labelled.js';
import type { Setting } from '../options.js';
import type { Glossary } from './course.js';
import { isNoSense, type Sighting, sightingsIn } from './labels.js';
import type { TrainingRecipe } from './recipe.js';

// Labels on this many of WordNet's words are meant to teach all of them.
const ALL_WORDS_FROM = 300;

/** The words that a model of these documents will know: those with labels, or all of WordNet's. */
export async function chooseWords(
  documents: readonly Document[],
  choice: TrainingRecipe['words'],
  setting: Setting,
): Promise<{ lexicon: Lexicon; glossary: Glossary }> {
  const { inventory, analyser } = setting;
  const byWord = groupBy(await sightingsIn(documents, setting), ({ lemma }) => fold(lemma));
  const words = [...byWord.values()].filter((uses) =>
    uses.some(({ labels }) => !labels.every(isNoSense)),
  );
  if (words.length === 0) {
    throw new PolysemeError('BAD_INPUT', `data: found no label. ${LABELS_EXPECTED}`);
  }

  if (wantsAllWords(choice, words, inventory)) {
    const lexicon = await WordNetLexicon.open();
    return {
      lexicon,
      glossary: { synsetIds: lexicon.synsetIds(), synset: (id) => inventory.synset(id) },
    };
  }

  // Labels in any language may be the ids of WordNet's synsets, whose glosses then describe them.
  const wordNet = inventory instanceof WordNet ? inventory : await loadWordNet();
  const thesaurus = {
    ...inventory,
    senses: () => [],
    synset: (id: string) => inventory.synset(id) ?? wordNet.synset(id),
  };
  const entries: WordEntry[] = [];
  for (const uses of words) {
    entries.push(entryOf(uses, thesaurus, setting));
    await pace(setting.watch.signal);
  }
  const synsetIds = numberRows(entries);
  return {
    lexicon: await SenseTable.of(entries, analyser),
    glossary: { synsetIds, synset: thesaurus.synset },
  };
}

function wantsAllWords(
  choice: TrainingRecipe['words'],
  words: readonly Sighting[][],
  inventory: Inventory,
): boolean {
  if (!(inventory instanceof WordNet)) {
    if (choice !== 'all') return false;
    const message = 'recipe: words: "all" needs English and the bundled WordNet.';
    throw new PolysemeError('INVALID_ARGUMENT', message);
  }
  if (choice !== 'auto') return choice === 'all';
  const known = words.filter((uses) => inventorySensesOf(uses, inventory).length > 0).length;
  return known >= Math.max(ALL_WORDS_FROM, 0.9 * words.length);
}

/** All the inventory's senses of the word, unless its labels are of the user's own making. */
function inventorySensesOf(uses: readonly Sighting[], inventory: Inventory): Sense[] {
  const senses = inventory.senses(uses[0]!.lemma);
  return uses.some(({ labels }) => labels.some((label) => senseNamed(label, senses) >= 0))
    ? senses
    : [];
}

/** The inventory's senses come in its order, and then any others, the commonest first. */
function entryOf(
  uses: readonly Sighting[],
  thesaurus: Inventory,
  { inventory, analyser }: Setting,
): WordEntry {
  const { lemma } = uses[0]!;
  const describe = (id: string | null, pos: Pos | undefined, synsetId: string): SenseEntry => {
    const synset = thesaurus.synset(synsetId);
    return {
      id,
      pos: pos ?? synset?.pos ?? 'NOUN',
      synset: synset?.id,
      gloss: synset?.gloss ?? '',
      ...lemmasAround(lemma, synset ? [synset] : [], thesaurus),
      supersense: synset?.supersense,
      prior: 1,
      count: 0,
    };
  };
  const listed = inventorySensesOf(uses, inventory).map(({ id, pos, synset }) =>
    describe(id, pos, synset),
  );
  const others: SenseEntry[] = [];
  for (const { labels, pos } of uses) {
    for (const label of labels.filter((other) => !isNoSense(other))) {
      // One label may serve several parts of speech, as a category does.
      const fitting = others.filter((sense) => !pos || sense.pos === pos);
      let sense = listed[senseNamed(label, listed)] ?? fitting[senseNamed(label, fitting)];
      if (!sense) {
        sense = describe(label, pos, label);
        checkSenseCount(lemma, listed.length + others.push(sense), 'data');
      }
      sense.count!++;
    }
  }
  const senses = [...listed, ...others.sort((a, b) => b.count! - a.count!)];

  const forms = unique(senses.map(({ pos }) => pos)).map((pos) => {
    const seen = uses
      .filter((use) => !use.pos || use.pos === pos)
      .map(({ surface }) => fold(surface));
    return [pos, unique([...analyser.forms(lemma, pos).map(({ text }) => text), ...seen])];
  });
  if (uses.some(({ labels }) => labels.some(isNoSense)))
    senses.push(describe(null, senses[0]!.pos, ''));
  return { lemma, caseSensitive: false, forms: Object.fromEntries(forms), senses };
}

/** Senses of one synset share a row, so that a word learns from its synonyms. Returns each row's synset. */
function numberRows(entries: readonly WordEntry[]): (string | undefined)[] {
  const synsetIds: (string | undefined)[] = [];
  const rowOfSynset = new Map<string, number>();
  for (const sense of entries.flatMap(({ senses }) => senses)) {
    const addRow = (): number => synsetIds.push(sense.synset) - 1;
    sense.row = sense.synset ? getOrCreate(rowOfSynset, sense.synset, addRow) : addRow();
  }
  return synsetIds;
}
