import test from 'ava';
import fc from 'fast-check';
import { Random } from '../../dist/base/random.js';
import { fitTemperature } from '../../dist/ensemble/calibration.js';
import { discourseAgreement, discourseWinner } from '../../dist/ensemble/discourse.js';
import { Ensemble } from '../../dist/ensemble/ensemble.js';
import { estimateShares } from '../../dist/ensemble/priors.js';
import { errorBand, marginQuantile } from '../../dist/ensemble/uncertainty.js';
import { loadWordNet } from '../../dist/inventory/wordnet.js';
import { Lexicon } from '../../dist/lexicon/lexicon.js';
import { Augmenter } from '../../dist/relatives/augment.js';
import { nestScore, selectRelatives } from '../../dist/relatives/ranking.js';
import { loadAnalyser } from '../../dist/text/english/analyser.js';

const english = await loadAnalyser();
const vote = (first) => ({ candidates: [0, 1], probabilities: [first, 1 - first] });
const trial = (first, answer) => ({ ...vote(first), answer });
const repeat = (count, item) => Array(count).fill(item);

test('a document is won by over half the votes, or else by mean probability', (t) => {
  t.is(discourseWinner([0.55, 0.55, 0.01].map(vote)), 0);
  t.is(discourseWinner([0.55, 0.55, 0.1, 0.1].map(vote)), 1);
  t.is(discourseWinner([0.9, 0.9].map(vote)), undefined);
});

test('giving every use one sense earns no agreement', (t) => {
  t.is(discourseAgreement(repeat(20, [0, 0])), 0);
  t.is(discourseAgreement([...repeat(10, [0, 0]), ...repeat(10, [1, 1])]), 1);
});

test('the band covers the leads where most answers are wrong', (t) => {
  const band = errorBand([
    trial(0.52, 1),
    trial(0.55, 0),
    trial(0.57, 1),
    trial(0.6, 1),
    trial(0.7, 0),
    trial(0.9, 0),
    trial(0.2, 1),
  ]);
  t.deepEqual([band.get(0).toFixed(2), band.get(1)], ['0.60', 0]);
});

test("the margin's threshold is the lower quartile of a sense's right answers", (t) => {
  t.is(
    marginQuantile([trial(0.55, 1), ...[0.6, 0.75, 0.8, 0.9].map((first) => trial(first, 0))]).get(
      0,
    ),
    0.75,
  );
});

test('calibration softens an overconfident member to its accuracy', (t) => {
  const temperature = fitTemperature([
    ...repeat(80, trial(16 / 17, 0)),
    ...repeat(20, trial(16 / 17, 1)),
  ]);
  t.is(temperature, 2); // odds of 16 become odds of 4
});

test('priors recover the shares behind unsure votes', (t) => {
  // Nine uses in ten have the first sense, and the classifier is right four times in five.
  const [share] = estimateShares([0, 1], [...repeat(7400, vote(0.8)), ...repeat(2600, vote(0.2))]);
  t.true(Math.abs(share - 0.9) < 0.02);
});

test('an uncertain member is left out, and the ensemble abstains when all are', async (t) => {
  const senses = ['a', 'b'].map((id) => ({ id, pos: 'NOUN', prior: 1 }));
  const lexicon = await Lexicon.ofWords([{ lemma: 'x', forms: {}, senses }], english);
  const member = (answers) => ({
    classifier: {
      classify: async (occurrences) => occurrences.map((_, i) => vote(answers[i]).probabilities),
    },
    uncertainty: new Map([
      [0, 0.7],
      [1, 0.7],
    ]),
  });
  const ensemble = new Ensemble([member([0.6, 0.6]), member([0.25, 0.5])], lexicon, {
    uncertainty: true,
  });
  const [first, second] = await ensemble.judge([vote(0), vote(0)]);
  t.deepEqual(
    [first.abstained, first.probabilities[0].toFixed(2), second.abstained],
    [false, '0.25', true],
  );
});

test('a relative scores the best neighbour of each nest synset, and weak ones go when enough remain', (t) => {
  t.is(
    nestScore(
      new Map([
        ['a', 0.5],
        ['b', 0.75],
        ['c', 0.25],
      ]),
      [['a', 'b'], ['c'], ['z']],
    ),
    1,
  );
  const kept = (scores) =>
    selectRelatives(scores.map((score) => ({ score, distance: 3, count: 1 }))).map(
      ({ score }) => score,
    );
  t.deepEqual(kept([1, 2, 3, 4, 5]), [5, 4, 3, 2]);
  t.deepEqual(kept([0, 1, 2, 3, 4]), [4, 3, 2, 1]);
});

test('EDA changes the sentence and never the target', async (t) => {
  const inventory = await loadWordNet();
  const usage = { text: 'The old (bank’s) doors opened very slowly that day.', start: 9, end: 13 };
  const holds = (seed) => {
    const variants = new Augmenter(inventory, english, new Random(seed)).variants(usage, 6);
    return (
      variants.length === 6 &&
      variants.every(
        ({ text, start, end }) =>
          text.slice(start - 1, end + 3) === '(bank’s)' && text !== usage.text,
      )
    );
  };
  t.false(fc.check(fc.property(fc.nat(), holds), { seed: 1 }).failed);
});
