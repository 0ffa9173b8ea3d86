import { detached, unique } from '../../base/collections.js';
import { type Random, Reservoir } from '../../base/random.js';
import type { Find } from '../../corpus/index-corpus.js';
import type { Reading, SenseTable } from '../../lexicon/sense-table.js';
import { nearby, usageInSentence } from '../../text/context.js';
import type { RealUse } from './lesson.js';

// A long document is drawn in parts, so that a corpus in one file is sampled as well as any other.
const USES_PER_PART = 12;

/** Samples each word's uses in bounded memory. A document's uses stay together, for voting. */
export class UseSampler {
  readonly counts: number[];
  private readonly documents: Reservoir<RealUse[]>[];
  /** By word: the latest document that had it, and where its uses go if it was drawn. */
  private readonly latest: { document: number; seen: number; uses?: RealUse[] }[];

  constructor(
    private readonly table: SenseTable,
    private readonly size: number,
    private readonly random: Random,
  ) {
    this.counts = table.words.map(() => 0);
    this.documents = table.words.map(() => new Reservoir(size, random));
    this.latest = table.words.map(() => ({ document: -1, seen: 0 }));
  }

  add({ sentence, matches, document, ...surroundings }: Find<Reading>): void {
    for (const match of matches) {
      for (const word of unique(match.values.map((reading) => reading.word))) {
        this.counts[word]!++;
        const uses = this.usesFor(word, document);
        if (!uses) continue;
        const candidates = this.table.candidatesOf(
          match.values.filter((reading) => reading.word === word),
        );
        uses.push(
          detached({
            ...usageInSentence(sentence, match),
            ...nearby(surroundings),
            candidates,
            document,
          }),
        );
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
