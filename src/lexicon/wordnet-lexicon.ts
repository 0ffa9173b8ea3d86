import { detached, getOrCreate } from '../base/collections.js';
import { NOWHERE } from '../base/flat-trie.js';
import { Recent } from '../base/recent.js';
import { lemmasAround } from '../inventory/inventory.js';
import { loadWordNet, type WordNet } from '../inventory/wordnet.js';
import { normalisePos, type Pos, type Token } from '../text/analyser.js';
import { type English, loadAnalyser } from '../text/english/analyser.js';
import { areApart } from '../text/sentences.js';
import { fold, isCapitalAt } from '../text/tokens.js';
import { type Found, Lexicon, type SenseClass, type SenseDetails } from './lexicon.js';
import { WordNetPhrases } from './wordnet-phrases.js';

/** The two background classes, which are also the head's first rows. The senses and synsets follow them. */
const NO_WORD = 0;
export const NO_PHRASE = 1;
const BACKGROUNDS = 2;

// WordNet knows these only as abbreviations and the like: inch, helium, Oregon. In capitals they may be.
const NEVER_CONTENT = new Set('a an as at he his i in it its me or us who'.split(' '));
const CACHED_KEYS = 20_000;
const CACHED_CLASSES = 2 ** 14;
const CACHED_DESCRIPTIONS = 10_000;
const NONE: readonly never[] = [];

/** A token's key itself, of any part of speech, or a lemma that it may be an inflection of. */
interface Base {
  lemma: string;
  pos: Pos | undefined;
  /** Where the phrases that start with it go on from; see `WordNetPhrases`. */
  phraseNode: number;
}

/** All that a token can be, whatever its context. */
interface Entry {
  bases: Base[];
  candidates: readonly number[];
  isContentOnlyInCapitals: boolean;
}

/**
 * Every word and phrase of WordNet. Opening it parses nothing, and it keeps only what was used
 * lately, as V8 lets a heap grow to several times what is live.
 */
export class WordNetLexicon extends Lexicon {
  readonly proposes = true;
  readonly classCount: number;
  readonly rowCount: number;
  /** By class; 0 until it is asked for. */
  private readonly rows: Int32Array;
  private readonly phrases: WordNetPhrases;
  private readonly entries = new Recent<Entry>(CACHED_KEYS);
  private readonly descriptions = new Recent<SenseDetails>(CACHED_DESCRIPTIONS);
  /** A class has one place here, which it shares with others. */
  private readonly recentClasses = new Array<SenseClass & { number: number }>(CACHED_CLASSES);

  private constructor(
    readonly wordNet: WordNet,
    private readonly english: English,
  ) {
    super(english);
    this.classCount = BACKGROUNDS + wordNet.senseCount;
    this.rowCount = BACKGROUNDS + wordNet.synsetCount;
    this.rows = new Int32Array(this.classCount);
    this.phrases = new WordNetPhrases(wordNet, english);
  }

  static async open(): Promise<WordNetLexicon> {
    return new WordNetLexicon(...(await Promise.all([loadWordNet(), loadAnalyser()])));
  }

  /** By row. */
  synsetIds(): (string | undefined)[] {
    return [...Array(BACKGROUNDS).fill(undefined), ...this.wordNet.synsetIds()];
  }

  found(text: string, tokens: readonly Token[]): Found[] {
    const found: Found[] = [];
    const entries = tokens.map(({ key }) => this.entryOf(key));
    for (let first = 0; first < tokens.length; first++) {
      const { start, end, key } = tokens[first]!;
      const { bases, candidates, isContentOnlyInCapitals } = entries[first]!;
      if (this.opensPhrase(bases, entries[first + 1]?.bases ?? NONE))
        found.push(...this.phrasesAt(first, text, tokens, entries));
      if (candidates.length === 0 || key.length === 1) continue;
      if (!isContentOnlyInCapitals || isCapitalAt(text, end - 1))
        found.push({ start, end, candidates });
    }
    return found;
  }

  candidatesOfSpan(surface: string, lemma?: string | null, pos?: string | null): number[] {
    const named = lemma
      ? this.classesOfLemma(
          fold(lemma.slice(0, 1000))
            .trim()
            .replace(/[\s_]+/g, ' '),
        )
      : [];
    const senses = named.length > 0 ? named : this.readingsOf((lemma || surface).slice(0, 1000));
    const wantedPos = pos && normalisePos(pos);
    return senses.filter(
      (i) => this.isListed(i) && (!wantedPos || this.classAt(i).pos === wantedPos),
    );
  }

  classAt(number: number): SenseClass {
    const place = number % CACHED_CLASSES;
    if (this.recentClasses[place]?.number !== number)
      this.recentClasses[place] = this.readClass(number);
    return this.recentClasses[place]!;
  }

  classesOf(word: number): readonly number[] {
    return this.classesOfLemma(this.classAt(word).lemma);
  }

  classesOfLemma(lemma: string, pos?: Pos): readonly number[] {
    const senses = this.wordNet.senseNumbers(lemma).map((number) => BACKGROUNDS + number);
    return pos ? senses.filter((i) => this.classAt(i).pos === pos) : senses;
  }

