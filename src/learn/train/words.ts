import { getOrCreate, groupBy, range, unique } from '../../base/collections.js';
import { PolysemeError } from '../../base/errors.js';
import { forEachPaced, pace } from '../../base/pacing.js';
import { NO_SENSE } from '../../corpus/document.js';
import { type Inventory, lemmaTest, type Sense, type Synset } from '../../inventory/inventory.js';
import { lemmaOfKey, senseNamed, standardId } from '../../inventory/sense-ids.js';
import { checkSenseCount } from '../../inventory/targets-file.js';
import { loadWordNet, WordNet } from '../../inventory/wordnet.js';
import { describeSense, type SenseEntry, type WordEntry } from '../../lexicon/entries.js';
import type { Lexicon } from '../../lexicon/lexicon.js';
import type { SenseClass } from '../../lexicon/senses.js';
import { openLexicon } from '../../model/folder.js';
import type { Manifest } from '../../model/manifest.js';
import { keyOf, type Pos, posSchema } from '../../text/analyser.js';
import { fold } from '../../text/tokens.js';
import { isNoSense, type LabelledDocument } from '../labels.js';
import type { Resources } from '../options.js';
import type { TrainingRecipe } from './recipe.js';

// Labels on this many of WordNet's words are meant to teach all of them.
const ALL_WORDS_FROM = 300;

export interface ChosenWords {
  words: Manifest['words'];
  lexicon: Lexicon;
  /** For each row of the head, one of the senses that share it. */
  rows: SenseClass[];
  /** What a thesaurus says of a sense's synset. */
  synset(id: string): Synset | undefined;
}

type Described = SenseEntry & { pos: Pos };

/** One labelled use, without its context. */
interface LabelledUse {
  lemma: string;
  surface: string;
  pos?: Pos;
  labels: string[];
}

/** The words that a model of these documents will know: those with labels, or all of WordNet's. */
export async function chooseWords(
  documents: readonly LabelledDocument[],
  choice: TrainingRecipe['words'],
  resources: Resources,
): Promise<ChosenWords> {
  const { language, inventory, watch } = resources;
  const byWord = groupBy(await usesIn(documents, resources), ({ lemma }) => fold(lemma));
  const seen = [...byWord.values()].filter((uses) =>
    uses.some(({ labels }) => !labels.every(isNoSense)),
  );
  if (seen.length === 0)
    throw new PolysemeError('BAD_INPUT', `data: every label is "${NO_SENSE}".`);

  // Labels in any language may be the ids of WordNet's synsets, whose glosses then describe them.
  const wordNet = inventory instanceof WordNet ? inventory : await loadWordNet();
  const synset = (id: string): Synset | undefined => inventory.synset(id) ?? wordNet.synset(id);
  const entries: WordEntry[] = [];
  const isAll = wantsAllWords(choice, seen, inventory);
  for (const uses of isAll ? [] : seen) {
    entries.push(entryOf(uses, { synset }, resources));
    await pace(watch.signal);
  }
  const words = isAll ? 'wordnet' : withSharedRows(entries);
  const lexicon = await openLexicon({ words, language });
  const rows = new Array<SenseClass>(lexicon.rowCount);
  await forEachPaced(
    range(lexicon.classCount),
    (i) => {
      rows[lexicon.rowOf(i)] = lexicon.classAt(i);
    },
    watch,
  );
  return { words, lexicon, rows, synset };
}

/** Whether most senses have a gloss. */
export function isDescribed({ rows }: ChosenWords): boolean {
  return 2 * rows.filter(({ synset }) => synset).length > rows.length;
}

async function usesIn(
  documents: readonly LabelledDocument[],
  { analyser, inventory, watch }: Resources,
): Promise<LabelledUse[]> {
  const isLemma = lemmaTest(inventory);
  const uses: LabelledUse[] = [];
  for (const { text, spans } of documents) {
    for (const { gold: labels, ...span } of spans.filter(({ gold }) => gold.length > 0)) {
      const surface = text.slice(span.start, span.end);
      const lemma =
        span.lemma || lemmaOfKey(labels[0]!) || analyser.lemma(keyOf(analyser, surface), isLemma);
      const pos = span.pos ? posSchema.safeParse(span.pos).data : undefined;
      uses.push({ lemma: lemma.replaceAll('_', ' '), surface, pos, labels });
    }
    await pace(watch.signal);
  }
  return uses;
}

function wantsAllWords(
  choice: TrainingRecipe['words'],
  words: readonly LabelledUse[][],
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
function inventorySensesOf(uses: readonly LabelledUse[], inventory: Inventory): Sense[] {
  const senses = inventory.senses(uses[0]!.lemma);
  return uses.some(({ labels }) => labels.some((label) => senseNamed(label, senses) >= 0))
    ? senses
    : [];
}

/** The inventory's senses come in its order, and then any others, the commonest first. */
function entryOf(
  uses: readonly LabelledUse[],
  thesaurus: Pick<Inventory, 'synset'>,
  { inventory, analyser }: Resources,
): WordEntry {
  const { lemma } = uses[0]!;
  const describe = (id: string | null, pos: Pos | undefined, synsetId: string): Described => {
    const synset = thesaurus.synset(synsetId);
    return {
      id,
      pos: pos ?? synset?.pos ?? 'NOUN',
      ...describeSense(lemma, synset ? [synset] : [], thesaurus),
      prior: 1,
      count: 0,
    };
  };
  const listed = inventorySensesOf(uses, inventory).map(({ id, pos, synset }) =>
    describe(id, pos, synset),
  );
  const others: Described[] = [];
  for (const { labels, pos } of uses) {
    for (const label of labels.filter((other) => !isNoSense(other))) {
      // One label may serve several parts of speech, as a category does.
      const fitting = others.filter((sense) => !pos || sense.pos === pos);
      let sense = listed[senseNamed(label, listed)] ?? fitting[senseNamed(label, fitting)];
      if (!sense) {
        sense = describe(standardId(label), pos, standardId(label));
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

/** Senses of one synset share a row, so that a word learns from its synonyms. */
function withSharedRows(entries: WordEntry[]): WordEntry[] {
  const rows = new Map<string | SenseEntry, number>();
  for (const sense of entries.flatMap(({ senses }) => senses))
    sense.row = getOrCreate(rows, sense.synset ?? sense, () => rows.size);
  return entries;
}
