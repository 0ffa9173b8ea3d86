import { sum } from '../base/collections.js';
import { pace, turnIsSpent } from '../base/pacing.js';
import { normalised, tempered } from '../base/probabilities.js';
import type { Watch } from '../base/watch.js';
import type { SenseTable } from '../lexicon/sense-table.js';
import type { Classifier, Occurrence } from '../model/classifier.js';
import { fitTemperature, type Trial } from './calibration.js';
import { isCertain, precisions, type Uncertainty } from './uncertainty.js';

export interface Member {
  name: string;
  classifier: Classifier;
  findUncertainty(trials: readonly Trial[]): Uncertainty;
}

export interface EnsembleSettings {
  /** Whether a member's uncertain predictions are discarded. */
  uncertainty: boolean;
  /** Whether a member's probability for a sense is multiplied by its precision for that sense. */
  precisionWeights: boolean;
}

export interface CalibratedMember extends Member {
  temperature: number;
  uncertainty: Uncertainty;
  weights: Map<number, number>;
}

/** The members' and the ensemble's probabilities for one occurrence. */
export interface Verdict {
  members: number[][];
  probabilities: number[];
  /** Every member was uncertain. `probabilities` then counts them all. */
  abstained: boolean;
}

export type Answered = Occurrence & { answer: number };

/** A weighted sum of classifiers, each calibrated on examples that it was not trained on. */
export class Ensemble implements Classifier {
  private constructor(
    readonly members: readonly CalibratedMember[],
    private readonly table: SenseTable,
    private readonly settings: EnsembleSettings,
  ) {}

  static async calibrate(
    members: readonly Member[],
    validation: readonly Answered[],
    table: SenseTable,
    settings: EnsembleSettings,
    watch?: Watch,
  ): Promise<Ensemble> {
    const calibrated: CalibratedMember[] = [];
    for (const member of members) {
      const raw = trialsOf(validation, await member.classifier.classify(validation, watch), table);
      const temperature = fitTemperature(raw);
      const trials = raw.map((trial) => ({
        ...trial,
        probabilities: tempered(trial.probabilities, temperature),
      }));
      calibrated.push({
        ...member,
        temperature,
        uncertainty: member.findUncertainty(trials),
        weights: precisions(trials),
      });
    }
    return new Ensemble(calibrated, table, settings);
  }

  async classify(occurrences: readonly Occurrence[], watch?: Watch): Promise<number[][]> {
    return (await this.judge(occurrences, watch)).map((verdict) => verdict.probabilities);
  }

  async judge(occurrences: readonly Occurrence[], watch?: Watch): Promise<Verdict[]> {
    const byMember: number[][][] = [];
    for (const { classifier } of this.members)
      byMember.push(await classifier.classify(occurrences, watch));
    const verdicts: Verdict[] = [];
    for (const [i, { candidates }] of occurrences.entries()) {
      const opinions = this.members.map(({ temperature }, m) =>
        this.table.withPriors(candidates, tempered(byMember[m]![i]!, temperature)),
      );
      verdicts.push(this.combine(candidates, opinions));
      if (turnIsSpent()) await pace(watch?.signal);
    }
    return verdicts;
  }

  private combine(candidates: readonly number[], opinions: number[][]): Verdict {
    const { uncertainty, precisionWeights } = this.settings;
    const certain = this.members.map(
      (member, m) =>
        !uncertainty ||
        isCertain(
          { candidates, probabilities: this.table.amongListed(candidates, opinions[m]!) },
          member.uncertainty,
        ),
    );
    const abstained = !certain.includes(true);
    const totals = candidates.map((senseClass, c) =>
      sum(
        this.members.map(({ weights }, m) => {
          const weight = precisionWeights ? (weights.get(senseClass) ?? 0.5) : 1;
          return certain[m] || abstained ? weight * opinions[m]![c]! : 0;
        }),
      ),
    );
    return { members: opinions, probabilities: normalised(totals), abstained };
  }
}

/** Predictions beside their answers, as a choice among the listed senses. */
export function trialsOf(
  examples: readonly Answered[],
  probabilities: readonly (readonly number[])[],
  table: SenseTable,
): Trial[] {
  return examples.flatMap(({ candidates, answer }, i) =>
    table.isListed(candidates[answer]!)
      ? [{ candidates, answer, probabilities: table.amongListed(candidates, probabilities[i]!) }]
      : [],
  );
}
