import { detached, groupBy, range } from '../../base/collections.js';
import { type Random, Reservoir } from '../../base/random.js';
import type { Find, IndexSettings } from '../../corpus/index-corpus.js';
import type { WordEntry } from '../../lexicon/entries.js';
import type { Lexicon } from '../../lexicon/lexicon.js';
import { questionsIn } from '../../tag/questions.js';
import { Context, nearby } from '../../text/context.js';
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

  constructor(
    private readonly lexicon: Lexicon,
    private readonly size: number,
    private readonly random: Random,
  ) {
    this.counts = range(lexicon.wordCount).fill(0);
    this.documents = this.counts.map(() => new Reservoir(size, random));
    this.latest = this.counts.map(() => ({ document: -1, seen: 0 }));
  }

  /** The settings under which a survey of the corpus feeds this sampler. */
  seeking(entries: readonly WordEntry[]): Pick<IndexSettings, 'sought' | 'onFind'> {
    const sought = new Matcher<true>(this.lexicon.segmenter);
    for (const form of entries.flatMap(({ forms }) => Object.values(forms).flat()))
      sought.add(form, true);
    return { sought: sought.trie, onFind: (find) => this.add(find) };
  }

  /** Finds the words in a sentence just as `tag` does. */
  add({ sentence, document, ...surroundings }: Find): void {
    const { lexicon } = this;
    const context = new Context(sentence, [{ start: 0, end: sentence.length }]);
    for (const { text, start, end, candidates: all } of questionsIn(sentence, context, lexicon)) {
      for (const [word, candidates] of groupBy(all, (i) => lexicon.classAt(i).word)) {
        this.counts[word]!++;
        const uses = this.usesFor(word, document);
        uses?.push(detached({ text, start, end, ...nearby(surroundings), candidates, document }));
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
