import { getOrCreate } from '../base/collections.js';
import { NO_SENSE, type TaggedSpan } from '../corpus/document.js';

// The normal distribution's 95% bound.
const Z = 1.96;
// A model's mistakes lean one way, so they do not cancel as a corpus grows, and it makes more than
// its confidences foretell. This was chosen on CoarseWSD's dev part: see bench/accuracy/count.js.
const MISTAKES_PER_FORETOLD = 2;
// Less than this is not worth an entry.
const NEGLIGIBLE = 1e-4;

class SenseTally {
  count = 0;
  /** How many of the uses that got this sense are expected to have another. */
  wronglyGiven = 0;
  /** How many of the other uses are expected to have this one. */
  missed = 0;
  /** Summed over documents: its count squared, and its count times the word's. */
  squares = 0;
  products = 0;
}

/** Sums over the uses of one word, from which each sense's share and interval follow. */
export class WordTally {
  uses = 0;
  readonly senses = new Map<string, SenseTally>();
  private documents = 0;
  private squares = 0;

  /** Takes all of one document's uses, with their candidates. */
  add(spans: readonly TaggedSpan[]): void {
    const counts = new Map<SenseTally, number>();
    for (const { sense, confidence, candidates = [] } of spans) {
      const own = this.tallyOf(sense ?? NO_SENSE);
      counts.set(own, (counts.get(own) ?? 0) + 1);
      own.wronglyGiven += 1 - confidence!;
      let unlisted = 1;
      for (const other of candidates) {
        unlisted -= other.confidence;
        if (other.sense !== sense) this.addMissed(other.sense, other.confidence);
      }
      if (sense !== null) this.addMissed(NO_SENSE, unlisted);
    }
    for (const [tally, count] of counts) {
      tally.count += count;
      tally.squares += count ** 2;
      tally.products += count * spans.length;
    }
    this.uses += spans.length;
    this.squares += spans.length ** 2;
    this.documents++;
  }

  /** The interval allows first for the model's mistakes, and then for sampling. */
  estimate(
    sense: string,
    mistakesPerForetold = MISTAKES_PER_FORETOLD,
  ): { count: number; share: number; low: number; high: number } {
    const { uses } = this;
    const tally = this.senses.get(sense) ?? new SenseTally();
    const { count, wronglyGiven, missed } = tally;
    const fewest = Math.max(0, count - mistakesPerForetold * wronglyGiven);
    const most = Math.min(uses, count + mistakesPerForetold * missed);
    const trials = this.independentUses(tally);
    return {
      count,
      share: count / uses,
      low: wilsonBound(fewest / uses, trials, -Z),
      high: wilsonBound(most / uses, trials, Z),
    };
  }

  /**
   * A document tends to keep to one sense, so its uses say less than as many separate ones would.
   * This is the sample size that gives the variance of a ratio over clusters.
   */
  private independentUses({ count, squares, products }: SenseTally): number {
    const { uses, documents } = this;
    const share = count / uses;
    const spread = squares - 2 * share * products + share ** 2 * this.squares;
    if (documents < 2 || spread <= 0) return uses;
    const variance = ((documents / (documents - 1)) * spread) / uses ** 2;
    return Math.min(uses, (share * (1 - share)) / variance);
  }

  private addMissed(sense: string, probability: number): void {
    if (probability >= NEGLIGIBLE) this.tallyOf(sense).missed += probability;
  }

  private tallyOf(sense: string): SenseTally {
    return getOrCreate(this.senses, sense, () => new SenseTally());
  }
}

/** Wilson's score interval: its lower end for a negative `z`, and its upper for a positive one. */
function wilsonBound(share: number, trials: number, z: number): number {
  const weight = z ** 2 / trials;
  const margin = z * Math.sqrt((share * (1 - share)) / trials + weight / (4 * trials));
  return Math.min(1, Math.max(0, (share + weight / 2 + margin) / (1 + weight)));
}

export interface SenseCount {
  word: string;
  /** Its id, or `none` for the uses that fit no listed sense. */
  sense: string;
  /** With `by`: the value in that column. It is empty for the documents that have none. */
  group?: string;
  /** The uses that got this sense, and all the word's uses, in the group. */
  count: number;
  uses: number;
  /** `count / uses`, and the ends of its 95% interval. */
  share: number;
  low: number;
  high: number;
  gloss: string;
}
