import { argmax, groupBy, mean } from '../../base/collections.js';
import { isRight } from '../../ensemble/calibration.js';
import { trialsOf } from '../../ensemble/ensemble.js';
import { lead } from '../../ensemble/uncertainty.js';
import type { WordEntry } from '../../lexicon/entries.js';
import { NULL_ABOVE } from '../../lexicon/senses.js';
import type { Relative } from '../../relatives/ranking.js';
import type { Usage } from '../../text/analyser.js';
import { classOf } from '../example.js';
import { memberName } from './members/members.js';
import type { BootstrapRun } from './plan.js';
import type { JudgedWord } from './word-data.js';

export interface Sample extends Usage {
  sense: string;
  /** As `tag` gives it, and given that the use has a listed sense. */
  confidence: number;
  amongListed: number;
}

export interface SenseSummary {
  id: string;
  gloss: string;
  share: number;
  relatives: Relative[];
  exampleCount: number;
  confident: Sample[];
}

/** How a member did on the validation examples, for the probability plot. */
export interface MemberSummary {
  name: string;
  trials: { lead: number; isRight: boolean }[];
  /** Its band of uncertainty reaches from a tie to this lead. */
  bandEnd: number;
}

/** What a bootstrap found out about one word. */
export interface WordSummary {
  lemma: string;
  useCount: number;
  sampledUses: number;
  backgroundShare: number;
  /** The model's mean confidence in its choice among the listed senses, each sense counting equally. */
  confidence: number;
  senses: SenseSummary[];
  doubtful: Sample[];
  members: MemberSummary[];
  rounds: JudgedWord['rounds'];
  warnings: string[];
}

const SAMPLES = 4;
const FEW_USES = 20;
const LOW_CONFIDENCE = 0.87;
const VERY_LOW_CONFIDENCE = 0.75;
const LOW_AGREEMENT = 0.75;
const RARE_SHARE = 0.02;

/** `answers` are the finished model's, so the shares are those that `tag` gives on the same uses. */
export function summarise(
  { lemma, senses }: WordEntry,
  data: JudgedWord,
  answers: readonly number[][],
  { lexicon, recipe }: BootstrapRun,
): WordSummary {
  const samples = data.uses.flatMap(({ text, start, end, candidates }, i): Sample[] => {
    const probabilities = answers[i]!;
    if (lexicon.backgroundShare(candidates, probabilities) > NULL_ABOVE) return [];
    const listed = lexicon.amongListed(candidates, probabilities);
    const best = argmax(listed);
    const sense = lexicon.classAt(candidates[best]!).id!;
    return [
      { text, start, end, sense, confidence: probabilities[best]!, amongListed: listed[best]! },
    ];
  });
  samples.sort((a, b) => b.confidence - a.confidence);
  const bySense = groupBy(samples, (sample) => sample.sense);

  const summary: Omit<WordSummary, 'warnings'> = {
    lemma,
    useCount: data.useCount,
    sampledUses: data.uses.length,
    backgroundShare: (data.uses.length - samples.length) / (data.uses.length || 1),
    confidence: mean(
      [...bySense.values()].map((same) => mean(same.map((sample) => sample.amongListed))),
    ),
    senses: senses
      .filter(({ id }) => id !== null)
      .map(({ id, gloss }, i) => ({
        id: id!,
        gloss,
        share: (bySense.get(id!)?.length ?? 0) / (samples.length || 1),
        relatives: data.relatives[i]!,
        exampleCount: data.examples.filter((one) => lexicon.classAt(classOf(one)).id === id).length,
        confident: bySense.get(id!)?.slice(0, SAMPLES) ?? [],
      })),
    doubtful: samples
      .slice(-2 * SAMPLES)
      .filter(({ confidence }) => confidence < LOW_CONFIDENCE)
      .reverse(),
    members: recipe.members.map((member, m) => ({
      name: memberName(member),
      trials: trialsOf(
        data.validation,
        data.validation.map(({ members }) => members[m]!),
        lexicon,
      ).map((trial) => ({ lead: lead(trial.probabilities), isRight: isRight(trial) })),
      bandEnd: data.bandEnds[m]!,
    })),
    rounds: data.rounds,
  };
  return { ...summary, warnings: warningsFor(summary) };
}

function warningsFor({
  useCount,
  confidence,
  backgroundShare,
  senses,
  rounds,
}: Omit<WordSummary, 'warnings'>): string[] {
  if (useCount < FEW_USES)
    return [`With ${useCount} real use(s), its labels could hardly be checked.`];
  const warnings: string[] = [];
  // Low confidence is no worry if the labels within each document agree all the same. But a word
  // that is mostly in one phrase gets labels that agree even when they are near a guess.
  const { discourseAgreement } = rounds.findLast(({ isKept }) => isKept)!;
  if (confidence < (discourseAgreement < LOW_AGREEMENT ? LOW_CONFIDENCE : VERY_LOW_CONFIDENCE)) {
    warnings.push(
      'Its senses look hard to tell apart; sharpen their glosses, or review some examples.',
    );
  }
  const rare = senses.filter(({ share }) => share < RARE_SHARE).map(({ id }) => id);
  if (rare.length > 0) {
    const more = rare.length > 3 ? ` and ${rare.length - 3} more` : '';
    warnings.push(`The corpus hardly has ${rare.slice(0, 3).join(', ')}${more}; add examples.`);
  }
  if (backgroundShare > 0.8)
    warnings.push('Most of its uses fit no listed sense; one may be missing.');
  return warnings;
}
