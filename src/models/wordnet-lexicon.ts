import { detached, getOrCreate } from '../base/collections.js';
import { Recent } from '../base/recent.js';
import { lemmasAround } from '../inventory/inventory.js';
import { loadWordNet, type WordNet } from '../inventory/wordnet.js';
import { normalisePos, type Pos, type Token } from '../text/analyser.js';
import { type English, loadAnalyser } from '../text/english/analyser.js';
import { areApart } from '../text/sentences.js';
import { fold, isCapitalAt } from '../text/tokens.js';
import { type Found, Lexicon, type SenseClass, type SenseDetails } from './lexicon.js';

/** The two background classes, which are also the head's first rows. Each synset has a row after them. */
const NO_WORD = 0;
export const NO_PHRASE = 1;
const BACKGROUND_ROWS = 2;

// WordNet knows these only as abbreviations and the like: inch, helium, Oregon. In capitals they may be.
const NEVER_CONTENT = new Set('a an as at he his i in it its me or us who'.split(' '));
const CACHED_KEYS = 40_000;
const CACHED_DESCRIPTIONS = 10_000;
const NONE: readonly never[] = [];

/** A trie of the phrases that start with one word. */
interface PhraseNode {
  next?: Map<string, PhraseNode>;
  lemmas: readonly string[];
}

/** A token's key itself, of any part of speech, or a lemma that it may be an inflection of. */
interface Base {
  lemma: string;
  pos: Pos | undefined;
  /** The second words of the phrases that start with it. */
  phrases: Map<string, PhraseNode> | undefined;
}

/** All that a token can be, whatever its context. */
interface Entry {
  bases: Base[];
  candidates: readonly number[];
  isContentOnlyInCapitals: boolean;
}

/** Every word and phrase of WordNet. A word is looked up when first met, so opening parses nothing. */
export class WordNetLexicon extends Lexicon {
  readonly proposes = true;
  readonly rowCount: number;
  readonly classes: SenseClass[] = [NO_WORD, NO_PHRASE].map((row) =>
    this.numbered({
      id: null,
      pos: 'NOUN',
      synset: undefined,
      lemma: '',
      word: -1,
      row,
      prior: 1,
      rank: 1,
      count: 0,
    }),
  );
  private readonly classesByWord: number[][] = [];
  private readonly wordOfLemma = new Map<string, number>();
  private readonly phrasesByFirstWord = new Map<string, Base['phrases']>();
  private readonly entries = new Recent<Entry>(CACHED_KEYS);
  private readonly descriptions = new Recent<SenseDetails>(CACHED_DESCRIPTIONS);

  private constructor(
    readonly wordNet: WordNet,
    private readonly english: English,
  ) {
    super(english);
    this.rowCount = BACKGROUND_ROWS + wordNet.synsetCount;
  }

  static async open(): Promise<WordNetLexicon> {
    return new WordNetLexicon(...(await Promise.all([loadWordNet(), loadAnalyser()])));
  }

  /** By row. */
  synsetIds(): (string | undefined)[] {
    return [...Array(BACKGROUND_ROWS).fill(undefined), ...this.wordNet.synsetIds()];
  }

  found(text: string, tokens: readonly Token[]): Found[] {
    const found: Found[] = [];
    const entries = tokens.map(({ key }) => this.entryOf(key));
    for (let first = 0; first < tokens.length; first++) {
      const { start, end, key } = tokens[first]!;
      const { bases, candidates, isContentOnlyInCapitals } = entries[first]!;
      if (opensPhrase(bases, entries[first + 1]?.bases ?? NONE))
        found.push(...this.phrasesAt(first, text, tokens, entries));
      if (candidates.length === 0 || key.length === 1) continue;
      if (!isContentOnlyInCapitals || isCapitalAt(text, end - 1))
        found.push({ start, end, candidates });
    }
    return found;
  }

  candidatesOfSpan(surface: string, lemma?: string | null, pos?: string | null): number[] {
    const named = lemma
      ? this.sensesOf(
          fold(lemma.slice(0, 1000))
            .trim()
            .replace(/[\s_]+/g, ' '),
        )
      : [];
    const senses = named.length > 0 ? named : this.readingsOf((lemma || surface).slice(0, 1000));
    const wantedPos = pos && normalisePos(pos);
    return senses.filter(
      (i) => this.isListed(i) && (!wantedPos || this.classes[i]!.pos === wantedPos),
    );
  }

