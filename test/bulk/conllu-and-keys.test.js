import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import fc from 'fast-check';
import { toConllu } from '../../dist/corpus/conllu-output.js';
import { evaluate, readDocuments } from '../../dist/index.js';
import { loadLanguage } from '../../dist/text/languages.js';
import { conllu, unifiedXml } from '../support/annotated.js';
import {
  collect,
  dataTest,
  fileWith,
  folderWith,
  freshPath,
  jsonl,
  polyseme,
  quickModel,
} from '../support/index.js';

const { model, output: folder } = await quickModel();
const tag = (args, options) => polyseme(['tag', '--model', folder, ...args], options);
const withoutConfidence = (text) => text.replace(/\|SenseConfidence=[\d.]+/g, '');

const MONEY = 'The bank/bank/NOUN refused to lend us the money .';
const RIVER = 'The bank/bank/NOUN of the river was steep and muddy .';
const SET = {
  'both.data.xml': unifiedXml({
    'first.d0': [MONEY, RIVER],
    'second.d0': [RIVER, 'Troops gave_up/give_up/VERB to enemies/enemy/NOUN .'],
  }),
  'both.gold.key.txt': `first.d0.s0.t1 river money
    first.d0.s1.t1 river
    second.d0.s0.t1 money
    second.d0.s1.t1 surrender
    second.d0.s1.t3 foe`,
};
const setPath = join(folderWith(SET), 'both.data.xml');

test('writes CoNLL-U back as it came, with senses, and replaces earlier ones', async (t) => {
  const sample = (misc) =>
    conllu(`# global.columns = ID FORM
      # newdoc id = d
      # text = The river's bank.
      1 The the DET Sense=theirs
      2-3 river's
      2 river river NOUN
      3 's 's PART
      3.1 bank bank NOUN
      4 bank bank NOUN SpaceAfter=No|${misc}
      5 . . PUNCT`);
  const { stdout } = await tag(['--format', 'conllu'], { input: sample('Sense=money|Mine=1') });
  t.regex(stdout, /\|SenseConfidence=[\d.]+\|Mine/);
  t.is(withoutConfidence(stdout), sample('Sense=river|Synset=09213565-n|Mine=1'));
});

test('tokenizes other input for CoNLL-U, with a phrase as one token', async (t) => {
  const output = freshPath('out.conllu');
  await tag(['--text', "Mr. Li's troops gave\nup to the enemy. Well-done!", '--output', output]);
  t.is(
    withoutConfidence(readFileSync(output, 'utf8')).replaceAll('\t_', '').replaceAll('\t', '·'),
    `# newdoc id = d1
# sent_id = d1.s1
# text = Mr. Li's troops gave up to the enemy.
1·Mr·SpaceAfter=No
2·.
3·Li·SpaceAfter=No
4·'s
5·troops
6·gave up·give up·VERB·Sense=surrender
7·to
8·the
9·enemy·SpaceAfter=No
10·.

# sent_id = d1.s2
# text = Well-done!
1·Well·SpaceAfter=No
2·-·SpaceAfter=No
3·done·SpaceAfter=No
4·!

`,
  );
});

test('any text and span survive a trip through CoNLL-U', async (t) => {
  const { segmenter } = await loadLanguage('en');
  const unit = fc.constantFrom(...'aB #_|\t\n.犬😀-', "'s", '. ', '\n\n', '\r');
  const part = fc.string({ unit });
  const squeezed = (text) => text.replace(/\s/g, '');
  const property = fc.asyncProperty(part, part, part, async (before, word, after) => {
    fc.pre(word.trim() !== '');
    const text = before + word + after;
    const gold = [`a, b|\\s`];
    const span = { start: before.length, end: before.length + word.length, gold, sense: null };
    const written = toConllu({ text, spans: [span] }, 'd', segmenter);
    const [back] = await collect(readDocuments(fileWith('a.conllu', written)));
    const { start, end } = back.spans.find((other) => other.gold?.[0] === gold[0]);
    t.is(squeezed(back.text), squeezed(text));
    t.is(squeezed(back.text.slice(start, end)), squeezed(word));
  });
  await fc.assert(property, { seed: 1 });
});

test('refuses what CoNLL-U cannot show', async (t) => {
  const spans = [
    { start: 0, end: 10 },
    { start: 6, end: 10 },
  ];
  const input = jsonl([{ id: 'x', text: 'river bank', spans }]);
  t.regex((await tag(['--format', 'conllu'], { input })).stderr, /x: the span 6\.\.10 .*overlaps/);
  t.is((await tag(['--format', 'conllu', '--top', '2'], { input })).status, 2);
});

test('writes keys for the answered spans, under their own ids or stable ones', async (t) => {
  t.is(
    (await tag([setPath, '--format', 'keys'])).stdout,
    'first.d0.s0.t1 money\nfirst.d0.s1.t1 river\nsecond.d0.s0.t1 river\nsecond.d0.s1.t1 surrender\n',
  );
  const text = 'The bank refused to lend us the money.';
  const input = jsonl([{ id: 'my news', text }, { text }]);
  t.is((await tag(['--format', 'keys'], { input })).stdout, 'my_news.4-8 money\nd2.4-8 money\n');
});

test('scores a unified set as the standard scorer does, with its tasks apart', async (t) => {
  for (const findSpans of [false, true]) {
    t.like(await evaluate(model, setPath, { findSpans }), {
      pooled: { count: 5, precision: 3 / 4, recall: 3 / 5, f1: 6 / 9 },
      sets: { first: { count: 2, f1: 1 }, second: { count: 3, recall: 1 / 3 }, both: { count: 5 } },
      partsOfSpeech: { NOUN: { count: 4 }, VERB: { f1: 1 } },
      words: { 'give up': { f1: 1 }, bank: { firstSense: { recall: 2 / 3 } } },
      polysemous: { count: 4, f1: 3 / 4 },
      notFirstSense: { count: 2, f1: 1 },
    });
  }
});

test('each file is a set', async (t) => {
  const other = conllu('1 river\n2 bank bank NOUN Gold=09213565-n');
  const sets = folderWith({ ...SET, 'c.conllu': other });
  const evaluation = await evaluate(model, sets);
  const names = ['both/first', 'both/second', 'both', join(sets, 'c.conllu')];
  t.deepEqual(Object.keys(evaluation.sets), names);
  t.is(evaluation.sets[names[3]].f1, 1);
  await t.throwsAsync(evaluate(model, fileWith('a.data.xml', SET['both.data.xml'])), {
    message: /nothing to score.*gold\.key\.txt/,
  });
});

test('eval lists only the commonest of many words', async (t) => {
  const lemmas = [...Array(100).keys(), 77].map((i) => `word${i}`);
  const spans = lemmas.map((lemma) => ({ start: 0, end: 1, lemma, gold: ['x'] }));
  const gold = fileWith('gold.jsonl', jsonl([{ text: 'a', spans }]));
  const lines = (await polyseme(['eval', gold, '--model', folder])).stdout.split('\n');
  t.regex(lines[1], /^word77 +2 /);
  t.is(lines[21], '(80 rarer words)');
});

dataTest("WordNet's first sense scores on ALL as published", async (t) => {
  const all = join(process.env.POLYSEME_DATA, 'en/unified/ALL.data.xml');
  const { pooled, sets, notFirstSense } = await evaluate(model, all);
  t.is(notFirstSense.count, 2525);
  t.deepEqual(
    [pooled, sets.senseval2, sets.semeval2007].map(({ firstSense }) => firstSense.f1.toFixed(3)),
    ['0.652', '0.668', '0.552'],
  );
});
