// WordNet's lexicon, with its supplement, as English is written: accents, hyphens and split verbs.
import { sum, unique } from '../base/collections.js';
import type { Inventory } from '../inventory/inventory.js';
import type { NewSynset } from '../inventory/supplement.js';
import type { Analyser, BaseForm, Token } from '../text/analyser.js';
import { PARTICLES, PREFIXES, variantsOf, withoutAccents } from '../text/english/variants.js';
import { describeSense, entriesOfInventory, inventoryWord, type WordEntry } from './entries.js';
import {
  type Found,
  Lexicon,
  NOT_A_PHRASE,
  NOT_A_WORD,
  SHARED_ROWS,
  type TokenType,
} from './lexicon.js';
import { type OpenTables, withRowsBelow } from './tables.js';

/** The backgrounds' rows and WordNet's. The supplement's come after them, one a line. */
export const WORDNET_ROWS = SHARED_ROWS + 117_659;

const LONGEST_OBJECT_WORDS = 6;
const LONGEST_HYPHENATED_WORDS = 3;
// Writers keep a hyphen to tell `re-sign` from a word as common as `resign`.
const COMMON_COUNT = 5;
const HYPHEN = /^[-‐‑]$/;

export class EnglishLexicon extends Lexicon {
  /** Only a model that has learned the supplement has learned split verbs too. */
  private readonly findsSplitVerbs: boolean;

  constructor(tables: OpenTables, english: Analyser, supplementRows = 0) {
    const baseForms = (key: string): BaseForm[] => {
      // Shorter words with accents are other languages' particles: à, où.
      const bare = withoutAccents(key);
      const plain = bare.length > 2 ? bare : key;
      const bases = english.baseForms(plain);
      return plain === key ? bases : [{ lemma: plain }, ...bases];
    };
    const inflections = { baseForms, isAlwaysFunctionWord: english.isAlwaysFunctionWord };
    super(withRowsBelow(tables, WORDNET_ROWS + supplementRows), english, inflections);
    this.findsSplitVerbs = supplementRows > 0;
  }

  override isInSupplement(senseClass: number): boolean {
    return this.rowOf(senseClass) >= WORDNET_ROWS;
  }

  override candidatesOfParts([verb = '', particle = '']: readonly string[]): readonly number[] {
    const [first, second] = this.segmenter.tokens(`${verb} ${particle}`);
    return (first && second && this.splitVerbsOf(this.typeOf(first.key)).get(second.key)) || [];
  }

  protected override findAt(
    first: number,
    text: string,
    tokens: readonly Token[],
    types: readonly TokenType[],
    found: Found[],
  ): void {
    const [token, before] = [tokens[first]!, found.length];
    this.findPhrases(first, text, tokens, types, found);
    if (this.findsSplitVerbs) this.findSplitVerbs(first, tokens, types[first]!, found);
    if (isHyphenated(text, token, tokens[first + 1])) {
      this.findHyphenated(first, text, tokens, found, before);
      if (PREFIXES.has(token.key)) return;
    }
    this.findWord(token, text, types[first]!, found);
  }

  /** `co-operate` is `cooperate`. Those of `found` from `before` on start at the same token. */
  private findHyphenated(
    first: number,
    text: string,
    tokens: readonly Token[],
    found: Found[],
    before: number,
  ): void {
    if (first > 0 && isHyphenated(text, tokens[first - 1]!, tokens[first])) return;
    let last = first + 1;
    while (isHyphenated(text, tokens[last]!, tokens[last + 1]))
      if (++last - first >= LONGEST_HYPHENATED_WORDS) return;
    const key = tokens
      .slice(first, last + 1)
      .map(({ key }) => key)
      .join('');
    const closed = this.typeOf(key).candidates.filter((i) => this.isListed(i));
    if (closed.length === 0) return;
    const count = sum(closed.map((i) => this.classAt(i).count));
    if (tokens[first]!.key === 're' && /^re[^aeiou]/.test(key) && count >= COMMON_COUNT) return;

    const [start, end] = [tokens[first]!.start, tokens[last]!.end];
    let place = before;
    while (place < found.length && found[place]!.end > end) place++;
    const open = found[place]?.end === end ? found.splice(place, 1)[0]!.candidates : [];
    // A spelling with the hyphen, where WordNet has one, stands for its synset.
    const rows = open.map((i) => this.rowOf(i));
    const senses = [...open, ...closed.filter((i) => !rows.includes(this.rowOf(i)))];
    const candidates = [...senses.filter((i) => this.isListed(i)), NOT_A_WORD];
    found.splice(place, 0, { start, end, candidates });
  }