  classesOf(word: number): readonly number[] {
    return this.classesByWord[word]!;
  }

  protected describe(senseClass: number): SenseDetails {
    const { id, lemma, synset: synsetId } = this.classes[senseClass]!;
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

  /** Longest first. One word of a phrase may be inflected, and that fixes its part of speech. */
  private phrasesAt(
    first: number,
    text: string,
    tokens: readonly Token[],
    entries: readonly Entry[],
  ): Found[] {
    const sensesByLast = new Map<number, number[]>();
    const follow = (nodes: Base['phrases'], last: number, pos?: Pos): void => {
      for (const base of (nodes && entries[last]?.bases) ?? NONE) {
        const node = pos && base.pos ? undefined : nodes!.get(base.lemma);
        if (!node || areApart(text, tokens[last - 1]!, tokens[last]!)) continue;
        for (const lemma of node.lemmas) {
          // A possessive is in no token, but "the bank's note" is no bank note.
          const written = text.slice(tokens[first]!.start, tokens[last]!.end);
          if (fold(written).includes("'") && !lemma.includes("'")) continue;
          getOrCreate(sensesByLast, last, () => []).push(...this.sensesOf(lemma, pos ?? base.pos));
        }
        follow(node.next, last + 1, pos ?? base.pos);
      }
    };
    for (const { phrases, pos } of entries[first]!.bases) follow(phrases, first + 1, pos);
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
      ({ lemma, pos }) => ({ lemma, pos, phrases: this.phrasesFrom(lemma) }),
    );
    const senses: number[] = [];
    // WordNet lists a few numerals, but a number is no word to tell apart.
    for (const { lemma, pos } of /[a-z]/.test(key) ? bases : NONE)
      senses.push(...this.sensesOf(lemma, pos));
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
      const { row, count } = this.classes[sense]!;
      if (count > (this.classes[byRow.get(row) ?? -1]?.count ?? -1)) byRow.set(row, sense);
    }
    return [...byRow.values()];
  }

  private sensesOf(lemma: string, pos?: Pos): readonly number[] {
    const word = this.wordOfLemma.get(lemma) ?? this.addWord(lemma);
    const senses = word === undefined ? [] : this.classesByWord[word]!;
    return pos ? senses.filter((i) => this.classes[i]!.pos === pos) : senses;
  }

  private addWord(given: string): number | undefined {
    const senses = this.wordNet.senses(given);
    if (senses.length === 0) return undefined;
    const [lemma, word] = [detached(given), this.classesByWord.length];
    let rank = 0;
    const classes = senses.map(({ id, pos, synset, count, place }, i) => {
      rank = pos === senses[i - 1]?.pos ? rank + 1 : 1;
      const row = BACKGROUND_ROWS + place;
      return (
        this.classes.push(
          this.numbered({ id, pos, synset, lemma, word, row, prior: 1, rank, count }),
        ) - 1
      );
    });
    this.classesByWord.push(classes);
    this.wordOfLemma.set(lemma, word);
    return word;
  }

  private phrasesFrom(firstWord: string): Base['phrases'] {
    const known = this.phrasesByFirstWord.get(firstWord);
    if (known) return known;
    const root: PhraseNode = { lemmas: NONE };
    for (const lemma of this.wordNet.phrasesFrom(firstWord)) {
      const keys = /^[a-z -]+$/.test(lemma)
        ? lemma.split(/[ -]/)
        : this.segmenter.tokens(lemma).map(({ key }) => key);
      if (keys.length < 2 || keys[0] !== firstWord) continue;
      let node = root;
      for (const key of keys.slice(1)) {
        node.next ??= new Map();
        node = getOrCreate(node.next, key, () => ({ lemmas: NONE }));
      }
      node.lemmas = node.lemmas.concat(lemma); // `push` would reserve room for sixteen more
    }
    if (root.next) this.phrasesByFirstWord.set(firstWord, root.next);
    return root.next;
  }
}

/** Few pairs of words do, and this is far cheaper than following the trie. */
function opensPhrase(first: readonly Base[], second: readonly Base[]): boolean {
  for (const { phrases } of first) {
    if (phrases) for (const { lemma } of second) if (phrases.has(lemma)) return true;
  }
  return false;
}
