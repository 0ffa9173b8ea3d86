import { getOrCreate } from '../../../base/collections.js';
import { pace, turnIsSpent } from '../../../base/pacing.js';
import type { Random } from '../../../base/random.js';
import { lemmaTest } from '../../../inventory/inventory.js';
import type { Occurrence } from '../../../model/classifier.js';
import { Augmenter } from '../../../relatives/augment.js';
import { joinUsage, wordOf } from '../../../text/context.js';
import type { Example } from '../../example.js';
import type { BootstrapRun } from '../plan.js';

/** Adds edited copies of the real uses. */
export async function augmented(
  examples: readonly Example[],
  random: Random,
  { recipe, inventory, analyser, watch }: BootstrapRun,
): Promise<Example[]> {
  const augmenter = new Augmenter(inventory, analyser, random);
  const result = [...examples];
  for (const example of examples.filter(({ source }) => source === 'corpus')) {
    for (const variant of augmenter.variants(example, recipe.eda))
      result.push({ ...example, ...variant });
    if (turnIsSpent()) await pace(watch.signal);
  }
  return result;
}

/** The text as members read it: perhaps with the sentences around it, perhaps as lemmas. */
export async function prepare<T extends Occurrence>(
  occurrences: readonly T[],
  { recipe, analyser, inventory, watch }: BootstrapRun,
): Promise<T[]> {
  if (recipe.window === 0 && !recipe.lemmatise) return [...occurrences];
  const isLemma = lemmaTest(inventory);
  const lemmas = new Map<string, string>();
  const written = (text: string): string => {
    if (!recipe.lemmatise) return text;
    const words = analyser.tokens(text).filter((token) => token.isWord);
    return words
      .map(({ key }) => getOrCreate(lemmas, key, () => analyser.lemma(key, isLemma)))
      .join(' ');
  };
  const gap = recipe.lemmatise ? ' ' : '';

  const result: T[] = [];
  for (const occurrence of occurrences) {
    const { text, start, end } = occurrence;
    const { before = '', after = '' } = recipe.window === 1 ? occurrence : {};
    const left = written(`${before} ${text.slice(0, start)}`) + gap;
    const right = gap + written(`${text.slice(end)} ${after}`);
    result.push({
      ...occurrence,
      ...joinUsage(left, written(wordOf(occurrence)) || wordOf(occurrence), right),
    });
    if (turnIsSpent()) await pace(watch.signal);
  }
  return result;
}
