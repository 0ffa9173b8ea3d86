import { groupBy, unique } from '../base/collections.js';
import { PolysemeError } from '../base/errors.js';
import { keyOf, type Pos, type Segmenter } from '../text/analyser.js';
import { fold } from '../text/tokens.js';
import { type Inventory, type Synset, synsetsOf, titleOf } from './inventory.js';
import { unknownId, unknownWord } from './refusals.js';
import { standardId } from './sense-ids.js';
import { type CheckedTargets, checkSenseCount } from './targets-file.js';

/** All that is known of a sense before learning. */
export interface TargetSense {
  /** Null for a background sense: one that the word has, but that the user did not list. */
  id: string | null;
  pos: Pos;
  synsets: Synset[];
  gloss: string;
  examples: string[];
  relatives: string[];
  /** The synsets are polyseme's guess, not the user's. They are learned from, but never output. */
  isGuessed?: boolean;
  /** For a background sense: the names that the word is then a part of. */
  names?: string[];
}

export interface TargetWord {
  lemma: string;
  /** Aliases and irregular forms, besides those that the analyser knows. */
  forms: string[];
  caseSensitive: boolean;
  senses: TargetSense[];
}

/** A lemma as a user typed it, in the form that it is looked up by. */
export function plainLemma(lemma: string): string {
  return fold(lemma)
    .replace(/[\s_]+/g, ' ')
    .trim();
}

/** Each word with every sense that the inventory has for it. */
export function wordsFromInventory(lemmas: readonly string[], inventory: Inventory): TargetWord[] {
  return unique(lemmas.map(plainLemma)).map((lemma) => {
    const senses = inventorySenses(lemma, inventory);
    if (senses.length === 0) throw unknownWord(lemma, inventory);
    return { lemma, forms: [], caseSensitive: false, senses };
  });
}

export function inventorySenses(lemma: string, inventory: Inventory): TargetSense[] {
  const senses = inventory.senses(lemma);
  checkSenseCount(lemma, senses.length, titleOf(inventory));
  return senses.map(({ id, pos, synset }) => ({
    id,
    pos,
    synsets: synsetsOf(inventory, [synset]),
    gloss: '',
    examples: [],
    relatives: [],
  }));
}

/** Looks the targets' synsets up. Entries that a text cannot tell apart (ёрш, ерш) become one word, whatever their `pos`. */
export function resolveTargets(
  targets: CheckedTargets,
  inventory: Inventory,
  segmenter: Segmenter,
  place: string,
): TargetWord[] {
  const byLemma = groupBy(targets.words, (word) =>
    word.caseSensitive ? `=${word.lemma}` : keyOf(segmenter, word.lemma),
  );
  return [...byLemma.values()].map((entries) => {
    const { lemma, caseSensitive } = entries[0]!;
    const senses = entries.flatMap((entry) =>
      entry.senses.map((sense): TargetSense => {
        const where = `${place}: ${lemma}, sense ${sense.id}`;
        const synsets = sense.synsets.map((id) => requireSynset(id, inventory, where));
        return {
          ...sense,
          synsets,
          pos: entry.pos ?? synsets[0]?.pos ?? usualPos(lemma, inventory),
        };
      }),
    );
    checkSenseCount(lemma, senses.length, place);
    const repeated = senses.find(({ id }, i) => senses.findIndex((other) => other.id === id) < i);
    if (repeated) {
      throw new PolysemeError(
        'BAD_INPUT',
        `${place}: ${lemma} lists the sense ${repeated.id} twice.`,
      );
    }
    return { lemma, caseSensitive, forms: entries.flatMap((entry) => entry.forms), senses };
  });
}

function requireSynset(id: string, inventory: Inventory, place: string): Synset {
  const synset = inventory.synset(id) ?? inventory.synset(standardId(id));
  if (!synset) throw unknownId(`${place}: synset ${id}`, inventory);
  return synset;
}

function usualPos(lemma: string, inventory: Inventory): Pos {
  const known = inventory.senses(lemma).map((sense) => sense.pos);
  return known.includes('NOUN') ? 'NOUN' : (known[0] ?? 'NOUN');
}

/** The user's own definition, or else the inventory's. */
export function glossOf(sense: TargetSense): string {
  return (
    sense.gloss ||
    sense.synsets
      .map((synset) => synset.gloss)
      .filter(Boolean)
      .join('; ')
  );
}

/** A synset's words, less the target itself. */
export function otherNames(word: TargetWord, synset: Synset): string[] {
  return synset.lemmas.filter((lemma) => fold(lemma) !== fold(word.lemma));
}
