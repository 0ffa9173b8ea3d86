import { counted, figure, percent } from '../../../pages/figures.js';
import { type Content, type Html, html } from '../../../pages/html.js';
import { page } from '../../../pages/page.js';
import { bar, listOfUses, note, table } from '../../../pages/parts.js';
import { FEWEST_USES } from '../../induction/groups.js';
import type { LeftOutSense, SenseSummary, WordSummary } from '../summary.js';
import type { Commands } from './commands.js';
import { training } from './training.js';
import { shortVerdict, verdict } from './verdict.js';

const USES_SHOWN = 3;
const UNLISTED_SHOWN = 5;

const STYLE = `
.overview tr > :nth-child(2) { text-align: left; }
.overview a { font: 700 1.125rem/1.3 var(--serif); }
.pass { color: var(--good); }
.passed { margin: 0.75rem 0; padding: 0.6rem 0.9rem; border-left: 4px solid var(--good); border-radius: 0 6px 6px 0; background: var(--good-ground); }
.verdict { padding-block: 0.25rem; font-size: 0.9375rem; }
section.card { margin-top: 1.5rem; }
.heading { display: flex; justify-content: space-between; align-items: baseline; gap: 1rem; }
.heading h2 { min-width: 0; margin: 0; }
.heading a { flex: none; }
h3 meter { margin-inline: 0.4rem 0.2rem; }
h3 .note { display: inline-block; }
pre span { white-space: nowrap; }
h3 + p { margin-top: -0.3rem; }
.unlisted meter { --accent: var(--bad); }
details { margin-top: 0.75rem; }
summary { color: var(--accent); }
.plots { display: flex; flex-wrap: wrap; gap: 0 2rem; }
svg text { fill: var(--faint); font-size: 0.75rem; }
.right { fill: var(--accent); }
.wrong { fill: var(--bad); }
.band { fill: var(--line); }
@media (max-width: 40rem) {
  .overview tr > :nth-child(n + 4), .overview .note { display: none; }
}
`;

export function bootstrapReport(summaries: readonly WordSummary[], commands: Commands): string {
  const flagged = summaries.filter(({ findings }) => findings.length > 0);
  const words = [...flagged, ...summaries.filter(({ findings }) => findings.length === 0)];
  const rows = words.map((word, i) => [
    html`<a href="#word-${i}">${word.lemma}</a>`,
    shortVerdict(word),
    figure(word.useCount),
    percent(word.confidence || undefined, 1),
    percent(word.useCount < FEWEST_USES ? undefined : word.confidenceNeeded),
    percent(word.sampledUses > 0 ? word.backgroundShare : undefined),
  ]);
  const header = ['Word', 'Verdict', 'Uses in the corpus', 'Confidence', 'Needed', 'Fit no sense'];
  const body = html`<p class="lead">${result(words, flagged.length)}</p>
${note(html`Every label here is the model's own, so read the sentences to judge it. In a project, put <code>npx</code> before each command.`)}
<div class="overview">${table(header, rows)}
${note("Confidence is how sure the model is among a word's senses. Less is needed where the uses within a document get the same sense.")}</div>
${words.map((word, i) => wordSection(word, i, commands))}`;
  return page({ title: 'What polyseme learned', body, style: STYLE });
}

function result(words: readonly WordSummary[], flagged: number): Content {
  const learned = `It learned ${counted(words.length, 'word')}`;
  if (words.every(({ useCount }) => useCount === 0))
    return `${learned}, and had no real uses to check itself on.`;
  if (flagged === 0) return html`${learned}, with <b>no warning</b>.`;
  return html`${learned}, and <b>${figure(flagged)} ${flagged === 1 ? 'needs' : 'need'} a look</b>.`;
}

function wordSection(word: WordSummary, index: number, commands: Commands): Html {
  const { lemma, senses, leftOut = [], sampledUses, doubtful } = word;
  return html`<section class="card" id="word-${index}">
<div class="heading"><h2>${lemma}</h2> <a class="note" href="#top">All words</a></div>
${verdict(word, commands)}
${leftOut.map(leftOutSection)}
${senses.map((sense) => senseSection(sense, sampledUses > 0))}
${unlistedSection(word)}
${
  doubtful.length > 0 &&
  html`<details><summary>The uses that it is least sure of</summary>
${listOfUses(doubtful, ({ sense, confidence }) => `${sense}, ${percent(confidence)}`)}</details>`
}
${training(word)}
</section>\n`;
}

function senseSection({ id, gloss, share, confident }: SenseSummary, hasUses: boolean): Html {
  const figures = html`${bar(share)} ${percent(share)} <span class="note">of the uses that get a sense</span>`;
  return html`<h3>${id} ${hasUses && figures}</h3>
<p>${gloss}</p>
${listOfUses(confident.slice(0, USES_SHOWN))}`;
}

function leftOutSection(sense: LeftOutSense): Html {
  const { share, nearest, tellingWords, takenFor, typical, draft } = sense;
  const fate = takenFor === null ? 'no sense' : html`<i>${takenFor}</i>`;
  return html`<div class="unlisted">
<h3><span class="flag">Not in your targets</span> ${bar(share)} ${percent(share)} <span class="note">of all uses</span></h3>
<p>${nearest ? `Perhaps: ${nearest.gloss || nearest.id}` : 'No sense in the dictionary fits.'}<br>
<span class="note">The model mostly gives these uses ${fate}. ${tellingWords.length > 0 && `Telling words: ${tellingWords.join(', ')}.`}</span></p>
${listOfUses(typical.slice(0, USES_SHOWN))}
<details><summary>The sense to add</summary>
${note('Paste it among the senses of a JSON targets file. For a table, take its id and gloss.')}
<pre>${JSON.stringify(draft, null, 2)}</pre></details>
</div>`;
}

function unlistedSection({ unlisted, backgroundShare }: WordSummary): Content {
  return (
    unlisted.length > 0 &&
    html`<div class="unlisted">
<h3>Fit no listed sense ${bar(backgroundShare)} ${percent(backgroundShare)} <span class="note">of all uses</span></h3>
${listOfUses(unlisted.slice(0, UNLISTED_SHOWN))}
</div>`
  );
}
