import { groupBy, range, unique } from '../base/collections.js';
import { keyOf, normalisePos, type Pos, type Segmenter, type Token } from '../text/analyser.js';
import { Matcher } from '../text/matcher.js';
import { fold } from '../text/tokens.js';
import { type Found, Lexicon, type SenseClass, type SenseDetails } from './lexicon.js';
import type { SenseEntry, WordEntry } from './manifest.js';

/** One thing that a spelling can be. */
export interface Reading {
  word: number;
  pos?: Pos;
}

/** The words that a manifest lists. */
export class SenseTable extends Lexicon {
  readonly proposes = false;
  readonly classes: (SenseClass & SenseEntry)[] = [];
  readonly rowCount: number;
  private readonly classesByWord: number[][] = [];
  private readonly wordsByKey: Map<string, number[]>;
  private classesByLemma?: Map<string, number[]>;
  readonly matcher: Matcher<Reading>;

  constructor(
    readonly words: readonly WordEntry[],
    segmenter: Segmenter,
  ) {
    super(segmenter);
    this.matcher = new Matcher(segmenter);
    for (const [word, { lemma, senses, forms, caseSensitive }] of words.entries()) {
      this.classesByWord.push(range(senses.length, this.classes.length));
      const ranks = new Map<Pos, number>();
      for (const { row = this.classes.length, count = 0, ...sense } of senses) {
        if (sense.id !== null) ranks.set(sense.pos, (ranks.get(sense.pos) ?? 0) + 1);
        const rank = sense.id === null ? 1 : ranks.get(sense.pos)!;
        this.classes.push({ ...sense, word, lemma, row, rank, count });
      }
      for (const [pos, spellings] of Object.entries(forms)) {
        const reading = { word, pos: pos as Pos };
        for (const spelling of spellings) this.matcher.add(spelling, reading, caseSensitive);
      }
    }
    this.rowCount = this.classes.reduce((count, { row }) => Math.max(count, row + 1), 0);
    this.wordsByKey = groupBy(words.keys(), (word) => keyOf(segmenter, words[word]!.lemma));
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
    return this.classes[senseClass]!;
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

/** The place of the listed sense that a label names: by its id, in any letter case, or its synset. */
export function senseNamed(
  label: string,
  senses: readonly Pick<SenseEntry, 'id' | 'synset'>[],
): number {
  const exact = senses.findIndex(({ id }) => id === label);
  if (exact >= 0) return exact;
  const key = fold(label.trim());
  return senses.findIndex(
    ({ id, synset = '' }) => id !== null && [fold(id), fold(synset)].includes(key),
  );
}
