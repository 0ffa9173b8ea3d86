import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { evaluationText } from '../../dist/evaluate/score-table.js';
import { evaluate, load } from '../../dist/index.js';
import { fileWith, folderWith, jsonl, quickModel } from '../support/index.js';

const model = await load(undefined, { device: 'cpu' });

function labelled(text, word, ...gold) {
  const start = text.indexOf(word);
  return { text, spans: [{ start, end: start + word.length, gold }] };
}
const setOf = (...documents) => fileWith('gold.jsonl', jsonl(documents));

test('takes each spelling of a sense for the same answer', async (t) => {
  const huge = [
    'huge%5:00:01:large:00',
    'huge%3:00:01:large:00',
    '01387319-s',
    'oewn-huge__5.00.01.large.00',
  ];
  const set = setOf(...huge.map((gold) => labelled('It was a huge house.', 'huge', gold)));
  const { pooled } = await evaluate(model, set, { onWarning: t.fail });
  t.like(pooled, { count: 4, f1: 1, firstSense: { f1: 1 } });
});

test("finds WordNet's first sense among a model's ids of another spelling", async (t) => {
  const senses = [
    { id: 'oewn-bank__1.14.00..', gloss: 'a firm that lends money' },
    { id: 'oewn-bank__1.17.01..', gloss: 'land by a river' },
  ];
  const { model: own } = await quickModel({ targets: { words: [{ lemma: 'bank', senses }] } });
  const set = setOf(labelled('We sat on the river bank.', 'bank', 'bank%1:17:01::'));
  t.like((await evaluate(own, set)).pooled, { firstSense: { f1: 1 } });
  await own.close();
});

test('marks the most frequent sense, which is read from the answers, as a ceiling', async (t) => {
  const evaluation = await evaluate(
    model,
    setOf(labelled('The crane lifted the beam.', 'crane', 'crane%1:06:00::')),
  );
  t.like(evaluation.pooled.mostFrequentSense, { f1: 1, isCeiling: true });
  t.regex(evaluationText(evaluation), /ceiling F1[\s\S]*chosen from the gold answers/);
  t.notRegex(evaluationText(evaluation), /MFS/);
});

test('a report replaces an earlier report, but no input', async (t) => {
  const folder = folderWith({
    'a.data.xml':
      '<corpus><text id="d"><sentence id="s"><instance id="t" lemma="crane" pos="NOUN">crane</instance></sentence></text></corpus>',
    'a.gold.key.txt': 't crane%1:05:00::\n',
  });
  const run = (name, force) =>
    evaluate(model, join(folder, 'a.data.xml'), { report: join(folder, name), force });
  await t.throwsAsync(run('a.gold.key.txt', true), { name: 'PolysemeError' });
  t.is(readFileSync(join(folder, 'a.gold.key.txt'), 'utf8'), 't crane%1:05:00::\n');
  await run('report.html');
  await t.throwsAsync(run('report.html'), { code: 'OUTPUT_EXISTS' });
  await t.notThrowsAsync(run('report.html', true));
});

test("scores a review's answers of none, and a wrong none as a wrong answer", async (t) => {
  const senses = [
    { id: 'river', synsets: ['09213565-n'] },
    { id: 'money', synsets: ['08420278-n'] },
  ];
  const { model: own } = await quickModel({ targets: { words: [{ lemma: 'bank', senses }] } });
  const plane = 'The pilot put the aircraft into a steep [[bank]] as it turned in flight.';
  const scored = (...rows) =>
    evaluate(own, fileWith('review.csv', ['word,sense,text', ...rows].join('\n')), {
      onWarning: t.fail,
    });
  const river = 'bank,river,We fished from the muddy [[bank]] of the river.';
  t.like(await scored(river, `bank,None,${plane}`), { pooled: { count: 2, f1: 1 } });
  t.like(await scored(river, `bank,none,${plane}`, `bank,river,${plane}`), {
    pooled: { precision: 2 / 3, recall: 2 / 3 },
  });
});
