import type { Normalizer } from 'tokenizers';
import { FlatTrie, NOWHERE, ROOT } from '../base/flat-trie.js';
import type { UnigramTables } from './compile.js';
import { NormalWords } from './normal-words.js';
import type { Tokenized } from './tokenizer.js';

const WORD_MARK = '▁';
// SentencePiece ranks an unknown letter this far below its rarest piece.
const UNKNOWN_PENALTY = 10;

/**
 * SentencePiece, which multilingual encoders use. Its library takes 400 MB to hold XLM-R's vocabulary,
 * and stalls the event loop for a second to read it. So it is asked only how to normalise a letter.
 */
export class Unigram {
  private readonly pieces: FlatTrie;
  private readonly unknownScore: number;
  private readonly words: NormalWords;

  constructor(
    private readonly tables: UnigramTables,
    normaliser: Normalizer,
  ) {
    this.pieces = new FlatTrie(tables.slots);
    this.unknownScore = tables.scores.reduce((a, b) => Math.min(a, b)) - UNKNOWN_PENALTY;
    this.words = new NormalWords({
      letters: /.\p{Grapheme_Extend}{0,8}/gsu,
      normalise: (letter) => normaliser.normalizeString(letter).replace(/[\s\x85▁]/g, ' '),
      splitWord: (word, tokens) => this.splitWord(word, tokens),
    });
  }

  async tokenize(texts: readonly string[]): Promise<Tokenized[]> {
    return texts.map((text) => {
      const tokens: Tokenized = { ids: [], starts: [], ends: [] };
      for (const { 0: chunk, index } of text.matchAll(/\S+/g))
        this.words.split(chunk, index, tokens);
      return tokens;
    });
  }

  private splitWord(word: string, { ids, starts, ends }: Tokenized): void {
    const { unknown } = this.tables;
    for (const { id, start, end } of this.likeliestPath(WORD_MARK + word)) {
      // Unknown letters in a row are one token.
      if (id !== unknown || start === 0 || ids.at(-1) !== unknown) {
        ids.push(id);
        starts.push(Math.max(0, start - 1));
      }
      // The mark stands before the word, and on its own it counts as the first letter.
      ends[ids.length - 1] = Math.max(1, end - 1);
    }
  }

  /** By Viterbi's method. */
  private likeliestPath(text: string): Step[] {
    const { pieces } = this;
    const { scores, unknown } = this.tables;
    // The last step of the best path to each offset.
    const best = new Array<Step | undefined>(text.length + 1);
    const offer = (id: number, start: number, end: number, ownScore: number): void => {
      const score = (best[start]?.score ?? 0) + ownScore;
      if (score > (best[end]?.score ?? -Infinity)) best[end] = { id, start, end, score };
    };
    for (let start = 0, letterEnd = 0; start < text.length; start = letterEnd) {
      letterEnd = start + (text.codePointAt(start)! > 0xffff ? 2 : 1);
      let isKnown = false;
      for (let node = ROOT, end = start; end < text.length; ) {
        node = pieces.next(node, text.charCodeAt(end++));
        if (node === NOWHERE) break;
        const id = pieces.valueAt(node);
        if (id < 0) continue;
        offer(id, start, end, scores[id]!);
        isKnown ||= end === letterEnd;
      }
      if (!isKnown) offer(unknown, start, letterEnd, this.unknownScore);
    }

    const path: Step[] = [];
    for (let step = best[text.length]; step; step = best[step.start]) path.push(step);
    return path.reverse();
  }
}

interface Step {
  id: number;
  start: number;
  end: number;
  /** Of the whole path up to `end`. */
  score: number;
}
