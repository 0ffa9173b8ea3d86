import { argmax, groupBy, mean } from '../../base/collections.js';
import { isRight } from '../../ensemble/calibration.js';
import { trialsOf } from '../../ensemble/ensemble.js';
import { lead } from '../../ensemble/uncertainty.js';
import type { WordEntry } from '../../lexicon/entries.js';
import { NULL_ABOVE } from '../../lexicon/senses.js';
import type { Relative } from '../../relatives/ranking.js';
import type { Usage } from '../../text/analyser.js';
import { shortened } from '../definition.js';
import { classOf } from '../example.js';
import { type DraftSense, draftSense } from '../induction/draft.js';
import { FEWEST_USES } from '../induction/groups.js';
import type { Portrait } from '../induction/portrait.js';
import type { LeftOutGroup } from './left-out.js';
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

/** A group of real uses that none of the listed senses accounts for. */
export interface LeftOutSense extends Portrait {
  /** The model's commonest answer for them. */
  takenFor: string | null;
  /** What to add to the targets. */
  draft: DraftSense;
}

/** A reason to check a word. */
export interface Finding {
  kind: 'few-uses' | 'left-out' | 'hard-to-tell' | 'rare-sense' | 'mostly-unlisted';
  message: string;
}

/** What a bootstrap found out about one word. */
export interface WordSummary {
  lemma: string;
  useCount: number;
  sampledUses: number;
  backgroundShare: number;
  /** The model's mean confidence in its choice among the listed senses, each sense counting equally. */
  confidence: number;
  /** Under this, its senses count as hard to tell apart. It depends on `discourseAgreement`. */
  confidenceNeeded: number;
  /** How far the uses within a document get one sense, beyond chance: Cohen's kappa. */
  discourseAgreement: number;
  senses: SenseSummary[];
  /** Undefined if they were not looked for. */
  leftOut?: LeftOutSense[];
  /** Some of the uses that get no listed sense. */
  unlisted: Usage[];
  doubtful: Sample[];
  members: MemberSummary[];
  rounds: JudgedWord['rounds'];
  findings: Finding[];
  /** The findings' messages. */
  warnings: string[];
}

type Figures = Omit<WordSummary, 'findings' | 'warnings'>;

const SAMPLES = 4;
export const LOW_CONFIDENCE = 0.87;
export const VERY_LOW_CONFIDENCE = 0.75;
export const LOW_AGREEMENT = 0.75;
export const RARE_SHARE = 0.02;
export const MOST_UNLISTED = 0.8;
const GLOSS_CHARS = 70;
const WORDS_NAMED = 4;

/** `answers` are the finished model's, so the shares are those that `tag` gives on the same uses. */
export function summarise(
  { lemma, senses }: WordEntry,
  data: JudgedWord,
  answers: readonly number[][],
  leftOut: readonly LeftOutGroup[] | undefined,
  { lexicon, recipe }: BootstrapRun,
): WordSummary {
  const byUse = data.uses.map(({ text, start, end, candidates }, i): Sample | undefined => {
    const probabilities = answers[i]!;
    if (lexicon.backgroundShare(candidates, probabilities) > NULL_ABOVE) return undefined;
    const listed = lexicon.amongListed(candidates, probabilities);
    const best = argmax(listed);
    const sense = lexicon.classAt(candidates[best]!).id!;
    const confidence = probabilities[best]!;
    return { text, start, end, sense, confidence, amongListed: listed[best]! };
  });
  const samples = byUse.filter((sample) => sample !== undefined);
  samples.sort((a, b) => b.confidence - a.confidence);
  const bySense = groupBy(samples, (sample) => sample.sense);

  const { discourseAgreement } = data.rounds.findLast(({ isKept }) => isKept)!;
  const ids = new Set(senses.flatMap(({ id }) => id ?? []));

  const summary: Figures = {
    lemma,
    useCount: data.useCount,
    sampledUses: data.uses.length,
    backgroundShare: (data.uses.length - samples.length) / (data.uses.length || 1),
    confidence: mean(
      [...bySense.values()].map((same) => mean(same.map((sample) => sample.amongListed))),
    ),
    // Low confidence is no worry if the labels within each document agree all the same. But a word
    // that is mostly in one phrase gets labels that agree even when they are near a guess.
    confidenceNeeded: discourseAgreement < LOW_AGREEMENT ? LOW_CONFIDENCE : VERY_LOW_CONFIDENCE,
    discourseAgreement,
    leftOut: leftOut?.map(({ members, ...portrait }) => {
      const byAnswer = [...groupBy(members, (i) => byUse[i]?.sense ?? null)];
      const [takenFor] = byAnswer[argmax(byAnswer.map(([, same]) => same.length))]!;
      return { ...portrait, takenFor, draft: draftSense(portrait, ids) };
    }),
    unlisted: data.uses
      .filter((_, i) => !byUse[i])
      .slice(0, 2 * SAMPLES)
      .map(({ text, start, end }) => ({ text, start, end })),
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
  const findings = findingsOf(summary);
  return { ...summary, findings, warnings: findings.map(({ message }) => message) };
}

function findingsOf(word: Figures): Finding[] {
  const { useCount, confidence, confidenceNeeded, backgroundShare, senses, leftOut = [] } = word;
  if (useCount < FEWEST_USES) {
    const message = `With ${useCount} real use(s), its labels could hardly be checked.`;
    return [{ kind: 'few-uses', message }];
  }
  const findings = leftOut.map(
    (sense): Finding => ({ kind: 'left-out', message: leftOutMessage(sense) }),
  );
  if (confidence < confidenceNeeded) {
    const message =
      'Its senses look hard to tell apart; sharpen their glosses, or review some examples.';
    findings.push({ kind: 'hard-to-tell', message });
  }
  const rare = senses.filter(({ share }) => share < RARE_SHARE).map(({ id }) => id);
  if (rare.length > 0) {
    const more = rare.length > 3 ? ` and ${rare.length - 3} more` : '';
    const message = `The corpus hardly has ${rare.slice(0, 3).join(', ')}${more}; add examples.`;
    findings.push({ kind: 'rare-sense', message });
  }
  if (backgroundShare > MOST_UNLISTED) {
    const message = 'Most of its uses fit no listed sense; one may be missing.';
    findings.push({ kind: 'mostly-unlisted', message });
  }
  return findings;
}

function leftOutMessage({ share, nearest, tellingWords, takenFor }: LeftOutSense): string {
  const name = nearest?.gloss ? `"${shortened(nearest.gloss, GLOSS_CHARS)}"` : nearest?.id;
  const company =
    tellingWords.length > 0 && `near ${tellingWords.slice(0, WORDS_NAMED).join(', ')}`;
  const clues = [name, company].filter(Boolean).join(', ');
  const fate = takenFor === null ? 'no sense' : takenFor;
  return `About ${Math.round(100 * share)}% of its uses seem to have a sense that is not listed${clues && ` (${clues})`}, and mostly get ${fate}; add it if it matters.`;
}
