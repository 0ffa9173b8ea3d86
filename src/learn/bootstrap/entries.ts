import { unique } from '../../base/collections.js';
import { glossOf, type TargetWord } from '../../inventory/targets.js';
import { describeSense, type SenseEntry, type WordEntry } from '../../lexicon/entries.js';
import type { Resources } from '../options.js';

/** A word as a model stores it: with all that tagging needs, so that no thesaurus is loaded. */
export function toEntry(
  word: TargetWord,
  backgroundPrior: number,
  { analyser, inventory }: Resources,
): WordEntry {
  const listedPos = unique(
    word.senses.filter((sense) => sense.id !== null).map((sense) => sense.pos),
  );
  const forms = listedPos.map((pos) => {
    const spellings = [word.lemma, ...word.forms].flatMap((lemma) => analyser.forms(lemma, pos));
    return [pos, unique(spellings.map((form) => form.text))];
  });
  // Many background senses together must not outweigh the listed ones where all are equally unsure.
  const backgroundCount = word.senses.filter((sense) => sense.id === null).length;
  const prior =
    backgroundPrior * Math.min(1, (2.5 * (word.senses.length - backgroundCount)) / backgroundCount);
  const senses = word.senses.map((sense): SenseEntry => {
    const given = sense.isGuessed ? { ...sense, synsets: [] } : sense;
    return {
      id: given.id,
      pos: given.pos,
      ...describeSense(word.lemma, given.synsets, inventory),
      gloss: glossOf(given),
      isCommonWord: describeSense(word.lemma, sense.synsets, inventory).isCommonWord,
      prior: given.id === null ? prior : 1,
    };
  });
  return {
    lemma: word.lemma,
    caseSensitive: word.caseSensitive,
    forms: Object.fromEntries(forms),
    senses,
  };
}
