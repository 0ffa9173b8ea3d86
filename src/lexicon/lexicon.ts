import { detached, range, unique } from '../base/collections.js';
import { Recent } from '../base/recent.js';
import { keyOf, normalisePos, type Range, type Segmenter, type Token } from '../text/analyser.js';
import type { Inflections } from '../text/inflections/stored.js';
import { areApart } from '../text/sentences.js';
import { fold, isCapitalAt } from '../text/tokens.js';
import { fitsPos, type SenseEntry, type WordEntry } from './entries.js';
import { SenseClasses } from './senses.js';
import { type Base, fitsCase, Spellings } from './spellings.js';
import {
  compileTables,
  type OpenTables,
  openTables,
  type Spelling,
  type Tables,
} from './tables.js';

// Among all the words of a language, much that is spelled like one is none. These classes say so.
export const [NOT_A_WORD, NOT_A_PHRASE] = [0, 1];
export const NAME_GLOSS = 'a name or a grammatical word';
const SHARED_BACKGROUNDS = [NAME_GLOSS, 'words that form no set phrase'].map(
  (gloss): SenseEntry => ({ id: null, pos: 'NOUN', gloss, synonyms: [], hypernyms: [], prior: 1 }),
);
/** The rows of a whole inventory's synsets come after these. */
export const SHARED_ROWS = SHARED_BACKGROUNDS.length;

const CACHED_KEYS = 20_000;
const LONGEST_NAME_CHARS = 1000;
const NONE: readonly never[] = [];

/** A stretch of text that may be a use of a known word or phrase. */
export interface Found extends Range {
  candidates: readonly number[];
  /** Of a phrase whose words stand apart. The range is then that of its verb. */
  parts?: Range[];
}

/** All that a token can be, whatever its context. */
export interface TokenType {
  bases: Base[];
  candidates: readonly number[];
  /** Where its letter case decides among its spellings, these stand in for the candidates. */
  caseSensitive?: Spelling[];
  isFound: 'always' | 'in capitals' | 'never';
  splitVerbs?: ReadonlyMap<string, readonly number[]>;
}

/** Finds a model's words in text, and lists the senses that each can have. */
export class Lexicon extends SenseClasses {
  protected readonly spellings: Spellings;
  private readonly types = new Recent<TokenType>(CACHED_KEYS);

  /**
   * With `inflections`, the tables hold a whole inventory and no inflected form. The lexicon then
   * finds all that may be a word or phrase, overlaps too, and the network turns down what is none.
   */
  constructor(
    tables: OpenTables,
    readonly segmenter: Segmenter,
    private readonly inflections?: Inflections,
  ) {
    super(tables);
    this.spellings = new Spellings(tables);
  }

  static async ofWords(words: Iterable<WordEntry>, segmenter: Segmenter): Promise<Lexicon> {
    return new Lexicon(openTables(await compileTables(words, segmenter)), segmenter);
  }

  /** The words that were listed one by one, with their listed senses. A whole inventory has none. */
  listedWords(): { lemma: string; senses: SenseEntry[] }[] {
    return range(this.inflections ? 0 : this.wordCount).map((word) => ({
      lemma: this.lemmaOf(word),
      senses: this.classesOf(word).flatMap((senseClass) => {
        const { id, pos, synset, prior, count } = this.classAt(senseClass);
        return id === null ? [] : { id, pos, synset, ...this.details(senseClass), prior, count };
      }),
    }));
  }

  /** In the order of the text, and the longer first of two that start together. */
  find(text: string, tokens: readonly Token[]): Found[] {
    const found: Found[] = [];
    const types = tokens.map(({ key }) => this.typeOf(key));
    for (let first = 0; first < tokens.length; first++) {
      // No class could turn a listed phrase down, so the longest wins.
      const phrase = !this.inflections && this.phrasesAt(first, text, tokens, types)[0];
      if (!phrase) {
        this.findAt(first, text, tokens, types, found);
        continue;
      }
      found.push(phrase);
      first = phrase.last;
    }
    return found;
  }

  wouldFind(form: string): boolean {
    const text = form.slice(0, LONGEST_NAME_CHARS);
    return this.find(text, this.segmenter.tokens(text)).length > 0;
  }

  /** The candidates of a text that is one word or phrase, in any of its forms. */
  candidatesOfForm(form: string): readonly number[] {
    const text = form.slice(0, LONGEST_NAME_CHARS);
    const tokens = this.segmenter.tokens(text);
    const types = tokens.map(({ key }) => this.typeOf(key));
    if (tokens.length <= 1)
      return types[0] ? this.candidatesOfWord(types[0], text, tokens[0]!) : [];
    const found: Found[] = [];
    this.findAt(0, text, tokens, types, found);
    return found[0]?.end === tokens.at(-1)!.end ? found[0].candidates : [];
  }

  /** The candidates of a phrase whose words stand apart. */
  candidatesOfParts(_words: readonly string[]): readonly number[] {
    return NONE;
  }

  /** Whether a sense is one of those that the English model knows besides WordNet's. */
  isInSupplement(_senseClass: number): boolean {
    return false;
  }

  /** The candidates of a span that someone else found. None if the model does not know the word. */
  candidatesOfSpan(surface: string, lemma?: string | null, pos?: string | null): number[] {
    const name = lemma?.slice(0, LONGEST_NAME_CHARS).replace(/[\s_]+/g, ' ');
    const named = name ? this.classesOfLemma(name.trim()) : NONE;
    const wantedPos = pos && normalisePos(pos);
    const isName = isProperNoun(pos);
    const candidates = (named.length > 0 ? named : this.candidatesOfForm(name || surface)).filter(
      (senseClass) => {
        if (!this.isListed(senseClass)) return !this.inflections;
        const sense = this.classAt(senseClass);
        return fitsPos(sense.pos, wantedPos) && !(isName && sense.isCommonWord);
      },
    );
    return candidates.some((senseClass) => this.isListed(senseClass)) ? candidates : [];
  }

