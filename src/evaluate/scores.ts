import { argmax, groupBy, mean, sum } from '../base/collections.js';
import type { Usage } from '../text/analyser.js';

/** A gold span, and what the model made of it. */
export interface Outcome {
  set: string;
  /** Its part of a set that joins several. */
  task?: string;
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

/** The model's scores, and two baselines'. */
export interface Comparison extends Scores {
  /** Always gives the first listed sense of the word and part of speech. */
  firstSense: Scores;
  /** Always gives the word's commonest sense in the scored data itself. */
  mostFrequentSense: Scores;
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
  /** Each file, and each task within a file that joins several. */
  sets: Record<string, Comparison>;
}

export function isCorrect({ gold, sense }: Pick<Outcome, 'gold' | 'sense'>): boolean {
  return sense !== null && gold.includes(sense);
}

/** Of several right senses, the one that was given; else the first. */
export function goldSense(outcome: Outcome): string {
  return isCorrect(outcome) ? outcome.sense! : outcome.gold[0]!;
}

export function score(outcomes: Group): Evaluation {
  const baseline = mostFrequentSenses(outcomes);
  const scoresWith = (group: Group, senseOf: (outcome: Outcome) => string | undefined): Scores =>
    scoresOf(group.map((outcome) => ({ ...outcome, sense: senseOf(outcome) ?? null })));
  const compare = (group: Group): Comparison => ({
    ...scoresOf(group),
    firstSense: scoresWith(group, ({ firstSense }) => firstSense),
    mostFrequentSense: scoresWith(group, (outcome) => baseline.get(wordKey(outcome))),
  });
  const compareEach = (groups: Iterable<[string, Group]>): Record<string, Comparison> =>
    Object.fromEntries([...groups].map(([key, group]) => [key, compare(group)]));
  const compareIf = (isMember: (outcome: Outcome) => unknown): Comparison | undefined => {
    const group = outcomes.filter(isMember);
    return group.length > 0 ? compare(group) : undefined;
  };

  const words = compareEach(groupBy(outcomes, ({ lemma }) => lemma));
  const perWord = Object.values(words);
  return {
    pooled: compare(outcomes),
    meanOverWords: {
      ...averaged(perWord),
      firstSense: averaged(perWord.map((word) => word.firstSense)),
      mostFrequentSense: averaged(perWord.map((word) => word.mostFrequentSense)),
    },
    polysemous: compareIf(({ isPolysemous }) => isPolysemous),
    notFirstSense: compareIf(({ gold, firstSense }) => firstSense && !gold.includes(firstSense)),
    calibrationError: calibrationError(outcomes.filter(({ sense }) => sense !== null)),
    words,
    partsOfSpeech: compareEach(groupBy(outcomes, ({ pos }) => pos)),
    sets: compareEach(setsOf(outcomes)),
  };
}

function* setsOf(outcomes: Group): Generator<[string, Group]> {
  const sets = groupBy(outcomes, ({ set }) => set);
  for (const [set, group] of sets) {
    const tasks = groupBy(group, ({ task }) => task);
    for (const [task, part] of tasks.size > 1 ? tasks : [])
      if (task) yield [sets.size > 1 ? `${set}/${task}` : task, part];
    yield [set, group];
  }
}

function wordKey({ lemma, pos }: Outcome): string {
  return `${lemma}\t${pos}`;
}

function mostFrequentSenses(outcomes: Group): Map<string, string> {
  const commonest = (group: Outcome[]): string => {
    const labels = group.flatMap(({ gold }) => gold);
    const bySense = [...groupBy(labels, (sense) => sense)];
    return bySense[argmax(bySense.map(([, same]) => same.length))]![0];
  };
  return new Map([...groupBy(outcomes, wordKey)].map(([key, group]) => [key, commonest(group)]));
}

function scoresOf(outcomes: Group): Scores {
  const answered = outcomes.filter(({ sense }) => sense !== null);
  const correct = outcomes.filter(isCorrect).length;
  // Two words may use the same id for their senses.
  const given = groupBy(answered, ({ lemma, sense }) => `${lemma}\t${sense}`);
  const byGold = groupBy(outcomes, (outcome) => `${outcome.lemma}\t${goldSense(outcome)}`);
  const senseF1s = [...byGold].map(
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

function calibrationError(answered: Group): number {
  const bins = groupBy(answered, ({ confidence }) => Math.min(9, Math.floor(10 * confidence)));
  const gaps = [...bins.values()].map((bin) =>
    Math.abs(sum(bin.map((outcome) => outcome.confidence - Number(isCorrect(outcome))))),
  );
  return sum(gaps) / (answered.length || 1);
}
