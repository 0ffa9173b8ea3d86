// An inventory's words, as a lexicon that a model can store. Each sense has a row of its own, as its
// definition is read with its word.
import { groupBy, unique } from '../../../base/collections.js';
import { PolysemeError } from '../../../base/errors.js';
import { forEachPaced } from '../../../base/pacing.js';
import { type Inventory, type Sense, titleOf } from '../../../inventory/inventory.js';
import { checkSenseCount } from '../../../inventory/targets-file.js';
import {
  describeSense,
  inventoryWord,
  type SenseEntry,
  UNKNOWN_POS,
  type WordEntry,
} from '../../../lexicon/entries.js';
import { compileInventory, type Lexicon, SHARED_ROWS } from '../../../lexicon/lexicon.js';
import { packLexicon } from '../../../lexicon/packed.js';
import { lexiconOf } from '../../../model/folder.js';
import { keyOf, PARTS_OF_SPEECH, type Segmenter } from '../../../text/analyser.js';
import { compileInflections, type Lemma } from '../../../text/inflections/compile.js';
import type { Resources } from '../../options.js';

/** One spelling and its senses. The lexicon has them in the same order. */
interface Word {
  lemma: string;
  senses: Sense[];
}

export interface AllWords {
  lemmas: string[];
  lexicon: Lexicon;
  /** The id that the inventory knows each class's synset by. */
  synsetOfClass: string[];
  /** The lexicon, as a model stores it. */
  packed: Buffer;
}

export async function compileWords({ inventory, analyser, watch }: Resources): Promise<AllWords> {
  const words: Word[] = [];
  const add = (lemma: string): unknown => words.push(...spellingsOf(lemma, inventory, analyser));
  await forEachPaced(inventory.lemmas(), add, watch);
  if (words.length === 0)
    throw new PolysemeError('BAD_INPUT', `${titleOf(inventory)}: the inventory lists no word.`);

  const inflected: Lemma[] = [];
  function* entries(): Generator<WordEntry> {
    for (const { lemma, senses } of words) {
      watch.signal?.throwIfAborted();
      const described = senses.map((sense) => entryOf(lemma, sense, inventory));
      const pos = described.flatMap(({ pos }) => (pos === UNKNOWN_POS ? PARTS_OF_SPEECH : pos));
      inflected.push({ lemma, pos: unique(pos), forms: inventory.formsOf?.(lemma) });
      yield inventoryWord(lemma, described);
    }
  }
  const tables = await compileInventory(entries(), analyser);
  const parts = { ...tables, inflections: await compileInflections(inflected, analyser, watch) };
  const lexicon = await lexiconOf(parts, analyser, titleOf(inventory));
  const synsets = words.flatMap(({ senses }) => senses.map(({ synset }) => synset));
  const synsetOfClass = Array<string>(SHARED_ROWS).fill('').concat(synsets);
  const lemmas = words.map(({ lemma }) => lemma);
  return { lemmas, lexicon, synsetOfClass, packed: packLexicon(parts) };
}

/** A text cannot always tell `Papa` from `papa`, but an answer should name the right one. */
function spellingsOf(lemma: string, inventory: Inventory, segmenter: Segmenter): Word[] {
  const senses = inventory.senses(lemma);
  checkSenseCount(lemma, senses.length, titleOf(inventory));
  const spellingOf = ({ synset }: Sense): string => {
    const { lemmas } = inventory.synset(synset)!;
    if (lemmas.includes(lemma)) return lemma;
    const key = keyOf(segmenter, lemma);
    return lemmas.find((other) => keyOf(segmenter, other) === key) ?? lemma;
  };
  return Array.from(groupBy(senses, spellingOf), ([lemma, senses]) => ({ lemma, senses }));
}

function entryOf(lemma: string, sense: Sense, inventory: Inventory): SenseEntry {
  const synset = inventory.synset(sense.synset)!;
  return {
    id: sense.id,
    pos: synset.isPosUnknown ? UNKNOWN_POS : sense.pos,
    ...describeSense(lemma, [synset], inventory),
    synset: synset.wordnetId ?? (synset.isUnnamed ? undefined : synset.id),
    count: sense.count,
    prior: 1,
  };
}
