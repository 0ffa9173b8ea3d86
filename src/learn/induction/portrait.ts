// What a reader needs to recognise a group of uses.
import { getOrCreate, groupBy, sum, unique } from '../../base/collections.js';
import { forEachPaced } from '../../base/pacing.js';
import { dot } from '../../base/vectors.js';
import { lemmaTest } from '../../inventory/inventory.js';
import { lemmaOfNewId } from '../../inventory/supplement.js';
import { otherNames, type TargetSense, type TargetWord } from '../../inventory/targets.js';
import type { Pos, Usage } from '../../text/analyser.js';
import { wordOf } from '../../text/context.js';
import { fold, isLongEnough } from '../../text/tokens.js';
import { SENSE_VECTOR_LENGTH } from '../definition.js';
import type { InductionRun } from './encode.js';
import type { EncodedUses, Group } from './groups.js';

export interface DictionarySense {
  id: string;
  /** None where a targets file could not name it. */
  synset?: string;
  pos: Pos;
  gloss: string;
  synonyms: string[];
}

export interface Portrait {
  /** Of the word's sampled uses. */
  share: number;
  uses: number;
  /** Words that its sentences have and the other groups' lack, the most telling first. */
  tellingWords: string[];
  typical: Usage[];
  /** Null for a new sense: one that none of the dictionary's fits. */
  nearest: DictionarySense | null;
}

const TELLING_WORDS = 8;
const TYPICAL_USES = 8;
// The other groups count as having this many more uses, with each word in one of them.
const UNSEEN_USES = 20;
// A typical use should be like its own group first, and unlike the others second.
const RIVALRY = 0.5;

/** `word` has the dictionary's senses, in the order of the uses' leads. */
export async function portray(
  word: TargetWord,
  groups: readonly Group[],
  uses: readonly Usage[],
  encoded: EncodedUses,
  run: InductionRun,
): Promise<Portrait[]> {
  const telling = await tellingWords(groups, uses, run);
  const total = sum(groups.map(({ members }) => members.length));
  return groups.map((group, i) => ({
    share: group.members.length / total,
    uses: group.members.length,
    tellingWords: telling[i]!,
    typical: typicalUses(group, groups, uses, encoded),
    nearest: group.sense === undefined ? null : described(word, word.senses[group.sense]!),
  }));
}

function described(word: TargetWord, { id, pos, synsets }: TargetSense): DictionarySense {
  const synset = synsets[0]!;
  // Bootstrap's inventory is WordNet without the supplement.
  const isNameable = !synset.isUnnamed && !lemmaOfNewId(synset.id);
  return {
    id: id!,
    synset: isNameable ? synset.id : undefined,
    pos,
    gloss: synset.gloss,
    synonyms: otherNames(word, synset),
  };
}

function typicalUses(
  group: Group,
  groups: readonly Group[],
  uses: readonly Usage[],
  { vectors, leads }: EncodedUses,
): Usage[] {
  const rivals = groups.filter((other) => other !== group);
  const scored = group.members.map((i) => {
    const { text, start, end } = uses[i]!;
    const rivalry = Math.max(0, ...rivals.map(({ centre }) => dot(vectors[i]!, centre)));
    const fit = (leads[i]![group.sense ?? -1] ?? 0) / SENSE_VECTOR_LENGTH;
    // In a targets file, an example stands for the first use in it.
    const isFirst = !fold(text.slice(0, start)).includes(fold(wordOf(uses[i]!)));
    const score = dot(vectors[i]!, group.centre) - RIVALRY * rivalry + fit - (isFirst ? 0 : 1);
    return { usage: { text, start, end }, score };
  });
  const ranked = scored.sort((a, b) => b.score - a.score).map(({ usage }) => usage);
  return [...groupBy(ranked, ({ text }) => text).values()]
    .slice(0, TYPICAL_USES)
    .map(([first]) => first!);
}

/** Ranked by what each adds to the divergence of a group's sentences from the others'. */
async function tellingWords(
  groups: readonly Group[],
  uses: readonly Usage[],
  { analyser, inventory, watch }: InductionRun,
): Promise<string[][]> {
  const isLemma = lemmaTest(inventory);
  const lemmas = new Map<string, string>();
  const wordsAround = ({ text, start, end }: Usage): string[] =>
    analyser
      .tokens(text)
      .filter(({ key }) => isLongEnough(key) && !analyser.isFunctionWord(key))
      .filter((token) => token.end <= start || token.start >= end)
      .map(({ key }) => getOrCreate(lemmas, key, () => analyser.lemma(key, isLemma)));
  const own = new Set(uses.map((use) => analyser.lemma(fold(wordOf(use)), isLemma)));

  const inAll = new Map<string, number>();
  const inGroups = groups.map(() => new Map<string, number>());
  for (const [g, { members }] of groups.entries()) {
    const count = (use: number): void => {
      for (const lemma of unique(wordsAround(uses[use]!)))
        for (const counts of [inAll, inGroups[g]!]) counts.set(lemma, (counts.get(lemma) ?? 0) + 1);
    };
    await forEachPaced(members, count, watch);
  }

  return groups.map(({ members: { length } }, g) => {
    const scoreOf = ([lemma, count]: [string, number]): number => {
      const elsewhere = (inAll.get(lemma)! - count + 1) / (uses.length - length + UNSEEN_USES);
      return (count / length) * Math.log(count / length / elsewhere);
    };
    return [...inGroups[g]!]
      .filter((entry) => entry[1] > 1 && !own.has(entry[0]) && scoreOf(entry) > 0)
      .sort((a, b) => scoreOf(b) - scoreOf(a))
      .slice(0, TELLING_WORDS)
      .map(([lemma]) => lemma);
  });
}
