import type { Random } from '../base/random.js';
import { type Inventory, lemmaTest, synsetsOf } from '../inventory/inventory.js';
import { type Analyser, keyOf, type Usage } from '../text/analyser.js';
import { joinUsage, wordOf } from '../text/context.js';

// The share of a sentence's words that one variant changes.
const EDIT_SHARE = 0.1;

/** Easy data augmentation (Wei and Zou 2019), never touching the target. */
export class Augmenter {
  constructor(
    private readonly inventory: Inventory,
    private readonly analyser: Analyser,
    private readonly random: Random,
  ) {}

  /** The variants take turns: synonym replacement, insertion, swap, deletion. */
  variants(usage: Usage, count: number): Usage[] {
    const before = usage.text.slice(0, usage.start).split(' ');
    const after = usage.text.slice(usage.end).split(' ');
    // What is joined to the target, such as a bracket or a possessive, stays with it.
    const prefix = before.pop()!;
    const suffix = after.shift()!;
    const edits = [this.replace, this.insert, this.swap, this.remove];

    return Array.from({ length: count }, (_, variant) => {
      const words: (string | null)[] = [...before, null, ...after];
      const editCount = Math.max(1, Math.round(EDIT_SHARE * words.length));
      for (let i = 0; i < editCount && words.length > 2; i++)
        edits[variant % edits.length]!.call(this, words);
      const target = words.indexOf(null);
      const left = [...words.slice(0, target), prefix].join(' ');
      return joinUsage(left, wordOf(usage), [suffix, ...words.slice(target + 1)].join(' '));
    });
  }

  private replace(words: (string | null)[]): void {
    const found = this.findSynonym(words);
    if (found) words[found.index] = found.synonym;
  }

  private insert(words: (string | null)[]): void {
    const found = this.findSynonym(words);
    if (found) words.splice(this.random.below(words.length + 1), 0, found.synonym);
  }

  private swap(words: (string | null)[]): void {
    const [a, b] = this.shuffledPlaces(words) as [number, number];
    [words[a], words[b]] = [words[b]!, words[a]!];
  }

  private remove(words: (string | null)[]): void {
    words.splice(this.shuffledPlaces(words)[0]!, 1);
  }

  private shuffledPlaces(words: (string | null)[]): number[] {
    return this.random.shuffled([...words.keys()].filter((i) => words[i] !== null));
  }

  private findSynonym(words: (string | null)[]): { index: number; synonym: string } | undefined {
    const { inventory, analyser } = this;
    for (const index of this.shuffledPlaces(words)) {
      const key = keyOf(analyser, words[index]!);
      if (analyser.isFunctionWord(key)) continue;
      const lemma = analyser.lemma(key, lemmaTest(inventory));
      const synsets = synsetsOf(
        inventory,
        inventory.senses(lemma).map((sense) => sense.synset),
      );
      const synonym = this.random.pick(
        synsets.flatMap((synset) => synset.lemmas).filter((other) => other !== lemma),
      );
      if (synonym) return { index, synonym };
    }
    return undefined;
  }
}
