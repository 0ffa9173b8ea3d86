import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import test from 'ava';
import { documentOfText, readUnifiedTexts } from '../../dist/corpus/unified.js';
import { readDocuments } from '../../dist/index.js';
import { conllu, unifiedXml } from '../support/annotated.js';
import { collect, dataTest, fileWith, folderWith } from '../support/index.js';

const read = (path, options) => collect(readDocuments(path, options));
const wordsOf = ({ text, spans }) => spans.map(({ start, end }) => text.slice(start, end));
const asWindowsSaves = (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`;

const XML = unifiedXml({
  d0: ['R&amp;D gave_up/give_up/VERB .', 'Two banks/bank/NOUN'],
  d1: ['Nothing'],
});
const KEYS = 'd0.s0.t1 quit\n\nd0.s1.t1 money river\n';
const DOCUMENTS = [
  {
    id: 'd0',
    text: 'R&D gave up .\n\nTwo banks',
    spans: [
      { start: 4, end: 11, id: 'd0.s0.t1', lemma: 'give up', pos: 'VERB', gold: ['quit'] },
      { start: 19, end: 24, id: 'd0.s1.t1', lemma: 'bank', pos: 'NOUN', gold: ['money', 'river'] },
    ],
  },
  { id: 'd1', text: 'Nothing', spans: [] },
];

test('reads a unified set with its keys, however it was saved', async (t) => {
  for (const files of [
    { 'a.data.xml': XML, 'a.gold.key.txt': KEYS },
    { 'a.data.xml.gz': gzipSync(XML), 'a.gold.key.txt.gz': gzipSync(KEYS) },
    { 'a.DATA.XML': asWindowsSaves(XML), 'a.Gold.Key.txt': asWindowsSaves(KEYS) },
  ]) {
    const folder = folderWith(files);
    t.deepEqual(await read(join(folder, Object.keys(files)[0])), DOCUMENTS);
    t.deepEqual(await read(folder, { onWarning: t.fail }), DOCUMENTS);
  }
});

test('without a key file, unified spans have no gold', async (t) => {
  for (const name of ['a.data.xml', 'renamed.xml']) {
    const [{ spans }] = await read(fileWith(name, XML));
    t.deepEqual(spans[0], { start: 4, end: 11, id: 'd0.s0.t1', lemma: 'give up', pos: 'VERB' });
  }
});

test('a unified text has its untagged tokens too', async (t) => {
  const folder = folderWith({ 'a.data.xml': XML, 'a.gold.key.txt': KEYS });
  const texts = await collect(readUnifiedTexts(join(folder, 'a.data.xml')));
  t.deepEqual(texts[0].sentences[1][0], { text: 'Two', lemma: 'two', pos: 'X' });
  t.deepEqual(texts.map(documentOfText), DOCUMENTS);
});

test('names the faults of a unified set', async (t) => {
  const readSet = (xml, keys, options) =>
    read(folderWith({ 'a.data.xml': xml, 'a.gold.key.txt': keys }), options);
  for (const [xml, keys, message] of [
    [XML, 'd0.s0.t1 quit\nd0.s1.t1\n', /key\.txt:2: expected an instance's id and then/],
    [XML.slice(0, -30), KEYS, /data\.xml:\d+/],
    ['<corpus>\n<wf>a</wf></corpus>', '', /data\.xml:2: <wf> is out of place/],
    [XML.replace(' id="d0.s0.t1"', ''), KEYS, /<instance> has no id/],
  ])
    await t.throwsAsync(readSet(xml, keys), { code: 'BAD_INPUT', message });
  const warnings = [];
  await readSet(XML, `${KEYS}d9.s0.t0 x`, { onWarning: (text) => warnings.push(text) });
  t.regex(warnings.join(), /1 line\(s\) name no instance .* d9\.s0\.t0/);
});

const TREEBANK = conllu(`# newdoc id = one
  # sent_id = a
  # text = Dámelo,  can't run
  1-3 Dámelo _ _ SpaceAfter=No
  1 Da dar VERB Gold=give,a\\sb
  2 me yo PRON
  3 lo él PRON
  4 , , PUNCT
  5-6 can't
  5 ca can AUX Gold=able
  6 n't not ADV
  6.1 go go VERB
  7 run

  1 犬 犬 NOUN SpaceAfter=No
  2 だ だ AUX
  3 Rex Rex PROPN

  # newdoc
  # sent_id = c
  # text = not these words
  1 Yes yes INTJ`);

test('reads CoNLL-U, however it was saved', async (t) => {
  const documents = await read(fileWith('a.conllu', TREEBANK));
  t.deepEqual(documents, [
    {
      id: 'one',
      text: "Dámelo,  can't run\n\n犬だ Rex",
      spans: [
        { start: 0, end: 6, id: 'a.1', lemma: 'dar', pos: 'VERB', gold: ['give', 'a b'] },
        { start: 9, end: 11, id: 'a.5', lemma: 'can', pos: 'AUX', gold: ['able'] },
        { start: 11, end: 14, id: 'a.6', lemma: 'not', pos: 'ADV' },
        { start: 15, end: 18, id: 'a.7', sense: null },
        { start: 20, end: 21, lemma: '犬', pos: 'NOUN' },
        { start: 23, end: 26, lemma: 'Rex', pos: 'PROPN' },
      ],
    },
    { id: 'c', text: 'Yes', spans: [] },
  ]);
  t.deepEqual(await read(fileWith('A.CONLLU', asWindowsSaves(TREEBANK.trim()))), documents);
  t.deepEqual(await read(fileWith('no-extension', TREEBANK)), documents);
  t.deepEqual(await read(fileWith('a.txt', TREEBANK), { inputFormat: 'conllu' }), documents);
});

test('without newdoc, each CoNLL-U sentence is a document', async (t) => {
  const documents = await read(fileWith('a.conllu', conllu('1 dog dog NOUN\n\n\n1 ran run VERB')));
  t.deepEqual(documents.map(wordsOf), [['dog'], ['ran']]);
  t.regex(documents[1].id, /a\.conllu:4$/);
});

test('names the line of CoNLL-U that is not', async (t) => {
  await t.throwsAsync(read(fileWith('a.conllu', `${conllu('1 a')}1 dog dog NOUN\n`)), {
    code: 'BAD_INPUT',
    message: /a\.conllu:3: expected CoNLL-U/,
  });
});

dataTest('reads every instance of ALL, and the Japanese treebank', async (t) => {
  const data = (path) => read(join(process.env.POLYSEME_DATA, path), { onWarning: t.fail });
  const all = await data('en/unified/ALL.data.xml');
  t.is(all.flatMap(({ spans }) => spans).filter(({ gold }) => gold).length, 7253);
  const treebank = await data('ja/ud/ja_gsd-ud-test.conllu.gz');
  t.is(treebank.flatMap(({ text }) => text.split('\n\n')).length, 543);
  t.deepEqual(wordsOf(treebank[0]).slice(0, 4), ['不快', '感', '示す', '住民']);
});
