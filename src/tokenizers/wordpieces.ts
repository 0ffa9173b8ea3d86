import { FlatTrie, NOWHERE, ROOT } from '../base/flat-trie.js';
import { normalCharacter } from './bert-characters.js';
import type { WordPieceTables } from './compile.js';
import { NormalWords } from './normal-words.js';
import type { Tokenized } from './tokenizer.js';

const CHUNK_END = /\s|$/g;
const LOWER_CASE_BIT = 32;

/**
 * BERT's tokenizer. Asking its library for each word costs twenty times as much, and remembering the
 * answers takes more memory than a small model.
 */
export class WordPieces {
  private readonly pieces: FlatTrie;
  /** The node of "##", which opens each piece but a word's first. */
  private readonly continuation: number;
  private readonly words: NormalWords;

  constructor(private readonly tables: WordPieceTables) {
    this.pieces = new FlatTrie(tables.slots);
    this.continuation = this.pieces.after(ROOT, '##');
    this.words = new NormalWords({
      letters: /./gsu,
      normalise: (character) => normalCharacter(character, tables.normaliser),
      splitWord: (word, tokens) => this.splitWord(word, 0, word.length, tokens),
    });
  }

  async tokenize(texts: readonly string[]): Promise<Tokenized[]> {
    return texts.map((text) => {
      const tokens: Tokenized = { ids: [], starts: [], ends: [] };
      for (let start = 0, end = 0; start < text.length; start = ++end) {
        while (end < text.length && isPrintableAscii(text.charCodeAt(end))) end++;
        if (end === text.length || text[end] === ' ') {
          this.splitAscii(text, start, end, tokens);
          continue;
        }
        CHUNK_END.lastIndex = end;
        end = CHUNK_END.exec(text)!.index;
        this.words.split(text.slice(start, end), start, tokens);
      }
      return tokens;
    });
  }

  /** Nearly all of English goes this short way. Each punctuation mark is a word of its own. */
  private splitAscii(text: string, start: number, end: number, tokens: Tokenized): void {
    for (let first = start, last = start + 1; first < end; first = last++) {
      if (isLetterOrDigit(text.charCodeAt(first))) {
        while (last < end && isLetterOrDigit(text.charCodeAt(last))) last++;
      }
      this.splitWord(text, first, last, tokens);
    }
  }

  /** Greedily, the longest piece first. A word that cannot be spelt so is unknown as a whole. */
  private splitWord(text: string, first: number, last: number, tokens: Tokenized): void {
    const { pieces, tables } = this;
    const { ids, starts, ends } = tokens;
    const toLowerCase = tables.normaliser.lowercase ? LOWER_CASE_BIT : 0;
    const before = ids.length;
    let start = first;
    while (start < last && last - first <= tables.longestWord) {
      let longest = -1;
      let end = start;
      let node = start === first ? ROOT : this.continuation;
      for (let at = start; at < last; ) {
        const code = text.charCodeAt(at++);
        node = pieces.next(node, code >= 65 && code <= 90 ? code | toLowerCase : code);
        if (node === NOWHERE) break;
        if (pieces.valueAt(node) < 0) continue;
        longest = pieces.valueAt(node);
        end = at;
      }
      if (longest < 0) break;
      ids.push(longest);
      starts.push(start);
      ends.push(end);
      start = end;
    }
    if (start === last) return;
    ids.splice(before, last - first, tables.unknown);
    starts.splice(before, last - first, first);
    ends.splice(before, last - first, last);
  }
}

function isPrintableAscii(code: number): boolean {
  return code > 32 && code < 127;
}

function isLetterOrDigit(code: number): boolean {
  return (code >= 97 && code <= 122) || (code >= 65 && code <= 90) || (code >= 48 && code <= 57);
}
