import test from 'ava';
import { readTargets } from '../../dist/inventory/targets-file.js';
import { fileWith } from '../support/index.js';

async function read(name, ...lines) {
  const warnings = [];
  const watch = { onWarning: (warning) => warnings.push(warning) };
  const { words } = await readTargets(fileWith(name, lines.join('\n')), undefined, watch);
  return { words, warnings };
}

for (const heading of ['caseSensitive', 'Case sensitive', 'case_sensitive']) {
  test(`obeys a column named ${heading}`, async (t) => {
    const { words, warnings } = await read(
      't.csv',
      `word,sense,gloss,${heading}`,
      'Swift,language,a programming language,',
      'Swift,singer,an American singer,TRUE',
      'swift,bird,a small bird,no',
    );
    t.deepEqual(
      words.map(({ lemma, caseSensitive, senses }) => [lemma, caseSensitive, senses.length]),
      [
        ['Swift', true, 2],
        ['swift', false, 1],
      ],
    );
    t.deepEqual(warnings, []);
  });
}

test('refuses a caseSensitive that is unclear, or that contradicts another', async (t) => {
  const header = 'word,sense,gloss,caseSensitive';
  await t.throwsAsync(read('t.csv', header, 'Go,game,a game,maybe'), {
    message: /t\.csv:2: caseSensitive: expected yes or no/,
  });
  await t.throwsAsync(read('t.csv', header, 'Go,game,a game,yes', 'Go,code,a language,no'), {
    message: /t\.csv:3: caseSensitive is both yes and no for "Go"/,
  });
});

test('reads a column whose name is in the singular, or spelled out', async (t) => {
  const header = 'word,sense,gloss,Example,Relative(s),Part of speech';
  const { words } = await read('t.csv', header, 'seal,close,to shut,Seal it.,shut,verb');
  t.like(words, [{ pos: 'VERB', senses: [{ examples: ['Seal it.'], relatives: ['shut'] }] }]);
});

test('warns once of each column or field that it ignores', async (t) => {
  const rows = ['word,sense,gloss,exmaples,empty', 'seal,a,a mammal,One.,', 'seal,b,a stamp,Two.,'];
  const table = await read('t.csv', ...rows);
  t.is(table.warnings.length, 1);
  t.regex(table.warnings[0], /t\.csv: the column "exmaples" is ignored.* examples,/);
  const json = await read('t.json', JSON.stringify({ langauge: 'fr', words: table.words }));
  t.regex(json.warnings.join(), /the field "langauge" is ignored.* language,/);
});

test('reads a part of speech as dictionaries write it, and null as nothing', async (t) => {
  const senses = [{ id: 'a', gloss: null, synsets: null, examples: 'Seal it.' }];
  const given = ['n.', 'V', 'adj.', 'Adverb', null].map((pos) => ({ lemma: 'seal', pos, senses }));
  const { words } = await read('t.json', JSON.stringify({ words: given }));
  t.deepEqual(
    words.map(({ pos }) => pos),
    ['NOUN', 'VERB', 'ADJ', 'ADV', undefined],
  );
  t.like(words[0].senses, [{ gloss: '', synsets: [], examples: ['Seal it.'] }]);
});
