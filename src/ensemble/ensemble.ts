import { argmax } from '../base/collections.js';
import { pace, turnIsSpent } from '../base/pacing.js';
import { normalised, tempered } from '../base/probabilities.js';
import type { Watch } from '../base/watch.js';
import type { Lexicon } from '../lexicon/lexicon.js';
import { type Classifier, type Occurrence, withCalibration } from '../model/classifier.js';
import { fitTemperature, type Trial } from './calibration.js';
import { isCertain, precisions, type Uncertainty } from './uncertainty.js';

/** A classifier, with what its held-out examples showed of it. */
export interface Member {
  classifier: Classifier;
  uncertainty?: Uncertainty;
  /** By class. */
  precisions?: Map<number, number>;
}

export interface EnsembleSettings {
  /** Whether a member's uncertain predictions are discarded. */
  uncertainty?: boolean;
  /** Whether a member's probability for a sense is multiplied by its precision for that sense. */
  precisionWeights?: boolean;
}

/** The members' and the ensemble's probabilities for one occurrence. */
export interface Verdict {
  members: number[][];
  probabilities: number[];
  /** Every member was uncertain. `probabilities` then counts them all. */
  abstained: boolean;
}

type Labelled = Occurrence & { label: readonly number[] };

/** A sum of classifiers. With no settings, it is their mean. */
export class Ensemble implements Classifier {
  constructor(
    readonly members: readonly Member[],
    private readonly lexicon: Lexicon,
    private readonly settings: EnsembleSettings = {},
  ) {}

  async classify(occurrences: readonly Occurrence[], watch?: Watch): Promise<number[][]> {
    return (await this.judge(occurrences, watch)).map((verdict) => verdict.probabilities);
  }

  async judge(occurrences: readonly Occurrence[], watch?: Watch): Promise<Verdict[]> {
    const byMember: number[][][] = [];
    for (const { classifier } of this.members)
      byMember.push(await classifier.classify(occurrences, watch));
    const verdicts: Verdict[] = [];
    for (const [i, { candidates }] of occurrences.entries()) {
      verdicts.push(
        this.combine(
          candidates,
          byMember.map((answers) => answers[i]!),
        ),
      );
      if (turnIsSpent()) await pace(watch?.signal);
    }
    return verdicts;
  }

  private combine(candidates: readonly number[], opinions: number[][]): Verdict {
    const { lexicon, settings } = this;
    const certain = this.members.map(
      ({ uncertainty }, m) =>
        !(settings.uncertainty && uncertainty) ||
        isCertain(
          { candidates, probabilities: lexicon.amongListed(candidates, opinions[m]!) },
          uncertainty,
        ),
    );
    const abstained = !certain.includes(true);
    const totals = candidates.map(() => 0);
    for (const [m, { precisions }] of this.members.entries()) {
      for (let c = 0; c < candidates.length && (certain[m] || abstained); c++) {
        const weight = settings.precisionWeights ? (precisions?.get(candidates[c]!) ?? 0.5) : 1;
        totals[c]! += weight * opinions[m]![c]!;
      }
    }
    return { members: opinions, probabilities: normalised(totals), abstained };
  }
}

/** Calibrates a classifier on examples that it was not trained on, and gives it the senses' priors. */
export async function calibratedMember(
  raw: Classifier,
  findUncertainty: (trials: readonly Trial[]) => Uncertainty,
  validation: readonly Labelled[],
  lexicon: Lexicon,
  watch?: Watch,
  isCalibrated = false,
): Promise<Member> {
  const untempered = trialsOf(validation, await raw.classify(validation, watch), lexicon);
  const temperature = isCalibrated ? 1 : fitTemperature(untempered);
  const trials = untempered.map((trial) => ({
    ...trial,
    probabilities: tempered(trial.probabilities, temperature),
  }));
  return {
    classifier: withCalibration(raw, lexicon, { temperature, rankWeight: 0, countWeight: 0 }),
    uncertainty: findUncertainty(trials),
    precisions: precisions(trials),
  };
}

/** Predictions beside their answers, as a choice among the listed senses. */
export function trialsOf(
  examples: readonly Labelled[],
  answers: readonly (readonly number[])[],
  lexicon: Lexicon,
): Trial[] {
  return examples.flatMap(({ candidates, label }, i) => {
    const answer = argmax(label);
    if (!lexicon.isListed(candidates[answer]!)) return [];
    return { candidates, answer, probabilities: lexicon.amongListed(candidates, answers[i]!) };
  });
}
