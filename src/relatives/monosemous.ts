import { groupBy } from '../base/collections.js';
import { pace } from '../base/pacing.js';
import type { CorpusIndex } from '../corpus/index-corpus.js';
import { type Word2vecRun, type Word2vecSettings, WordVectors } from '../encoders/word-vectors.js';
import type { Inventory } from '../inventory/inventory.js';
import type { TargetSense, TargetWord } from '../inventory/targets.js';
import { type Analyser, keyOf, type Pos } from '../text/analyser.js';
import { type Candidate, type Neighbourhood, neighbourhoodOf } from './candidates.js';
import { NEIGHBOURS, nestScore, type Relative, selectRelatives } from './ranking.js';

/** Monosemous relatives (Bolshina and Loukachevitch): candidates from a thesaurus, ranked on a corpus. */
export class MonosemousRelatives {
  private readonly neighbourhoods = new Map<TargetSense, Neighbourhood>();

  private constructor(private readonly analyser: Analyser) {}

  static async of(
    words: readonly TargetWord[],
    inventory: Inventory,
    analyser: Analyser,
    maxDistance: number,
  ): Promise<MonosemousRelatives> {
    const relatives = new MonosemousRelatives(analyser);
    for (const word of words) {
      for (const sense of word.senses) {
        const neighbourhood = sense.names
          ? { candidates: [], nest: [] }
          : neighbourhoodOf(sense, inventory, maxDistance);
        relatives.neighbourhoods.set(sense, neighbourhood);
        await pace();
      }
      relatives.keepNearestClaims(word);
    }
    return relatives;
  }

  candidatesOf(sense: TargetSense): Candidate[] {
    return this.neighbourhoods.get(sense)!.candidates;
  }

  anyIn({ vocabulary }: CorpusIndex): boolean {
    return [...this.neighbourhoods.values()].some(({ candidates }) =>
      candidates.some(({ lemma }) => vocabulary.countOf(this.termOf(lemma)) > 0),
    );
  }

  /** The phrases that the corpus's index must treat as single terms. */
  *phrases(): Generator<{ lemma: string; pos: Pos }> {
    const seen = new Set<string>();
    for (const { candidates, nest } of this.neighbourhoods.values()) {
      const nestWords = nest.flatMap(({ lemmas, pos }) => lemmas.map((lemma) => ({ lemma, pos })));
      for (const entry of [...candidates, ...nestWords]) {
        if (!seen.has(entry.lemma) && /\P{L}/u.test(this.termOf(entry.lemma))) yield entry;
        seen.add(entry.lemma);
      }
    }
  }

  /** Each sense's usable relatives that occur in the corpus, best first by a word2vec trained on it. */
  async rank(
    index: CorpusIndex,
    settings: Word2vecSettings,
    run: Word2vecRun,
  ): Promise<Map<TargetSense, Relative[]>> {
    const { threads, watch } = run;
    const vectors = await WordVectors.train(index, settings, run);
    const terms = new Set<string>();
    for (const { candidates } of this.neighbourhoods.values()) {
      for (const { lemma } of candidates) terms.add(this.termOf(lemma));
      await pace(watch.signal);
    }
    const neighbours = await vectors.neighbours(terms, NEIGHBOURS, threads, watch);

    const ranked = new Map<TargetSense, Relative[]>();
    for (const [sense, { candidates, nest }] of this.neighbourhoods) {
      const nestTerms = nest.map((synset) => synset.lemmas.map((lemma) => this.termOf(lemma)));
      const scored = candidates.map((candidate) => {
        const term = this.termOf(candidate.lemma);
        return {
          ...candidate,
          count: index.vocabulary.countOf(term),
          score: nestScore(neighbours.get(term), nestTerms),
        };
      });
      ranked.set(sense, selectRelatives(scored.filter(({ count }) => count > 0)));
      await pace(watch.signal);
    }
    return ranked;
  }

  private termOf(lemma: string): string {
    return keyOf(this.analyser, lemma);
  }

  /** A word that is near two senses tells them apart only if it is nearer to one. */
  private keepNearestClaims(word: TargetWord): void {
    const claims = word.senses.flatMap((sense) =>
      // The half link lets a listed sense win a tie with a background one.
      this.candidatesOf(sense).map((candidate) => ({
        sense,
        candidate,
        distance: candidate.distance + (sense.id === null ? 0.5 : 0),
      })),
    );
    for (const sense of word.senses) this.neighbourhoods.get(sense)!.candidates = [];
    const ownTerm = this.termOf(word.lemma);
    for (const [term, rivals] of groupBy(claims, ({ candidate }) => this.termOf(candidate.lemma))) {
      const nearest = rivals.reduce((a, b) => (b.distance < a.distance ? b : a));
      const isTied = rivals.some(
        ({ sense, distance }) => sense !== nearest.sense && distance === nearest.distance,
      );
      if (!isTied && term !== ownTerm && !this.analyser.isFunctionWord(term)) {
        this.candidatesOf(nearest.sense).push(nearest.candidate);
      }
    }
  }
}
