import { getOrCreate } from '../base/collections.js';
import type { Range, Segmenter, Token } from './analyser.js';

export interface Match<T> extends Range {
  /** The match covers tokens `firstToken` up to, but not including, `endToken`. */
  firstToken: number;
  endToken: number;
  values: T[];
}

/** Plain data, so that another thread can be sent it. */
export interface Trie<T> {
  next?: Map<string, Trie<T>>;
  entries: { value: T; exact?: string[] }[];
}

/** Finds listed words and phrases in running text: a trie over token keys. */
export class Matcher<T> {
  constructor(
    private readonly segmenter: Segmenter,
    readonly trie: Trie<T> = { entries: [] },
  ) {}

  get isEmpty(): boolean {
    return !this.trie.next;
  }

  add(phrase: string, value: T, caseSensitive = false): void {
    const tokens = this.segmenter.tokens(phrase);
    let node = this.trie;
    for (const { key } of tokens) {
      node.next ??= new Map();
      node = getOrCreate(node.next, key, () => ({ entries: [] }));
    }
    const exact = caseSensitive ? exactSpelling(phrase, tokens) : undefined;
    node.entries = node.entries.concat({ value, exact }); // `push` would reserve room for sixteen more
  }

  /** Left to right, the longest phrase winning; matches never overlap. */
  find(text: string, tokens: readonly Token[]): Match<T>[] {
    const matches: Match<T>[] = [];
    for (let first = 0; first < tokens.length; ) {
      const match = this.longestAt(text, tokens, first);
      if (match) matches.push(match);
      first = match?.endToken ?? first + 1;
    }
    return matches;
  }

  /** The values of a phrase that is the whole of `text`. */
  lookUp(text: string): T[] {
    const tokens = this.segmenter.tokens(text);
    const match = this.longestAt(text, tokens, 0);
    return match?.endToken === tokens.length ? match.values : [];
  }

  private longestAt(text: string, tokens: readonly Token[], first: number): Match<T> | undefined {
    let longest: Match<T> | undefined;
    let node: Trie<T> | undefined = this.trie;
    for (let last = first; last < tokens.length; last++) {
      node = node.next?.get(tokens[last]!.key);
      if (!node) break;
      const values = new Set<T>();
      for (const { value, exact } of node.entries) {
        const found = exact && exactSpelling(text, tokens.slice(first, last + 1));
        if (!found || found.every((word, i) => word === exact[i])) values.add(value);
      }
      if (values.size === 0) continue;
      const start = tokens[first]!.start;
      const end = tokens[last]!.end;
      longest = { start, end, firstToken: first, endToken: last + 1, values: [...values] };
    }
    return longest;
  }
}

/** Some tokens as they are written, letter case and all. */
export function exactSpelling(text: string, tokens: readonly Token[]): string[] {
  return tokens.map(({ start, end }) =>
    text.slice(start, end).normalize('NFKC').replace(/[‘’ʼ]/g, "'"),
  );
}
