import { argmax, getOrCreate, groupBy, mean, sum } from '../base/collections.js';
import type { Usage } from '../text/analyser.js';

/** A gold span, and what the model made of it. */
export interface Outcome {
  set: string;
  /** Its part of a set that joins several. */
  subset?: string;
  lemma: string;
  pos: string;
  gold: string[];
  sense: string | null;
  confidence: number;
  firstSense?: string;
  isPolysemous?: boolean;
  /** Kept for mistakes only. */
  usage?: Usage;
}

type Group = readonly Outcome[];

export interface Scores {
  count: number;
  /** Right answers over answers given. */
  precision: number;
  /** Right answers over gold spans: the accuracy. */
  recall: number;
  f1: number;
  /** The mean of the gold senses' F1. */
  macroF1: number;
}

/** The model's scores, beside a baseline's and a ceiling. */
export interface Comparison extends Scores {
  /** The baseline: always gives the first listed sense of the word and part of speech. */
  firstSense: Scores;
  /**
   * The most that one sense for each word could score. That sense is read from the gold answers
   * themselves, so this is no baseline, and a good model may fall short of it.
   */
  mostFrequentSense: Scores & { isCeiling: true };
}

export interface Evaluation {
  pooled: Comparison;
  meanOverWords: Comparison;
  /** Words with several listed senses of their part of speech. Missing if there are none. */
  polysemous?: Comparison;
  /** Spans that the first sense gets wrong. Missing if there are none. */
  notFirstSense?: Comparison;
  /** The mean gap between confidence and accuracy, over ten bins of confidence. */
  calibrationError: number;
  words: Record<string, Comparison>;
  partsOfSpeech: Record<string, Comparison>;
  /** Each file, and each subset of a file that joins several. */
  sets: Record<string, Comparison>;
}

export function isCorrect({ gold, sense }: Pick<Outcome, 'gold' | 'sense'>): boolean {
  return sense !== null && gold.includes(sense);
}

/** Of several right senses, the one that was given; else the first. */
export function goldSense(outcome: Pick<Outcome, 'gold' | 'sense'>): string {
  return isCorrect(outcome) ? outcome.sense! : outcome.gold[0]!;
}

/** Gives the answer that is scored: the model's, or that of a rule to compare it with. */
type Answerer = (outcome: Outcome) => string | null | undefined;

export function score(outcomes: Group): Evaluation {
  const commonest = mostFrequentSense(outcomes);
  const compare = (group: Group): Comparison =>
    comparison(
      scoresOf(group, ({ sense }) => sense),
      scoresOf(group, ({ firstSense }) => firstSense),
      scoresOf(group, commonest),
    );
  const compareEach = (groups: Iterable<[string, Group]>): Record<string, Comparison> =>
    Object.fromEntries([...groups].map(([key, group]) => [key, compare(group)]));
  const compareIfAny = (group: Group): Comparison | undefined =>
    group.length > 0 ? compare(group) : undefined;

  const words = compareEach(groupBy(outcomes, ({ lemma }) => lemma));
  const perWord = Object.values(words);
  return {
    pooled: compare(outcomes),
    meanOverWords: comparison(
      averaged(perWord),
      averaged(perWord.map((word) => word.firstSense)),
      averaged(perWord.map((word) => word.mostFrequentSense)),
    ),
    polysemous: compareIfAny(outcomes.filter(({ isPolysemous }) => isPolysemous)),
    notFirstSense: compareIfAny(
      outcomes.filter(({ gold, firstSense }) => firstSense && !gold.includes(firstSense)),
    ),
    calibrationError: calibrationError(outcomes.filter(({ sense }) => sense !== null)),
    words,
    partsOfSpeech: compareEach(groupBy(outcomes, ({ pos }) => pos)),
    sets: compareEach(setsOf(outcomes)),
  };
}

function comparison(model: Scores, firstSense: Scores, commonest: Scores): Comparison {
  return { ...model, firstSense, mostFrequentSense: { ...commonest, isCeiling: true } };
}

function* setsOf(outcomes: Group): Generator<[string, Group]> {
  const sets = groupBy(outcomes, ({ set }) => set);
  for (const [set, group] of sets) {
    const subsets = groupBy(group, ({ subset }) => subset);
    for (const [name, subset] of subsets.size > 1 ? subsets : [])
      if (name) yield [sets.size > 1 ? `${set}/${name}` : name, subset];
    yield [set, group];
  }
}

/** Answers with the commonest gold sense of each word and part of speech. */
function mostFrequentSense(outcomes: Group): Answerer {
  const senses = new Map<Outcome, string>();
  for (const group of groupBy(outcomes, ({ lemma, pos }) => `${lemma}\t${pos}`).values()) {
    const labels = group.flatMap(({ gold }) => gold);
    const bySense = [...groupBy(labels, (sense) => sense)];
    const [commonest] = bySense[argmax(bySense.map(([, same]) => same.length))]!;
    for (const outcome of group) senses.set(outcome, commonest);
  }
  return (outcome) => senses.get(outcome);
}

function scoresOf(outcomes: Group, senseOf: Answerer): Scores {
  // By word first, as two words may use the same id for their senses.
  type Tally = { gold: number; given: number; correct: number };
  const tallies = new Map<string, Map<string, Tally>>();
  for (const outcome of outcomes) {
    const ofWord = getOrCreate(tallies, outcome.lemma, () => new Map<string, Tally>());
    const tallyOf = (id: string): Tally =>
      getOrCreate(ofWord, id, () => ({ gold: 0, given: 0, correct: 0 }));
    const answer = { gold: outcome.gold, sense: senseOf(outcome) ?? null };
    tallyOf(goldSense(answer)).gold++;
    if (answer.sense !== null) tallyOf(answer.sense).given++;
    if (isCorrect(answer)) tallyOf(answer.sense!).correct++;
  }
  const senses = [...tallies.values()].flatMap((ofWord) => [...ofWord.values()]);
  const answered = sum(senses.map(({ given }) => given));
  const correct = sum(senses.map((tally) => tally.correct));
  const f1Of = (tally: Tally): number => (2 * tally.correct) / (tally.gold + tally.given);
  return {
    count: outcomes.length,
    precision: correct / (answered || 1),
    recall: correct / outcomes.length,
    f1: f1Of({ gold: outcomes.length, given: answered, correct }),
    macroF1: mean(senses.filter(({ gold }) => gold > 0).map(f1Of)),
  };
}

function averaged(all: readonly Scores[]): Scores {
  const of = (key: keyof Scores): number => mean(all.map((scores) => scores[key]));
  return {
    count: sum(all.map(({ count }) => count)),
    precision: of('precision'),
    recall: of('recall'),
    f1: of('f1'),
    macroF1: of('macroF1'),
  };
}

function calibrationError(answered: Group): number {
  const bins = groupBy(answered, ({ confidence }) => Math.min(9, Math.floor(10 * confidence)));
  const gaps = [...bins.values()].map((bin) =>
    Math.abs(sum(bin.map((outcome) => outcome.confidence - Number(isCorrect(outcome))))),
  );
  return sum(gaps) / (answered.length || 1);
}