  private findSplitVerbs(
    verb: number,
    tokens: readonly Token[],
    type: TokenType,
    found: Found[],
  ): void {
    const phrases = this.splitVerbsOf(type);
    if (phrases.size === 0) return;
    const { start, end } = tokens[verb]!;
    const last = Math.min(tokens.length - 1, verb + 1 + LONGEST_OBJECT_WORDS);
    let previous: string | undefined;
    for (let i = verb + 1; i <= last && tokens[i]!.isWord; i++) {
      const particle = tokens[i]!;
      const candidates = phrases.get(particle.key);
      if (!candidates || particle.key === previous) continue;
      previous = particle.key;
      if (i === verb + 1) continue;
      const parts = [tokens[verb]!, particle].map(({ start, end }) => ({ start, end }));
      found.push({ start, end, candidates, parts });
    }
  }

  /** By particle, the candidates of the phrases that a token can be the verb of. */
  private splitVerbsOf(type: TokenType): ReadonlyMap<string, readonly number[]> {
    if (type.splitVerbs) return type.splitVerbs;
    const verbs = type.bases.filter(
      ({ lemma, pos }) => lemma !== 'be' && (pos ?? 'VERB') === 'VERB',
    );
    const phrases = new Map<string, readonly number[]>();
    for (const particle of verbs.some(this.spellings.opensAnyPhrase) ? PARTICLES : []) {
      const spellings = verbs.flatMap((verb) => this.spellings.ofPair(verb, particle, 'VERB'));
      if (spellings.length > 0) phrases.set(particle, this.candidatesOf(spellings, NOT_A_PHRASE));
    }
    type.splitVerbs = phrases.size > 0 ? phrases : NO_PHRASES;
    return type.splitVerbs;
  }
}

const NO_PHRASES = new Map<string, never>();

function isHyphenated(text: string, token: Token, next?: Token): boolean {
  return next?.start === token.end + 1 && text[token.end] !== ' ' && HYPHEN.test(text[token.end]!);
}

/** WordNet's words, and then a word for each of the supplement's, in the order of their rows. */
export function* englishEntries(
  wordNet: Inventory,
  supplement: readonly NewSynset[],
  english: Analyser,
): Generator<WordEntry> {
  const isWord = (spelling: string): boolean =>
    english.isFunctionWord(spelling) ||
    [{ lemma: spelling }, ...english.baseForms(spelling)].some(
      ({ lemma }) => wordNet.senses(lemma).length > 0,
    );
  const withVariants = (entry: WordEntry): WordEntry => {
    const variants = variantsOf(entry.lemma, isWord);
    const forms = Object.entries(entry.forms).map(([pos, own]) => [
      pos,
      unique([...own, ...variants]),
    ]);
    return { ...entry, forms: Object.fromEntries(forms) };
  };
  for (const entry of entriesOfInventory(wordNet, SHARED_ROWS)) yield withVariants(entry);
  for (const [line, synset] of supplement.entries()) {
    for (const { id, pos, lemma } of synset.senses) {
      const described = describeSense(lemma, [synset], wordNet);
      const sense = { id, pos, ...described, row: WORDNET_ROWS + line, prior: 1 };
      yield withVariants(inventoryWord(lemma, [sense]));
    }
  }
}
