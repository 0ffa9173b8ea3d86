import { Recent } from '../base/recent.js';
import type { Tokenized } from './tokenizer.js';
import { plainlyTyped } from './typography.js';

const CACHED_LETTERS = 20_000;
const SPACE = 32;

interface WordRules {
  /** Matches each stretch that is normalised on its own. */
  letters: RegExp;
  /** A space in the result ends a word. */
  normalise(letter: string): string;
  /** Appends a word's tokens, with their ranges in the word. */
  splitWord(word: string, tokens: Tokenized): void;
}

/** Turns text into the words that a vocabulary spells, and their tokens' ranges back into the text's. */
export class NormalWords {
  private readonly normals = new Recent<string>(CACHED_LETTERS);
  /** The range in the text that each unit of the open word comes from. */
  private readonly starts: number[] = [];
  private readonly ends: number[] = [];

  constructor(private readonly rules: WordRules) {}

  /** Appends the tokens of a chunk with no white space in it, which stands at `offset`. */
  split(chunk: string, offset: number, tokens: Tokenized): void {
    const { text, origins } = plainlyTyped(chunk);
    let word = '';
    let at = 0;
    for (const letter of text.match(this.rules.letters) ?? []) {
      const normal = this.normals.remember(letter, this.rules.normalise);
      const next = at + letter.length;
      for (let i = 0; i < normal.length; i++) {
        if (normal.charCodeAt(i) === SPACE) {
          this.close(word, tokens);
          word = '';
          continue;
        }
        this.starts[word.length] = offset + (origins?.[at] ?? at);
        this.ends[word.length] = offset + (origins?.[next] ?? next);
        word += normal[i];
      }
      at = next;
    }
    this.close(word, tokens);
  }

  private close(word: string, tokens: Tokenized): void {
    if (word === '') return;
    const first = tokens.ids.length;
    this.rules.splitWord(word, tokens);
    for (let i = first; i < tokens.ids.length; i++) {
      tokens.starts[i] = this.starts[tokens.starts[i]!]!;
      tokens.ends[i] = this.ends[tokens.ends[i]! - 1]!;
    }
  }
}
