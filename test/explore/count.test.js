import { readFileSync } from 'node:fs';
import test from 'ava';
import { parse } from 'csv-parse/sync';
import { WordTally } from '../../dist/explore/count-tally.js';
import { count, load } from '../../dist/index.js';
import { fileWith, freshPath, jsonl, parseJsonl, polyseme } from '../support/index.js';
import { fixture } from '../support/tiny.js';

const model = await load('default', { threads: 1 });
const own = await load(fixture('models/v1/bootstrap'), { threads: 1 });
const [RIVER, MONEY] = ['bank%1:17:01::', 'bank%1:14:00::'];
const ON_RIVER = 'They fished from the muddy bank of the river.';
const ON_MONEY = 'The bank refused to lend us the money.';
const only = 'bank';
const table = (rows) => fileWith('in.csv', `Year,text\n${rows.join('\n')}\n`);
const input = table([
  ...Array(15).fill(`1990,${ON_MONEY}`),
  ...Array(5).fill(`1990,${ON_RIVER}`),
  ...Array(10).fill(`900,${ON_RIVER}`),
  `,${ON_RIVER}`,
]);

async function warningsOf(one, path, options) {
  const warnings = [];
  await count(one, path, { ...options, onWarning: (message) => warnings.push(message) });
  return warnings.join('\n');
}

test('counts the senses that tag gives, with an interval around each share', async (t) => {
  const rows = await count(model, input, { only });
  t.like(rows, [
    { word: 'bank', sense: RIVER, count: 16, uses: 31, share: 0.516129 },
    { word: 'bank', sense: MONEY, count: 15, uses: 31 },
  ]);
  t.regex(rows[0].gloss, /^sloping land/);
  for (const { low, share, high } of rows)
    t.true(0 <= low && low < share && share < high && high <= 1);
});

test('compares the values of a column, in their natural order', async (t) => {
  const rows = await count(model, input, { only, by: 'year' });
  t.deepEqual(
    rows.map(({ group, count, uses }) => `${group}: ${count}/${uses}`),
    [': 1/1', '900: 10/10', '1990: 5/20', ': 0/1', '900: 0/10', '1990: 15/20'],
  );
});

test("counts a long document's uses once, and exactly the spans that are given", async (t) => {
  const text = `<p>${ON_MONEY}</p><a href="bank">${'So it is. '.repeat(900)}</a>`.repeat(8);
  const given = { text: `😀 ${ON_MONEY}`, spans: [{ start: 6, end: 10, lemma: 'Bank' }] };
  const path = fileWith('in.jsonl', jsonl([{ text }, given, { text: ON_MONEY, spans: [] }]));
  const rows = await count(own, path, { offsets: 'codepoints' });
  t.deepEqual([...new Set(rows.map(({ word, uses }) => `${word} ${uses}`))], ['bank 9']);
  for (const { id } of own.senses('bank')) t.true(rows.some(({ sense }) => sense === id));
});

test('an interval widens with doubt, with fewer uses, and with uses that share documents', (t) => {
  const width = (documents, usesEach, confidence) => {
    const tally = new WordTally();
    for (let i = 0; i < documents; i++) {
      const [sense, other] = i % 2 ? ['a', 'b'] : ['b', 'a'];
      const candidates = [
        { sense, confidence },
        { sense: other, confidence: 1 - confidence },
      ];
      tally.add(Array(usesEach).fill({ sense, confidence, candidates }));
    }
    const { low, high } = tally.estimate('a');
    return high - low;
  };
  t.is(width(100, 1, 1).toFixed(2), '0.19'); // Wilson's interval for 50 of 100
  t.true(width(10_000, 1, 1) < 0.02);
  t.true(width(10_000, 1, 0.95) > 0.1);
  t.is(width(100, 100, 1).toFixed(2), '0.19');
});

test('names an unknown word or column, and a word with too few uses', async (t) => {
  await t.throwsAsync(count(model, input, { only: 'xqzt' }), { code: 'UNKNOWN_WORD' });
  await t.throwsAsync(count(model, input, { only, by: 'decade' }), {
    message: /in\.csv:2: no column or field "decade".*it has: Year\./,
  });
  const dated = table(Array.from({ length: 1001 }, (_, i) => `${i},So.`));
  await t.throwsAsync(count(own, dated, { by: 'year' }), { message: /over 1000 values/ });
  t.regex(
    await warningsOf(model, input, { only: ['Bank', 'crane', 'money'] }),
    /^Too few uses.*: crane \(0\), money \(15\)\./,
  );
  t.regex(await warningsOf(model, table(['1,Xqzt.'])), /None of the model's words/);
});

test('the command prints a table, JSON or CSV, and draws a chart in which text stays text', async (t) => {
  const group = '=1<img src=x>';
  const chart = freshPath('chart.html');
  const run = async (...flags) => {
    const args = ['count', '--only', only, '--by', 'source', ...flags];
    return (await polyseme(args, { input: jsonl([{ source: group, text: ON_RIVER }]) })).stdout;
  };
  const rows = parseJsonl(await run('--chart', chart));
  t.like(rows, [{ sense: RIVER, group, count: 1 }]);
  t.deepEqual(JSON.parse(await run('--format', 'json')), rows);
  t.like(parse(await run('--format', 'csv'), { columns: true }), [{ group: `'${group}` }]);
  t.regex(
    await run('--format', 'table'),
    /\nbank +bank%\S+ +=1<img src=x> +1 +100\.0% +\d+–100% +█*▓/,
  );
  const page = readFileSync(chart, 'utf8');
  t.true(page.includes('<svg') && page.includes('sloping land') && !page.includes('<img'));
  await t.throwsAsync(count(model, input, { chart }), { code: 'OUTPUT_EXISTS' });
});
