import { getOrCreate, groupBy, unique } from '../../base/collections.js';
import { PolysemeError } from '../../base/errors.js';
import { pace } from '../../base/pacing.js';
import { type Document, NO_SENSE, type Span } from '../../corpus/document.js';
import { type Inventory, lemmasAround, lemmaTest, type Sense } from '../../inventory/inventory.js';
import { checkSenseCount } from '../../inventory/targets-file.js';
import { loadWordNet, WordNet } from '../../inventory/wordnet.js';
import type { Lexicon } from '../../models/lexicon.js';
import type { SenseEntry, WordEntry } from '../../models/manifest.js';
import { SenseTable, senseNamed } from '../../models/sense-table.js';
import { WordNetLexicon } from '../../models/wordnet-lexicon.js';
import { keyOf, type Pos, posSchema } from '../../text/analyser.js';
import { fold } from '../../text/tokens.js';
import { LABELS_EXPECTED } from '../labelled.js';
import type { Setting } from '../options.js';
import type { Glossary } from './course.js';
import type { TrainingRecipe } from './recipe.js';

// Labels on this many of WordNet's words are meant to teach all of them.
const ALL_WORDS_FROM = 300;

/** One labelled use, without its context. */
interface Sighting {
  lemma: string;
  surface: string;
  pos?: Pos;
  labels: string[];
}

/** A span's right senses: its `gold`, or else the `sense` that a model gave it. */
export function labelsOf({ gold, sense }: Span): string[] {
  return gold ?? (typeof sense === 'string' ? [sense] : []);
}

export function isNoSense(label: string): boolean {
  return fold(label) === NO_SENSE;
}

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

  const isWordNet = inventory instanceof WordNet;
  if (choice === 'all' && !isWordNet)
    throw new PolysemeError(
      'INVALID_ARGUMENT',
      'recipe: words: "all" needs English and the bundled WordNet.',
    );
  const known = words.filter((uses) => inventorySensesOf(uses, inventory).length > 0).length;
  if (
    choice === 'all' ||
    (choice === 'auto' && isWordNet && known >= Math.max(ALL_WORDS_FROM, 0.9 * words.length))
  ) {
    const lexicon = await WordNetLexicon.open();
    return {
      lexicon,
      glossary: { synsetIds: lexicon.synsetIds(), synset: (id) => inventory.synset(id) },
    };
  }

  // Labels in any language may be the ids of WordNet's synsets, whose glosses then describe them.
  const wordNet = isWordNet ? inventory : await loadWordNet();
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
    lexicon: new SenseTable(entries, analyser),
    glossary: { synsetIds, synset: thesaurus.synset },
  };
}

async function sightingsIn(
  documents: readonly Document[],
  { analyser, inventory, watch }: Setting,
): Promise<Sighting[]> {
  const isLemma = lemmaTest(inventory);
  const sightings: Sighting[] = [];
  for (const { text, spans } of documents) {
    for (const span of spans ?? []) {
      const labels = labelsOf(span);
      if (labels.length === 0) continue;
      const surface = text.slice(span.start, span.end);
      const lemma =
        span.lemma ||
        /^([^%]+)%\d:/.exec(labels[0]!)?.[1] ||
        analyser.lemma(keyOf(analyser, surface), isLemma);
      const pos = span.pos ? posSchema.safeParse(span.pos).data : undefined;
      sightings.push({ lemma: lemma.replaceAll('_', ' '), surface, pos, labels });
    }
    await pace(watch.signal);
  }
  return sightings;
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
