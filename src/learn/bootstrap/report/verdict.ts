import { unique } from '../../../base/collections.js';
import { counted, percent } from '../../../pages/figures.js';
import { type Content, type Html, html } from '../../../pages/html.js';
import { separated } from '../../../pages/parts.js';
import { FEWEST_USES } from '../../induction/groups.js';
import {
  type Finding,
  LOW_AGREEMENT,
  LOW_CONFIDENCE,
  MOST_UNLISTED,
  RARE_SHARE,
  VERY_LOW_CONFIDENCE,
  type WordSummary,
} from '../summary.js';
import type { Commands } from './commands.js';

type Step = (word: WordSummary, commands: Commands) => Html;

interface Explanation {
  title: string;
  reason(word: WordSummary): Content;
  next: Step;
}

const trySentence: Step = ({ lemma, senses }, commands) =>
  step(
    'Try it on a sentence, and then on some of your own:',
    commands.trySentence(`${lemma}: ${senses[0]?.gloss ?? ''}`),
  );

const listUses: Step = ({ lemma }, commands) =>
  step('Read its uses with their senses:', commands.listUses(lemma));

const discover: Step = ({ lemma }, commands) =>
  step('See which senses your corpus has:', commands.discover(lemma));

const review: Step = (_word, commands) =>
  step(
    html`Sharpen the glosses, merge senses, or answer the closest calls in the table that this writes. Then run your bootstrap command again with <code>${commands.reviewFlags}</code>.`,
    commands.review(),
  );

const EXPLANATIONS: Record<Finding['kind'], Explanation> = {
  'few-uses': {
    title: 'Too few uses to check',
    reason: ({ useCount }) =>
      `It has ${counted(useCount, 'real use')}, and a check takes ${FEWEST_USES}. Give more text with --corpus.`,
    next: listUses,
  },
  'left-out': {
    title: 'A sense may be missing',
    reason: ({ leftOut = [] }) =>
      `Of its uses, ${leftOut.map(({ share }) => percent(share)).join(' and ')} form ${leftOut.length > 1 ? 'groups' : 'a group'} that none of your senses describes.`,
    next: discover,
  },
  'hard-to-tell': {
    title: 'Senses are hard to tell apart',
    reason: confidenceReason,
    next: review,
  },
  'rare-sense': {
    title: 'A sense is hardly found',
    reason({ senses }) {
      const rare = senses
        .filter(({ share }) => share < RARE_SHARE)
        .map(({ id, share }) => html`<i>${id}</i> (${percent(share, 1)})`);
      return html`Under ${percent(RARE_SHARE)} of its uses get ${separated(rare)}. If your corpus has more, give the sense examples in your targets.`;
    },
    next: discover,
  },
  'mostly-unlisted': {
    title: 'Most uses fit no listed sense',
    reason: ({ backgroundShare }) =>
      `${percent(backgroundShare)} of its uses get no sense, which is over the limit of ${percent(MOST_UNLISTED)}.`,
    next: discover,
  },
};

function explanationsOf({ findings }: WordSummary): Explanation[] {
  return unique(findings.map(({ kind }) => EXPLANATIONS[kind]));
}

/** For the table of all words. */
export function shortVerdict(word: WordSummary): Html {
  const titles = explanationsOf(word).map(({ title }) => html`<div class="flag">${title}</div>`);
  return titles.length > 0 ? html`${titles}` : html`<div class="pass">No warning</div>`;
}

/** Why a word is flagged or passes, and what to run next. */
export function verdict(word: WordSummary, commands: Commands): Html {
  const explanations = explanationsOf(word);
  const isFlagged = explanations.length > 0;
  const reasons = isFlagged
    ? explanations.map(
        ({ title, reason }) => html`<p><b class="flag">${title}.</b> ${reason(word)}</p>`,
      )
    : html`<p><b class="pass">No warning.</b> ${confidenceReason(word)} ${otherChecks(word)}</p>`;
  const wanted = isFlagged ? unique(explanations.map(({ next }) => next)) : [listUses];
  const steps = commands.canReadCorpus && word.useCount > 0 ? wanted : [trySentence];
  return html`<div class="verdict ${isFlagged ? 'warning' : 'passed'}">${reasons}
${steps.map((next) => next(word, commands))}</div>`;
}

function step(advice: Content, command: string): Html {
  // A line must not break at a flag's hyphens.
  const pieces = command
    .split(/(?<= )(--[a-z-]+)/)
    .map((piece, i) => (i % 2 ? html`<span>${piece}</span>` : piece));
  return html`<p><b>Next.</b> ${advice}</p><pre>${pieces}</pre>`;
}

/** Two words may be held to different limits, so each says which, and why. */
function confidenceReason({
  confidence,
  confidenceNeeded,
  discourseAgreement,
}: WordSummary): string {
  const figures = `The model is ${percent(confidence, 1)} sure of its choice on average, and needs ${percent(confidenceNeeded)}`;
  const agreement = `agreement ${discourseAgreement.toFixed(2)}, where 0 is chance and 1 is always`;
  // Neither limit would change the verdict.
  if (confidence >= LOW_CONFIDENCE || confidence < VERY_LOW_CONFIDENCE) return `${figures}.`;
  if (discourseAgreement >= LOW_AGREEMENT)
    return `${figures}. That is less than the usual ${percent(LOW_CONFIDENCE)}, because the uses within a document mostly get the same sense, as they should (${agreement}).`;
  const evidence =
    discourseAgreement === 0
      ? 'nothing in this corpus shows that'
      : `too often they do not (${agreement}; it takes ${LOW_AGREEMENT})`;
  return `${figures}. It would need only ${percent(VERY_LOW_CONFIDENCE)} if the uses within a document got the same sense, but ${evidence}.`;
}

function otherChecks({ leftOut, backgroundShare }: WordSummary): string {
  const missing = leftOut ? 'No missing sense was found.' : 'Missing senses were not looked for.';
  return `Each sense has at least ${percent(RARE_SHARE)} of the uses, and ${percent(backgroundShare)} fit none. ${missing}`;
}
