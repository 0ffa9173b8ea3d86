import { groupBy } from '../base/collections.js';
import { FlatTrie, NOWHERE, ROOT } from '../base/flat-trie.js';
import type { WordNet } from '../inventory/wordnet.js';
import type { Segmenter } from '../text/analyser.js';

// All of WordNet's phrases take about two thirds of this.
const NODES = 900_000;
const SPACE = 32;

/** WordNet's phrases, word by word. Those that start with a word are read when it is first met. */
export class WordNetPhrases {
  /**
   * A key is a phrase's words, and then the control character 0, 1 or 2 that tells apart the few lemmas
   * with the same words, such as "well known" and "well-known". Its value is the lemma's first sense.
   */
  private readonly trie = FlatTrie.withRoomFor(NODES);

  constructor(
    private readonly wordNet: WordNet,
    private readonly segmenter: Segmenter,
  ) {}

  /** Where the second words go on from. NOWHERE if no phrase starts with this one. */
  start(word: string): number {
    const find = (): number => this.gapAfter(this.through(ROOT, word));
    const known = find();
    if (known !== NOWHERE) return known;
    this.read(word);
    return find();
  }

  /** NOWHERE if no phrase goes on with the word, or with a longer one that begins like it. */
  through(gap: number, word: string): number {
    return this.trie.after(gap, word);
  }

  gapAfter(node: number): number {
    return this.trie.next(node, SPACE);
  }

  /** Of the phrases that end at a node. */
  lemmasAt(node: number): string[] {
    const lemmas: string[] = [];
    for (;;) {
      const sense = this.trie.valueAt(this.trie.next(node, lemmas.length));
      if (sense < 0) return lemmas;
      lemmas.push(this.wordNet.lemmaOf(sense));
    }
  }

  private read(word: string): void {
    const wordsOf = (lemma: string): string =>
      /^[a-z -]+$/.test(lemma)
        ? lemma.replaceAll('-', ' ')
        : this.segmenter
            .tokens(lemma)
            .map(({ key }) => key)
            .join(' ');
    const phrases = groupBy(this.wordNet.phrasesFrom(word), (sense) =>
      wordsOf(this.wordNet.lemmaOf(sense)),
    );
    for (const [words, senses] of phrases) {
      if (!words.startsWith(`${word} `)) continue;
      for (const [count, sense] of senses.entries())
        this.trie.set(words + String.fromCharCode(count), sense);
    }
  }
}
