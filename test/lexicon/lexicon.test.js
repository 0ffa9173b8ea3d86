import test from 'ava';
import { loadInventory } from '../../dist/inventory/load.js';
import { entriesOfInventory } from '../../dist/lexicon/entries.js';
import { compileInventory, Lexicon, SHARED_ROWS } from '../../dist/lexicon/lexicon.js';
import { openTables } from '../../dist/lexicon/tables.js';
import { openLexicon } from '../../dist/model/folder.js';
import { loadLanguage } from '../../dist/text/languages.js';
import { fileWith, LIBRARY, node } from '../support/index.js';

const analyserOf = async (language) => (await loadLanguage(language)).loadAnalyser();

/** Each find as its text and its candidates' ids. */
const findsIn = (lexicon, text) =>
  lexicon
    .find(text, lexicon.segmenter.tokens(text))
    .map(({ start, end, candidates }) => [
      text.slice(start, end),
      candidates.map((candidate) => lexicon.classAt(candidate).id),
    ]);

const word = (lemma, ids, fields) => ({
  lemma,
  forms: { NOUN: [lemma] },
  senses: ids.map((id) => ({
    id,
    pos: 'NOUN',
    gloss: `${id}`,
    synonyms: [],
    hypernyms: [],
    prior: 1,
  })),
  ...fields,
});

test('of listed words, the longest phrase wins, and letter case counts only where asked', async (t) => {
  const lexicon = await Lexicon.ofWords(
    [
      word('bank', ['money', 'river', null], { forms: { NOUN: ['bank', 'banks'] } }),
      word('river bank', ['shore']),
      word("Coup d'État", ['title'], { caseSensitive: true }),
      word('Slack', ['app'], { caseSensitive: true }),
    ],
    await analyserOf('en'),
  );
  t.deepEqual(findsIn(lexicon, "BANKS on the river-bank, slack Slack, coup d'état, Coup d’État"), [
    ['BANKS', ['money', 'river', null]],
    ['river-bank', ['shore']],
    ['Slack', ['app']],
    ['Coup d’État', ['title']],
  ]);
  t.like(lexicon.listedWords(), [{ lemma: 'bank', senses: [{ id: 'money' }, { gloss: 'river' }] }]);
});

test('finds every word of any inventory, in any form that its analyser knows', async (t) => {
  const rows = [
    '# Tiny\trus\t-\t-',
    '02980441-n\trus:lemma\tзамок',
    '03682487-n\trus:lemma\tзамок',
    '03682487-n\trus:lemma\tдверной замок',
    '01835496-v\trus:lemma\tидти',
  ];
  const inventory = await loadInventory(fileWith('tiny.tab', rows.join('\n')));
  const russian = await analyserOf('ru');
  const tables = await compileInventory(entriesOfInventory(inventory, SHARED_ROWS), russian);
  const lexicon = new Lexicon(openTables(tables), russian, russian);
  t.deepEqual(findsIn(lexicon, 'Мы шли к замку. Дверной замок.'), [
    ['шли', ['01835496-v', null]],
    ['замку', ['02980441-n', '03682487-n', null]],
    ['Дверной замок', ['03682487-n', null]],
    ['замок', ['02980441-n', '03682487-n', null]],
  ]);
  const [synonym] = lexicon.classesOfLemma('дверной замок');
  t.is(lexicon.rowOf(synonym), lexicon.rowOf(lexicon.classesOfLemma('ЗАМОК')[1]));
  t.deepEqual(lexicon.details(synonym).synonyms, ['замок']);
});

test("WordNet's lexicon has its inventory's senses, in their order", async (t) => {
  const [lexicon, wordNet] = [await openLexicon({ words: 'wordnet' }), await loadInventory()];
  for (const lemma of wordNet.lemmas().filter((_, i) => i % 97 === 0)) {
    t.deepEqual(
      lexicon.classesOfLemma(lemma).map((senseClass) => lexicon.classAt(senseClass).id),
      wordNet.senses(lemma).map(({ id }) => id),
    );
  }
});

test('30,000 listed words stay outside the heap', async (t) => {
  const script = `
    const { Lexicon } = await import('${new URL('lexicon/lexicon.js', LIBRARY)}');
    const { plainSegmenter } = await import('${new URL('text/plain.js', LIBRARY)}');
    const word = ${word};
    function* words() { for (let i = 0; i < 30000; i++) yield word('w' + i, ['a' + i, 'b' + i]); }
    const used = () => (gc(), process.memoryUsage().heapUsed);
    const before = used();
    const lexicon = await Lexicon.ofWords(words(), plainSegmenter());
    console.log(JSON.stringify([used() - before, lexicon.wordCount]));`;
  const { stdout } = await node(['--expose-gc', '--input-type=module', '-e', script]);
  const [bytes, wordCount] = JSON.parse(stdout);
  t.is(wordCount, 30_000);
  t.true(bytes < 1e6, `${bytes} bytes`);
});
