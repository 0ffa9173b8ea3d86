import { detached } from '../../base/collections.js';
import { type Random, Reservoir } from '../../base/random.js';
import type { Find } from '../../corpus/index-corpus.js';
import type { WordEntry } from '../../lexicon/entries.js';
import type { Lexicon } from '../../lexicon/lexicon.js';
import { outsideAddresses } from '../../text/addresses.js';
import { nearby, usageInSentence } from '../../text/context.js';
import { Matcher } from '../../text/matcher.js';
import type { RealUse } from './word-data.js';

// A long document is drawn in parts, so that a corpus in one file is sampled as well as any other.
const USES_PER_PART = 12;

/** Samples each word's uses in bounded memory. A document's uses stay together, for voting. */
export class UseSampler {
  readonly counts: number[];
  private readonly documents: Reservoir<RealUse[]>[];
  /** By word: the latest document that had it, and where its uses go if it was drawn. */
  private readonly latest: { document: number; seen: number; uses?: RealUse[] }[];

  /** Tells a corpus's scan which spellings to point out, and as uses of which word. */
  readonly sought: Matcher<number>;

  constructor(
    entries: readonly WordEntry[],
    private readonly lexicon: Lexicon,
    private readonly size: number,
    private readonly random: Random,
  ) {
    this.counts = entries.map(() => 0);
    this.documents = entries.map(() => new Reservoir(size, random));
    this.latest = entries.map(() => ({ document: -1, seen: 0 }));
    this.sought = new Matcher(lexicon.segmenter);
    for (const [word, { forms, caseSensitive }] of entries.entries())
      for (const form of Object.values(forms).flat()) this.sought.add(form, word, caseSensitive);
  }

  add({ sentence, matches, document, ...surroundings }: Find<number>): void {
    const { lexicon } = this;
    for (const match of outsideAddresses(matches, sentence, { start: 0, end: sentence.length })) {
      for (const word of match.values) {
        this.counts[word]!++;
        const uses = this.usesFor(word, document);
        if (!uses) continue;
        const candidates = lexicon
          .candidatesOfForm(sentence.slice(match.start, match.end))
          .filter((senseClass) => lexicon.classAt(senseClass).word === word);
        // A segmenter that goes by the context may read a form otherwise when it stands alone.
        if (candidates.length === 0) candidates.push(...lexicon.classesOf(word));
        const use = { ...usageInSentence(sentence, match), ...nearby(surroundings) };
        uses.push(detached({ ...use, candidates, document }));
      }
    }
  }

  sample(word: number): RealUse[] {
    return this.random.shuffled(this.documents[word]!.items).flat().slice(0, this.size);
  }

  private usesFor(word: number, document: number): RealUse[] | undefined {
    const latest = this.latest[word]!;
    if (latest.document !== document || latest.seen === USES_PER_PART) {
      Object.assign(latest, { document, seen: 0, uses: undefined });
      this.documents[word]!.offer(() => {
        latest.uses = [];
        return latest.uses;
      });
    }
    latest.seen++;
    return latest.uses;
  }
}