  override rowOf(senseClass: number): number {
    this.rows[senseClass] ||= this.classAt(senseClass).row;
    return this.rows[senseClass]!;
  }

  override isListed(senseClass: number): boolean {
    return senseClass >= BACKGROUNDS;
  }

  protected describe(senseClass: number): SenseDetails {
    const { id, lemma, synset: synsetId } = this.classAt(senseClass);
    return this.descriptions.remember(id!, () => {
      const synset = this.wordNet.synset(synsetId!)!;
      const { gloss, supersense } = synset;
      return { gloss, ...lemmasAround(lemma, [synset], this.wordNet), supersense };
    });
  }

  /** The senses of a text that is one word or phrase, in any of its forms. */
  private readingsOf(text: string): readonly number[] {
    const tokens = this.segmenter.tokens(text);
    const entries = tokens.map(({ key }) => this.entryOf(key));
    if (entries.length <= 1) return entries[0]?.candidates ?? [];
    const [longest] = this.phrasesAt(0, text, tokens, entries);
    return longest?.end === tokens.at(-1)!.end ? longest.candidates : [];
  }

  /** Few pairs of words do, and this is far cheaper than following each to its end. */
  private opensPhrase(first: readonly Base[], second: readonly Base[]): boolean {
    for (const { phraseNode } of first) {
      if (phraseNode === NOWHERE) continue;
      for (const { lemma } of second)
        if (this.phrases.through(phraseNode, lemma) !== NOWHERE) return true;
    }
    return false;
  }

  /** Longest first. One word of a phrase may be inflected, and that fixes its part of speech. */
  private phrasesAt(
    first: number,
    text: string,
    tokens: readonly Token[],
    entries: readonly Entry[],
  ): Found[] {
    const sensesByLast = new Map<number, number[]>();
    const follow = (from: number, last: number, pos?: Pos): void => {
      for (const base of entries[last]?.bases ?? NONE) {
        const node = pos && base.pos ? NOWHERE : this.phrases.through(from, base.lemma);
        if (node === NOWHERE || areApart(text, tokens[last - 1]!, tokens[last]!)) continue;
        for (const lemma of this.phrases.lemmasAt(node)) {
          // A possessive is in no token, but "the bank's note" is no bank note.
          const written = text.slice(tokens[first]!.start, tokens[last]!.end);
          if (fold(written).includes("'") && !lemma.includes("'")) continue;
          getOrCreate(sensesByLast, last, () => []).push(
            ...this.classesOfLemma(lemma, pos ?? base.pos),
          );
        }
        follow(this.phrases.gapAfter(node), last + 1, pos ?? base.pos);
      }
    };
    for (const { phraseNode, pos } of entries[first]!.bases) follow(phraseNode, first + 1, pos);
    return [...sensesByLast]
      .filter(([, senses]) => senses.length > 0)
      .sort(([a], [b]) => b - a)
      .map(([last, senses]) => ({
        start: tokens[first]!.start,
        end: tokens[last]!.end,
        candidates: [...this.oneOfEachSynset(senses), NO_PHRASE],
      }));
  }

  private entryOf(token: string): Entry {
    return this.entries.remember(token, this.newEntry);
  }

  private readonly newEntry = (token: string): Entry => {
    const key = detached(token);
    const bases = [{ lemma: key, pos: undefined }, ...this.english.baseForms(key)].map(
      ({ lemma, pos }) => ({ lemma, pos, phraseNode: this.phrases.start(lemma) }),
    );
    const senses: number[] = [];
    // WordNet lists a few numerals, but a number is no word to tell apart.
    for (const { lemma, pos } of /[a-z]/.test(key) ? bases : NONE)
      senses.push(...this.classesOfLemma(lemma, pos));
    return {
      bases,
      candidates: senses.length > 0 ? this.oneOfEachSynset(senses).concat(NO_WORD) : NONE,
      isContentOnlyInCapitals: NEVER_CONTENT.has(key),
    };
  };

  /** The network cannot tell synonyms apart, so the one for which the sense is commoner stands for all. */
  private oneOfEachSynset(senses: readonly number[]): number[] {
    const byRow = new Map<number, number>();
    for (const sense of senses) {
      const { row, count } = this.classAt(sense);
      if (!byRow.has(row) || count > this.classAt(byRow.get(row)!).count) byRow.set(row, sense);
    }
    return [...byRow.values()];
  }

  /** A word's number is that of its first class. */
  private readClass(number: number): SenseClass & { number: number } {
    if (number < BACKGROUNDS) {
      return {
        number,
        id: null,
        pos: 'NOUN',
        synset: undefined,
        lemma: '',
        word: -1,
        row: number,
        prior: 1,
        rank: 1,
        count: 0,
      };
    }
    const { id, pos, synset, place, rank, count, first } = this.wordNet.sense(number - BACKGROUNDS);
    const lemma = this.wordNet.lemmaOf(number - BACKGROUNDS);
    return {
      number,
      id,
      pos,
      synset,
      lemma,
      word: BACKGROUNDS + first,
      row: BACKGROUNDS + place,
      prior: 1,
      rank,
      count,
    };
  }
}
