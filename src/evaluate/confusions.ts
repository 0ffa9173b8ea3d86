import { groupBy, unique } from '../base/collections.js';
import { NO_SENSE } from '../corpus/document.js';
import { counted, percent } from '../pages/figures.js';
import { type Content, type Html, html } from '../pages/html.js';
import { listOfUses, table } from '../pages/parts.js';
import { goldSense, isCorrect, type Outcome } from './scores.js';

const CONFUSIONS_SHOWN = 4;
const USES_SHOWN = 3;

export type GlossOf = (lemma: string, sense: string) => string | undefined;

type Describe = (sense: string | null) => Content;

/** One word's part of the report: its commonest confusions with their uses, and its whole matrix. */
export function confusionsOf(lemma: string, outcomes: Outcome[], glossOf: GlossOf): Html {
  const describe: Describe = (sense) => {
    if (sense === null) return 'no answer';
    const gloss = sense === NO_SENSE ? 'no listed sense fits' : glossOf(lemma, sense);
    return html`${gloss ?? 'a sense that the model does not list'} <code>${sense}</code>`;
  };
  const mistakes = outcomes
    .filter((outcome) => !isCorrect(outcome))
    .sort((a, b) => b.confidence - a.confidence);
  const confusions = largestFirst(mistakes, (one) => `${goldSense(one)}\t${one.sense}`);
  return html`${confusions.slice(0, CONFUSIONS_SHOWN).map((same) => confusion(same, describe))}
<h3>All its answers</h3>
${matrix(outcomes, describe)}`;
}

function largestFirst(outcomes: Outcome[], keyOf: (outcome: Outcome) => string): Outcome[][] {
  return [...groupBy(outcomes, keyOf).values()].sort((a, b) => b.length - a.length);
}

function confusion(mistakes: Outcome[], describe: Describe): Html {
  const { sense } = mistakes[0]!;
  const uses = mistakes
    .slice(0, USES_SHOWN)
    .map(({ usage, confidence }) => ({ ...usage!, confidence }));
  return html`<h3 class="flag">${counted(mistakes.length, 'mistake')}</h3>
<dl class="confusion"><dt>Right</dt><dd>${describe(goldSense(mistakes[0]!))}</dd><dt>Given</dt><dd>${describe(sense)}</dd></dl>
${listOfUses(uses, sense === null ? undefined : ({ confidence }) => `${percent(confidence)} sure`)}`;
}

/** Every sense has a row, which gives the number that heads its column. */
function matrix(outcomes: Outcome[], describe: Describe): Html {
  const byGold = largestFirst(outcomes, goldSense);
  const given = unique(outcomes.map(({ sense }) => sense));
  const senses = unique([
    ...byGold.map(([first]) => goldSense(first!)),
    ...given.filter((sense) => sense !== null),
  ]);
  const columns = [...senses, null].filter((sense) => given.includes(sense));
  const rows = senses.map((gold, i) => [
    html`<b>#${i + 1}</b> ${describe(gold)}`,
    ...columns.map((answer) => {
      const count = byGold[i]?.filter(({ sense }) => sense === answer).length ?? 0;
      if (count === 0) return html`<span class="note">·</span>`;
      return answer === gold ? count : html`<span class="flag">${count}</span>`;
    }),
  ]);
  const names = columns.map((sense) =>
    sense === null ? 'no answer' : `#${senses.indexOf(sense) + 1}`,
  );
  return table(['Right sense ↓, given sense →', ...names], rows);
}