  /** In any letter case. */
  classesOfLemma(lemma: string): number[] {
    const words = this.spellings.wordsWithLemma(keyOf(this.segmenter, lemma));
    // "well known" and "well-known" share a key, and a whole inventory may have both.
    const exact = words.filter((word) => fold(this.lemmaOf(word)) === fold(lemma));
    return (exact.length > 0 || this.inflections ? exact : words).flatMap((i) => this.classesOf(i));
  }

  /** Appends all that starts at one token. */
  protected findAt(
    first: number,
    text: string,
    tokens: readonly Token[],
    types: readonly TokenType[],
    found: Found[],
  ): void {
    this.findPhrases(first, text, tokens, types, found);
    this.findWord(tokens[first]!, text, types[first]!, found);
  }

  protected findPhrases(
    first: number,
    text: string,
    tokens: readonly Token[],
    types: readonly TokenType[],
    found: Found[],
  ): void {
    for (const phrase of this.phrasesAt(first, text, tokens, types)) found.push(phrase);
  }

  protected findWord(token: Token, text: string, type: TokenType, found: Found[]): void {
    const { start, end } = token;
    const { isFound } = type;
    if (isFound === 'never' || (isFound === 'in capitals' && !isCapitalAt(text, end - 1))) return;
    const candidates = this.candidatesOfWord(type, text, token);
    if (candidates.length > 0) found.push({ start, end, candidates });
  }

  private candidatesOfWord(type: TokenType, text: string, token: Token): readonly number[] {
    if (!type.caseSensitive) return type.candidates;
    const fitting = type.caseSensitive.filter((spelling) => fitsCase(spelling, text, [token]));
    return this.candidatesOf(fitting, NOT_A_WORD);
  }

  private phrasesAt(
    first: number,
    text: string,
    tokens: readonly Token[],
    types: readonly TokenType[],
  ): readonly (Found & { last: number })[] {
    if (!this.spellings.opensPhrase(types[first]!.bases, types[first + 1]?.bases ?? NONE))
      return NONE;
    return this.spellings.ofPhrases(types, first).flatMap(([last, spellings]) => {
      const words = tokens.slice(first, last + 1);
      const fitting = spellings.filter((spelling) =>
        this.inflections
          ? isWrittenAsOne(this.lemmaOf(spelling[0]), text, words)
          : fitsCase(spelling, text, words),
      );
      if (fitting.length === 0) return [];
      const candidates = this.candidatesOf(fitting, NOT_A_PHRASE);
      return { start: tokens[first]!.start, end: tokens[last]!.end, candidates, last };
    });
  }

  protected typeOf(key: string): TokenType {
    return this.types.remember(key, this.newType);
  }

  private readonly newType = (token: string): TokenType => {
    const { inflections } = this;
    const key = detached(token);
    const forms = [{ lemma: key }, ...(inflections?.baseForms(key) ?? NONE)];
    const bases = forms.map((form) => this.spellings.baseOf(form));
    // A wordnet lists a few numerals, and the letters, but those are no words to tell apart.
    const isNumeral = inflections && !/\p{L}/u.test(key);
    const spellings = isNumeral ? [] : bases.flatMap((base) => this.spellings.ofWord(base));
    const isLetter =
      inflections &&
      key.length === 1 &&
      key !== key.toUpperCase() &&
      spellings.every(([word]) => this.lemmaOf(word).length <= 2); // Italian's è is a verb
    const needsCapitals = inflections?.isAlwaysFunctionWord(key);
    return {
      bases,
      candidates: this.candidatesOf(spellings, NOT_A_WORD),
      caseSensitive: spellings.some(([, , exact]) => exact) ? spellings : undefined,
      isFound: isLetter ? 'never' : needsCapitals ? 'in capitals' : 'always',
      splitVerbs: undefined,
    };
  };

  /** The listed senses that some spellings allow, and the background senses that compete with them. */
  protected candidatesOf(
    spellings: readonly Spelling[],
    sharedBackground: number,
  ): readonly number[] {
    if (spellings.length === 0) return NONE;
    const senses = spellings.flatMap(([word, pos]) =>
      this.classesOf(word).filter((i) => !this.isListed(i) || this.classAt(i).pos === pos),
    );
    if (!this.inflections) return unique(senses);
    // The network cannot tell synonyms apart, so the one for which the sense is commoner stands for all.
    const byRow = new Map<number, number>();
    for (const sense of senses) {
      const { row, count } = this.classAt(sense);
      if (!byRow.has(row) || count > this.classAt(byRow.get(row)!).count) byRow.set(row, sense);
    }
    return [...byRow.values()].concat(sharedBackground);
  }
}

export function isProperNoun(tag?: string | null): boolean {
  return tag?.trim().toUpperCase() === 'PROPN';
}

/** A sense with no `row` has one of its own, in order, after the shared ones. */
export function compileInventory(
  words: Iterable<WordEntry>,
  segmenter: Segmenter,
): Promise<Tables> {
  return compileTables(words, segmenter, SHARED_BACKGROUNDS);
}

/** A possessive is in no token, but "the bank's note" is no bank note. Nor are two columns a phrase. */
function isWrittenAsOne(lemma: string, text: string, words: readonly Token[]): boolean {
  const written = fold(text.slice(words[0]!.start, words.at(-1)!.end));
  if (written.includes("'") && !fold(lemma).includes("'")) return false;
  return words.every((word, i) => i === 0 || !areApart(text, words[i - 1]!, word));
}
