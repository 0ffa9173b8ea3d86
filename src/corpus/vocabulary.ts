import { detached } from '../base/collections.js';

// Ids must fit in memory whatever the text. A term first seen this late is too rare to matter.
const MAX_TERMS = 4_000_000;
const SHARDS = 64;

/** A map of strings in many small tables: one large table would stall the event loop as it grows. */
export class WordMap<V> {
  private readonly shards = Array.from({ length: SHARDS }, () => new Map<string, V>());
  size = 0;

  get(key: string): V | undefined {
    return this.shardOf(key).get(key);
  }

  /** Returns false, and adds nothing, when the map is full. */
  add(key: string, value: V): boolean {
    if (this.size >= MAX_TERMS) return false;
    this.shardOf(key).set(detached(key), value);
    this.size++;
    return true;
  }

  private shardOf(key: string): Map<string, V> {
    return this.shards[(key.charCodeAt(key.length >> 1) + 7 * key.length) & (SHARDS - 1)]!;
  }
}

/** Numbers and counts a corpus's terms: its lemmas, and the phrases that were looked for. */
export class Vocabulary {
  private readonly ids = new WordMap<number>();

  readonly terms: string[] = [];
  readonly counts: number[] = [];

  idOf(term: string): number | undefined {
    return this.ids.get(term);
  }

  countOf(term: string): number {
    return this.counts[this.idOf(term) ?? -1] ?? 0;
  }

  commonest(most: number, minCount: number): string[] {
    const ids: number[] = [];
    this.counts.forEach((count, id) => {
      if (count >= minCount) ids.push(id);
    });
    ids.sort((a, b) => this.counts[b]! - this.counts[a]!);
    return ids.slice(0, most).map((id) => this.terms[id]!);
  }

  /** Undefined when the term is new and there is no room for it. */
  admit(term: string): number | undefined {
    const known = this.idOf(term);
    if (known !== undefined || !this.ids.add(term, this.terms.length)) return known;
    this.counts.push(0);
    return this.terms.push(detached(term)) - 1;
  }
}
