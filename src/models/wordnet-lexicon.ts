import { detached, getOrCreate, unique } from '../base/collections.js';
import { lemmasAround } from '../inventory/inventory.js';
import { loadWordNet, type WordNet } from '../inventory/wordnet.js';
import { normalisePos, type Pos, type Token } from '../text/analyser.js';
import { type BaseForm, type English, loadAnalyser } from '../text/english/analyser.js';
import { areApart } from '../text/sentences.js';
import { fold } from '../text/tokens.js';
import { type Found, Lexicon, type SenseClass, type SenseDetails } from './lexicon.js';

/** The two background classes, which are also the head's first rows. Each synset has a row after them. */
export const NO_WORD = 0;
export const NO_PHRASE = 1;
const BACKGROUND_ROWS = 2;

// WordNet knows these only as abbreviations and the like: inch, helium, Oregon. In capitals they may be.
const NEVER_CONTENT = new Set('a an as at he his i in it its me or us who'.split(' '));
const MAX_CACHED_KEYS = 200_000;

/** A trie of the phrases that start with one word. */
interface PhraseNode {
  next?: Map<string, PhraseNode>;
  lemmas: string[];
}

/** All that a token can be, whatever its context. */
interface Entry {
  /** The key itself, of any part of speech, and then the lemmas that it may be an inflection of. */
  bases: { lemma: string; pos?: Pos }[];
  candidates: readonly number[];
  /** By base. */
  phrases: (PhraseNode | undefined)[];
}

/** Every word and phrase of WordNet. A word is looked up when first met, so opening parses nothing. */
export class WordNetLexicon extends Lexicon {
  readonly proposes = true;
  readonly rowCount: number;
  readonly classes: SenseClass[] = [NO_WORD, NO_PHRASE].map((row) => ({
    id: null,
    pos: 'NOUN',
    synset: undefined,
    lemma: '',
    word: -1,
    row,
    prior: 1,
    rank: 1,
    count: 0,
  }));
  private readonly classesByWord: number[][] = [];
  private readonly wordOfLemma = new Map<string, number>();
  private readonly phrasesByFirstWord = new Map<string, PhraseNode>();
  private readonly entries = new Map<string, Entry>();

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
      const { phrases, candidates } = entries[first]!;
      if (phrases.length > 0) found.push(...this.phrasesAt(first, text, tokens, entries));
      if (candidates.length === 0 || key.length === 1) continue;
      if (NEVER_CONTENT.has(key) && text.slice(start, end) !== key.toUpperCase()) continue;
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

  details(senseClass: number): SenseDetails {
    const { lemma, synset: id } = this.classes[senseClass]!;
    const synset = this.wordNet.synset(id!)!;
    const { gloss, supersense } = synset;
    return { gloss, ...lemmasAround(lemma, [synset], this.wordNet), supersense };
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
    let sensesByLast: Map<number, number[]> | undefined;
    const follow = (node: PhraseNode, last: number, pos?: Pos): void => {
      for (const lemma of node.lemmas) {
        sensesByLast ??= new Map();
        getOrCreate(sensesByLast, last, () => []).push(...this.sensesOf(lemma, pos));
      }
      for (const base of (node.next && entries[last + 1]?.bases) || []) {
        const next = !(pos && base.pos) && node.next!.get(base.lemma);
        if (next && !areApart(text, tokens[last]!, tokens[last + 1]!))
          follow(next, last + 1, pos ?? base.pos);
      }
    };
    const { bases, phrases } = entries[first]!;
    for (let i = 0; i < phrases.length; i++)
      if (phrases[i]) follow(phrases[i]!, first, bases[i]!.pos);
    if (!sensesByLast) return [];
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
    const known = this.entries.get(token);
    if (known) return known;
    if (this.entries.size > MAX_CACHED_KEYS) this.entries.clear();
    const key = detached(token);
    const inflected: BaseForm[] = this.english.baseForms(key);
    const bases: Entry['bases'] = [{ lemma: key }, ...inflected];
    // WordNet lists a few numerals, but a number is no word to tell apart.
    const senses = /\p{L}/u.test(key)
      ? bases.flatMap(({ lemma, pos }) => this.sensesOf(lemma, pos))
      : [];
    const phrases = bases.map(({ lemma }) => this.phrasesFrom(lemma));
    const entry = {
      bases,
      candidates: senses.length > 0 ? [...this.oneOfEachSynset(senses), NO_WORD] : [],
      phrases: phrases.some(Boolean) ? phrases : [],
    };
    this.entries.set(key, entry);
    return entry;
  }

  /** The network cannot tell synonyms apart, so the one for which the sense is commoner stands for all. */
  private oneOfEachSynset(senses: readonly number[]): number[] {
    const byRow = new Map<number, number>();
    for (const sense of unique(senses)) {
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
    const classes = senses.map(({ id, pos, synset, count = 0 }, i) => {
      rank = pos === senses[i - 1]?.pos ? rank + 1 : 1;
      const row = BACKGROUND_ROWS + this.wordNet.placeOf(synset);
      return this.classes.push({ id, pos, synset, lemma, word, row, prior: 1, rank, count }) - 1;
    });
    this.classesByWord.push(classes);
    this.wordOfLemma.set(lemma, word);
    return word;
  }

  private phrasesFrom(firstWord: string): PhraseNode | undefined {
    const known = this.phrasesByFirstWord.get(firstWord);
    if (known) return known;
    const root: PhraseNode = { lemmas: [] };
    for (const lemma of this.wordNet.phrasesFrom(firstWord)) {
      const keys = /^[a-z -]+$/.test(lemma)
        ? lemma.split(/[ -]/)
        : this.segmenter.tokens(lemma).map(({ key }) => key);
      if (keys.length < 2 || keys[0] !== firstWord) continue;
      let node = root;
      for (const key of keys.slice(1)) {
        node.next ??= new Map();
        node = getOrCreate(node.next, key, () => ({ lemmas: [] }));
      }
      node.lemmas.push(lemma);
    }
    if (!root.next) return undefined;
    this.phrasesByFirstWord.set(firstWord, root);
    return root;
  }
}
