import { groupBy, mean, sum } from '../base/collections.js';
import type { Usage } from '../text/analyser.js';

/** A gold span, and what the model made of it. */
export interface Outcome {
  set: string;
  lemma: string;
  pos: string;
  gold: string[];
  sense: string | null;
  confidence: number;
  /** Kept for mistakes only. */
  usage?: Usage;
}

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

/** The model's scores, and those of always giving each word's commonest sense in the scored data. */
export interface Comparison extends Scores {
  mostFrequentSense: Scores;
}

export interface Evaluation {
  pooled: Comparison;
  meanOverWords: Comparison;
  /** The mean gap between confidence and accuracy, over ten bins of confidence. */
  calibrationError: number;
  words: Record<string, Comparison>;
  partsOfSpeech: Record<string, Comparison>;
  sets: Record<string, Comparison>;
}

export function isCorrect({ gold, sense }: Pick<Outcome, 'gold' | 'sense'>): boolean {
  return sense !== null && gold.includes(sense);
}

/** Of several right senses, the one that was given; else the first. */
export function goldSense(outcome: Outcome): string {
  return isCorrect(outcome) ? outcome.sense! : outcome.gold[0]!;
}

export function score(outcomes: readonly Outcome[]): Evaluation {
  const baseline = mostFrequentSenses(outcomes);
  const compare = (group: readonly Outcome[]): Comparison => ({
    ...scoresOf(group),
    mostFrequentSense: scoresOf(
      group.map((outcome) => ({ ...outcome, sense: baseline.get(wordKey(outcome))! })),
    ),
  });
  const by = (field: 'lemma' | 'pos' | 'set'): Record<string, Comparison> =>
    Object.fromEntries(
      [...groupBy(outcomes, (outcome) => outcome[field])].map(([key, group]) => [
        key,
        compare(group),
      ]),
    );

  const words = by('lemma');
  const perWord = Object.values(words);
  return {
    pooled: compare(outcomes),
    meanOverWords: {
      ...averaged(perWord),
      mostFrequentSense: averaged(perWord.map((word) => word.mostFrequentSense)),
    },
    calibrationError: calibrationError(outcomes.filter(({ sense }) => sense !== null)),
    words,
    partsOfSpeech: by('pos'),
    sets: by('set'),
  };
}

function wordKey({ lemma, pos }: Outcome): string {
  return `${lemma}\t${pos}`;
}

function mostFrequentSenses(outcomes: readonly Outcome[]): Map<string, string> {
  const commonest = (group: Outcome[]): string =>
    [
      ...groupBy(
        group.flatMap(({ gold }) => gold),
        (sense) => sense,
      ).values(),
    ].sort((a, b) => b.length - a.length)[0]![0]!;
  return new Map([...groupBy(outcomes, wordKey)].map(([key, group]) => [key, commonest(group)]));
}

function scoresOf(outcomes: readonly Outcome[]): Scores {
  const answered = outcomes.filter(({ sense }) => sense !== null);
  const correct = outcomes.filter(isCorrect).length;
  // Two words may use the same id for their senses.
  const given = groupBy(answered, ({ lemma, sense }) => `${lemma}\t${sense}`);
  const senseF1s = [
    ...groupBy(outcomes, (outcome) => `${outcome.lemma}\t${goldSense(outcome)}`),
  ].map(
    ([key, group]) =>
      (2 * group.filter(isCorrect).length) / (group.length + (given.get(key)?.length ?? 0)),
  );
  return {
    count: outcomes.length,
    precision: correct / (answered.length || 1),
    recall: correct / outcomes.length,
    f1: (2 * correct) / (answered.length + outcomes.length),
    macroF1: mean(senseF1s),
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

function calibrationError(answered: readonly Outcome[]): number {
  const bins = groupBy(answered, ({ confidence }) => Math.min(9, Math.floor(10 * confidence)));
  const gaps = [...bins.values()].map((bin) =>
    Math.abs(sum(bin.map((outcome) => outcome.confidence - Number(isCorrect(outcome))))),
  );
  return sum(gaps) / (answered.length || 1);
}
