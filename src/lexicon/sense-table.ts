import { getOrCreate, groupBy, range, unique } from '../base/collections.js';
import { pace, turnIsSpent } from '../base/pacing.js';
import type { WordEntry } from '../model/manifest.js';
import { keyOf, normalisePos, type Pos, type Segmenter, type Token } from '../text/analyser.js';
import { Matcher } from '../text/matcher.js';
import { fold } from '../text/tokens.js';
import { type Found, Lexicon, type SenseClass, type SenseDetails } from './lexicon.js';

/** One thing that a spelling can be. */
export interface Reading {
  word: number;
  pos?: Pos;
}

/** The words that a manifest lists. */
export class SenseTable extends Lexicon {
  readonly proposes = false;
  readonly classes: SenseClass[] = [];
  rowCount = 0;
  readonly matcher: Matcher<Reading>;
  private readonly classesByWord: number[][] = [];
  private readonly wordsByKey = new Map<string, number[]>();
  private classesByLemma?: Map<string, number[]>;

  private constructor(
    readonly words: readonly WordEntry[],
    segmenter: Segmenter,
  ) {
    super(segmenter);
    this.matcher = new Matcher(segmenter);
  }

  static async of(words: readonly WordEntry[], segmenter: Segmenter): Promise<SenseTable> {
    const table = new SenseTable(words, segmenter);
    for (const [word, entry] of words.entries()) {
      table.add(word, entry);
      if (turnIsSpent()) await pace();
    }
    return table;
  }

  private add(word: number, { lemma, senses, forms, caseSensitive }: WordEntry): void {
    this.classesByWord.push(range(senses.length, this.classes.length));
    getOrCreate(this.wordsByKey, keyOf(this.segmenter, lemma), () => []).push(word);
    const ranks = new Map<Pos, number>();
    for (const { id, pos, synset, prior, row = this.classes.length, count = 0 } of senses) {
      if (id !== null) ranks.set(pos, (ranks.get(pos) ?? 0) + 1);
      const rank = id === null ? 1 : ranks.get(pos)!;
      this.classes.push({ id, pos, synset, lemma, word, row, prior, rank, count });
      this.rowCount = Math.max(this.rowCount, row + 1);
    }
    for (const [pos, spellings] of Object.entries(forms)) {
      const reading = { word, pos: pos as Pos };
      for (const spelling of spellings) this.matcher.add(spelling, reading, caseSensitive);
    }
  }

  get classCount(): number {
    return this.classes.length;
  }

  classAt(senseClass: number): SenseClass {
    return this.classes[senseClass]!;
  }

  classesOf(word: number): readonly number[] {
    return this.classesByWord[word]!;
  }

  classesOfLemma(lemma: string): readonly number[] {
    this.classesByLemma ??= groupBy(this.classes.keys(), (i) => fold(this.classes[i]!.lemma));
    return this.classesByLemma.get(lemma) ?? [];
  }

  protected describe(senseClass: number): SenseDetails {
    const { word } = this.classAt(senseClass);
    return this.words[word]!.senses[senseClass - this.classesOf(word)[0]!]!;
  }

  found(text: string, tokens: readonly Token[]): Found[] {
    return this.matcher.find(text, tokens).map(({ start, end, values }) => ({
      start,
      end,
      candidates: this.candidatesOf(values),
    }));
  }

  /** The listed senses that the readings allow, and their words' background senses. */
  candidatesOf(readings: readonly Reading[]): number[] {
    const allowed = ({ word, pos }: Reading): number[] =>
      this.classesOf(word).filter((i) => !pos || !this.isListed(i) || this.classes[i]!.pos === pos);
    return unique(readings.flatMap(allowed));
  }

  candidatesOfSpan(surface: string, lemma?: string | null, pos?: string | null): number[] {
    const name = (lemma?.replaceAll('_', ' ') || surface).slice(0, 1000);
    const words = lemma ? this.wordsByKey.get(keyOf(this.segmenter, name)) : undefined;
    const readings = words?.map((word) => ({ word })) ?? this.matcher.lookUp(name);
    const wantedPos = pos && normalisePos(pos);
    const candidates = this.candidatesOf(readings).filter(
      (i) => !wantedPos || !this.isListed(i) || this.classes[i]!.pos === wantedPos,
    );
    return candidates.some((i) => this.isListed(i)) ? candidates : [];
  }
}
