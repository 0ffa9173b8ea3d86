// How many of the synonyms that `expand` offers for a three-word query belong to a gold sense.
// `node bench/accuracy/expand.js` scores ALL. With `semeval2007` it tries each `minWeight` too.
import { sum, unique } from '../../dist/base/collections.js';
import { load } from '../../dist/index.js';
import { printHeader, printRow } from './common.js';
import { QUERY_KINDS, queriesOf, readSentences } from './cut-queries.js';

const WORDS = 3;
const [set = 'ALL'] = process.argv.slice(2);
const WEIGHTS = set === 'ALL' ? [] : [0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95];
// A small set is cut several times, in other places.
const CUTS = set === 'ALL' ? 1 : 5;

const model = await load();
const synonymsOf = (senses) => unique(senses.flatMap(({ synonyms }) => synonyms));
const overlapping =
  ({ start, end }) =>
  (other) =>
    other.start < end && start < other.end;

/** The model gets only the query's text. The baselines are told the word's lemma and part of speech. */
async function trialOf({ text, spans: [span] }) {
  const senses = model.senses(span.lemma, span.pos).filter(({ id }) => !id.startsWith('new:'));
  const expand = async (options) => (await model.expand(text, options)).filter(overlapping(span));
  return {
    right: synonymsOf(senses.filter(({ id }) => span.gold.includes(id))),
    senses,
    offered: await expand(),
    weighed: WEIGHTS.length > 0 ? await expand({ minWeight: WEIGHTS[0] }) : [],
  };
}

const termsOf = (expansions) => unique(expansions.map(({ term }) => term));
const METHODS = [
  ['`expand`', ({ offered }) => termsOf(offered)],
  ...WEIGHTS.map((least) => [
    `\`minWeight: ${least}\``,
    ({ weighed }) => termsOf(weighed.filter(({ weight }) => weight >= least)),
  ]),
  ['The first sense', ({ senses }) => synonymsOf(senses.slice(0, 1))],
  ['All senses', ({ senses }) => synonymsOf(senses)],
];

const sentences = await readSentences(set);
const percent = (part, whole) => `${((100 * part) / whole).toFixed(1)}%`;
printHeader('Queries', 'Synonyms from', 'Precision', 'Recall', 'Words that get any');
for (const [kind, isKept] of Object.entries(QUERY_KINDS)) {
  const queries = Array.from({ length: CUTS }, () => queriesOf(sentences, isKept, WORDS)).flat();
  const trials = await Promise.all(queries.map(trialOf));
  for (const [name, offer] of METHODS) {
    const offers = trials.map(offer);
    const hits = sum(
      offers.map((terms, i) => terms.filter((t) => trials[i].right.includes(t)).length),
    );
    printRow(
      kind,
      name,
      percent(hits, offers.flat().length),
      percent(hits, trials.flatMap(({ right }) => right).length),
      percent(offers.filter((terms) => terms.length > 0).length, trials.length),
    );
  }
}
await model.close();
