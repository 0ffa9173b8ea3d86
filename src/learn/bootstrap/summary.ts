import { argmax, groupBy, mean } from '../../base/collections.js';
import { isRight } from '../../ensemble/calibration.js';
import { trialsOf } from '../../ensemble/ensemble.js';
import { lead } from '../../ensemble/uncertainty.js';
import { NULL_ABOVE } from '../../lexicon/lexicon.js';
import type { Relative } from '../../relatives/ranking.js';
import type { Usage } from '../../text/analyser.js';
import { sharesOf } from './distil.js';
import type { Lesson, Material } from './lesson.js';
import { memberName } from './members/members.js';
import type { Teaching } from './rounds.js';

export interface Sample extends Usage {
  sense: string;
  confidence: number;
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
  /** The ensemble's mean confidence, each sense counting equally. */
  confidence: number;
  senses: SenseSummary[];
  doubtful: Sample[];
  members: MemberSummary[];
  rounds: Teaching['rounds'];
  warnings: string[];
}

const SAMPLES = 4;
const FEW_USES = 20;
const LOW_CONFIDENCE = 0.87;
const LOW_AGREEMENT = 0.75;
const RARE_SHARE = 0.02;

export function summarise(
  word: number,
  material: Material,
  teaching: Teaching,
  { table, recipe }: Lesson,
): WordSummary {
  const { lemma, senses } = table.words[word]!;
  const samples = material.uses.flatMap(({ text, start, end, candidates }, i): Sample[] => {
    const { probabilities } = teaching.uses[i]!;
    if (table.backgroundShare(candidates, probabilities) > NULL_ABOVE) return [];
    const listed = table.amongListed(candidates, probabilities);
    const best = argmax(listed);
    return [
      { text, start, end, sense: table.classes[candidates[best]!]!.id!, confidence: listed[best]! },
    ];
  });
  samples.sort((a, b) => b.confidence - a.confidence);
  const bySense = groupBy(samples, (sample) => sample.sense);

  const summary: Omit<WordSummary, 'warnings'> = {
    lemma,
    useCount: material.useCount,
    sampledUses: material.uses.length,
    backgroundShare: (material.uses.length - samples.length) / (material.uses.length || 1),
    confidence: mean(
      [...bySense.values()].map((same) => mean(same.map((sample) => sample.confidence))),
    ),
    senses: sharesOf(word, material, teaching, table).map((share, i) => ({
      id: senses[i]!.id!,
      gloss: senses[i]!.gloss,
      share,
      relatives: material.relatives[i]!,
      exampleCount: material.examples.filter(({ answer }) => answer === i).length,
      confident: bySense.get(senses[i]!.id!)?.slice(0, SAMPLES) ?? [],
    })),
    doubtful: samples
      .slice(-2 * SAMPLES)
      .filter(({ confidence }) => confidence < LOW_CONFIDENCE)
      .reverse(),
    members: recipe.members.map((member, m) => ({
      name: memberName(member),
      trials: trialsOf(
        material.validation,
        teaching.validation.map((verdict) => verdict.members[m]!),
        table,
      ).map((trial) => ({ lead: lead(trial.probabilities), isRight: isRight(trial) })),
      bandEnd: Math.max(0.5, ...teaching.bands[m]!.map(([, end]) => end)),
    })),
    rounds: teaching.rounds,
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
  // Low confidence is no worry if the labels within each document agree all the same.
  const { discourseAgreement } = rounds.findLast(({ isKept }) => isKept)!;
  if (confidence < LOW_CONFIDENCE && discourseAgreement < LOW_AGREEMENT) {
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
