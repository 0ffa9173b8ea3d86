/** Seeded random numbers (Mulberry32): the same seed gives the same run. */
export class Random {
  constructor(private state: number) {}

  /** From 0, up to but not including 1. */
  next(): number {
    this.state = (this.state + 0x6d2b79f5) | 0;
    let x = Math.imul(this.state ^ (this.state >>> 15), this.state | 1);
    x ^= x + Math.imul(x ^ (x >>> 7), x | 61);
    return ((x ^ (x >>> 14)) >>> 0) / 2 ** 32;
  }

  below(limit: number): number {
    return Math.floor(this.next() * limit);
  }

  pick<T>(items: readonly T[]): T | undefined {
    return items[this.below(items.length)];
  }

  shuffled<T>(items: readonly T[]): T[] {
    const result = [...items];
    for (let i = result.length - 1; i > 0; i--) {
      const j = this.below(i + 1);
      [result[i], result[j]] = [result[j]!, result[i]!];
    }
    return result;
  }
}

/** A uniform sample of a stream of unknown length, in bounded memory. */
export class Reservoir<T> {
  readonly items: T[] = [];
  private seen = 0;

  constructor(
    private readonly size: number,
    private readonly random: Random,
  ) {}

  /** `make` is called only if the item is kept. */
  offer(make: () => T): void {
    const slot = this.seen < this.size ? this.seen : this.random.below(this.seen + 1);
    this.seen++;
    if (slot < this.size) this.items[slot] = make();
  }
}
