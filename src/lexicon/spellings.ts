import { getOrCreate } from '../base/collections.js';
import { FlatTrie, NOWHERE, ROOT } from '../base/flat-trie.js';
import type { BaseForm, Pos, Token } from '../text/analyser.js';
import { fitsPos } from './entries.js';
import {
  exactSpelling,
  type KeyRecord,
  type OpenTables,
  readRecord,
  type Spelling,
} from './tables.js';

const SPACE = 32;
const NO_RECORD: KeyRecord = [[], []];

/** A token's key itself, or a lemma that it may be an inflection of. */
export interface Base extends BaseForm {
  node: number;
  /** Where, in the trie, the phrases that start with it go on from. */
  phraseNode: number;
}

/** Looks words and phrases up by their tokens' keys. */
export class Spellings {
  private readonly trie: FlatTrie;

  constructor(private readonly tables: OpenTables) {
    this.trie = new FlatTrie(tables.trie);
  }

  wordsWithLemma(key: string): number[] {
    return this.recordAt(this.trie.after(ROOT, key))[0];
  }

  baseOf({ lemma, pos }: BaseForm): Base {
    const node = this.trie.after(ROOT, lemma);
    const phraseNode = this.trie.next(node, SPACE);
    return { lemma, pos, node, phraseNode };
  }

  ofWord({ node, pos }: Base): Spelling[] {
    return this.spellingsAt(node, pos);
  }

  ofPair({ phraseNode }: Base, second: string, pos: Pos): Spelling[] {
    return this.spellingsAt(this.trie.after(phraseNode, second), pos);
  }

  opensAnyPhrase({ phraseNode }: Base): boolean {
    return phraseNode !== NOWHERE;
  }

  /** Few pairs of words do, and this is far cheaper than following each to its end. */
  opensPhrase(first: readonly Base[], second: readonly Base[]): boolean {
    for (const base of first) {
      if (base.phraseNode === NOWHERE) continue;
      for (const { lemma } of second)
        if (this.trie.after(base.phraseNode, lemma) !== NOWHERE) return true;
    }
    return false;
  }

  /**
   * The phrases that start at a token, each with its last token, longest first. One word of a
   * phrase may be inflected, and that fixes its part of speech.
   */
  ofPhrases(words: readonly { bases: Base[] }[], first: number): [number, Spelling[]][] {
    const byLast = new Map<number, Spelling[]>();
    const follow = (from: number, last: number, pos?: Pos): void => {
      for (const base of words[last]?.bases ?? []) {
        const node = pos && base.pos ? NOWHERE : this.trie.after(from, base.lemma);
        if (node === NOWHERE) continue;
        getOrCreate(byLast, last, () => []).push(...this.spellingsAt(node, pos ?? base.pos));
        follow(this.trie.next(node, SPACE), last + 1, pos ?? base.pos);
      }
    };
    for (const { phraseNode, pos } of words[first]!.bases) follow(phraseNode, first + 1, pos);
    return [...byLast].sort(([a], [b]) => b - a);
  }

  private spellingsAt(node: number, pos?: Pos): Spelling[] {
    const [, spellings] = this.recordAt(node);
    return pos ? spellings.filter((spelling) => fitsPos(spelling[1], pos)) : spellings;
  }

  private recordAt(node: number): KeyRecord {
    const offset = this.trie.valueAt(node);
    if (offset < 0) return NO_RECORD;
    const [words, spellings] = readRecord<KeyRecord>(this.tables, offset);
    // The trie keeps the words that `withRowsBelow` has cut off.
    const wordCount = this.tables.firstClasses.length - 1;
    return [
      words.filter((word) => word < wordCount),
      spellings.filter(([word]) => word < wordCount),
    ];
  }
}

/** Whether some tokens have a spelling's letter case, where that matters. */
export function fitsCase([, , exact]: Spelling, text: string, tokens: readonly Token[]): boolean {
  return !exact || exactSpelling(text, tokens).every((word, i) => word === exact[i]);
}
