import type { Grammar, Ipadic, IpadicTable } from './ipadic.js';

/** A word that may end at some place, with the cheapest path that leads up to it. */
interface Node {
  end: number;
  entries: IpadicTable;
  entry: number;
  rightContext: number;
  cost: number;
  previous: Node | undefined;
  /** The node that was added before it, of those that end at the same place. */
  rival: Node | undefined;
}

// The trie's state once no word begins with the bytes so far.
const DEAD_END = -1;
// The context before a text's first word and after its last.
const EDGE = 0;

/** All the ways to read a text as words. Viterbi's search finds the cheapest, as in MeCab. */
export class Lattice {
  /** By place: the last node that was added of those that end there. */
  private readonly ends: (Node | undefined)[];

  constructor(
    private readonly ipadic: Ipadic,
    private readonly text: string,
  ) {
    this.ends = new Array(text.length + 1).fill(undefined);
    this.ends[0] = {
      end: 0,
      entries: ipadic.known,
      entry: 0,
      rightContext: EDGE,
      cost: 0,
      previous: undefined,
      rival: undefined,
    };
    for (let start = 0; start < text.length; start++)
      if (this.ends[start]) this.addGuesses(start, this.addKnownWords(start));
  }

  /** The words follow one another, from the text's start to its end. */
  cheapestPath(): { end: number; grammar: Grammar }[] {
    const words: { end: number; grammar: Grammar }[] = [];
    for (let node = this.bestBefore(this.text.length, EDGE); node.previous; node = node.previous)
      words.push({ end: node.end, grammar: node.entries.grammarOf(node.entry) });
    return words.reverse();
  }

  /** Returns whether there is any. */
  private addKnownWords(start: number): boolean {
    const { trie, known } = this.ipadic;
    let isAny = false;
    for (let end = start, state = 0; end < this.text.length; ) {
      state = this.afterCharacter(state, this.text.charCodeAt(end++));
      if (state === DEAD_END) break;
      const leaf = this.afterByte(state, 0);
      if (leaf === DEAD_END) continue;
      this.add(start, end, known, -trie.base[leaf]! - 1);
      isAny = true;
    }
    return isAny;
  }

  private addGuesses(start: number, hasKnownWords: boolean): void {
    const { scripts, scriptOfCharacter, guesses } = this.ipadic;
    const { text } = this;
    const script = scriptOfCharacter[text.charCodeAt(start)]!;
    const { guessesBesideKnownWords, spansRuns } = scripts[script]!;
    if (hasKnownWords && !guessesBesideKnownWords) return;
    let end = start + 1;
    while (spansRuns && end < text.length && scriptOfCharacter[text.charCodeAt(end)] === script)
      end++;
    this.add(start, end, guesses, script);
  }

  private add(start: number, end: number, entries: IpadicTable, key: number): void {
    const list = entries.listOf(key);
    for (let i = 1; i <= entries.lists[list]!; i++) {
      const entry = entries.lists[list + i]!;
      const leftContext = entries.leftContext(entry);
      const previous = this.bestBefore(start, leftContext);
      const cost = this.costAfter(previous, leftContext) + entries.cost(entry);
      const rightContext = entries.rightContext(entry);
      this.ends[end] = { end, entries, entry, rightContext, cost, previous, rival: this.ends[end] };
    }
  }

  /** A tie goes to the node that was added first. */
  private bestBefore(place: number, leftContext: number): Node {
    let best = this.ends[place]!;
    let lowest = this.costAfter(best, leftContext);
    for (let node = best.rival; node; node = node.rival) {
      const cost = this.costAfter(node, leftContext);
      if (cost > lowest) continue;
      best = node;
      lowest = cost;
    }
    return best;
  }

  private costAfter({ cost, rightContext }: Node, leftContext: number): number {
    const { connections } = this.ipadic;
    return cost + connections[2 + rightContext * connections[1]! + leftContext]!;
  }

  /** Follows the character's UTF-8 through the trie. */
  private afterCharacter(state: number, code: number): number {
    if (code < 0x80) return this.afterByte(state, code);
    const beforeLast =
      code < 0x800
        ? this.afterByte(state, 0xc0 | (code >> 6))
        : this.afterByte(this.afterByte(state, 0xe0 | (code >> 12)), 0x80 | ((code >> 6) & 0x3f));
    return this.afterByte(beforeLast, 0x80 | (code & 0x3f));
  }

  private afterByte(state: number, byte: number): number {
    if (state === DEAD_END) return DEAD_END;
    const { base, check } = this.ipadic.trie;
    const next = base[state]! + byte;
    return check[next] === state ? next : DEAD_END;
  }
}
