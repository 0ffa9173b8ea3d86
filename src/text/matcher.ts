import { getOrCreate } from '../base/collections.js';
import type { Range, Segmenter, Token } from './analyser.js';

export interface Match<T> extends Range {
  /** The match covers tokens `firstToken` up to, but not including, `endToken`. */
  firstToken: number;
  endToken: number;
  values: readonly T[];
}

/** Plain data, so that another thread can be sent it. */
export interface Trie<T> {
  next?: Map<string, Trie<T>>;
  values: readonly T[];
}

/** Finds listed words and phrases in running text: a trie over token keys. */
export class Matcher<T> {
  constructor(
    private readonly segmenter: Segmenter,
    readonly trie: Trie<T> = { values: [] },
  ) {}

  get isEmpty(): boolean {
    return !this.trie.next;
  }

  add(phrase: string, value: T): void {
    let node = this.trie;
    for (const { key } of this.segmenter.tokens(phrase)) {
      node.next ??= new Map();
      node = getOrCreate(node.next, key, () => ({ values: [] }));
    }
    // `push` would reserve room for sixteen more.
    if (!node.values.includes(value)) node.values = node.values.concat([value]);
  }

  /** Left to right, the longest phrase winning; matches never overlap. */
  find(tokens: readonly Token[]): Match<T>[] {
    const matches: Match<T>[] = [];
    for (let first = 0; first < tokens.length; ) {
      const match = this.longestAt(tokens, first);
      if (match) matches.push(match);
      first = match?.endToken ?? first + 1;
    }
    return matches;
  }

  private longestAt(tokens: readonly Token[], first: number): Match<T> | undefined {
    let longest: Match<T> | undefined;
    let node: Trie<T> | undefined = this.trie;
    for (let last = first; last < tokens.length; last++) {
      node = node.next?.get(tokens[last]!.key);
      if (!node) break;
      if (node.values.length === 0) continue;
      const start = tokens[first]!.start;
      const end = tokens[last]!.end;
      longest = { start, end, firstToken: first, endToken: last + 1, values: node.values };
    }
    return longest;
  }
}
