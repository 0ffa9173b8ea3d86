import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import test from 'ava';
import { loadInventory } from '../../dist/inventory/load.js';
import { dataTest, folderWith } from '../support/index.js';

const idsOf = (senses) => senses.map(({ id }) => id);

const RUWORDNET = {
  'synsets.N.xml.gz': gzipSync(`<synsets>
    <synset id="1-N" ruthes_name="ДЕРЕВО" definition="растение со стволом" part_of_speech="N">
      <sense id="1-N-1">ДЕРЕВО</sense></synset>
    <synset id="2-N" ruthes_name="ЕЛЬ (ДЕРЕВО)" definition="" part_of_speech="N">
      <sense id="2-N-2">ЁЛКА</sense><sense id="2-N-3">ЕЛКА</sense>
      <sense id="2-N-4">ГОЛУБОЙ ЕЛЬ</sense></synset></synsets>`),
  'senses.N.xml': '<senses><sense id="2-N-4" synset_id="2-N" name="ГОЛУБАЯ ЕЛЬ"/></senses>',
  'synset_relations.N.xml': `<relations>
    <relation parent_id="2-N" child_id="1-N" name="hypernym"/>
    <relation parent_id="1-N" child_id="2-N" name="hyponym"/>
    <relation parent_id="2-N" child_id="2-A" name="POS-synonymy"/>
    <relation parent_id="2-N" child_id="3-N" name="antonym"/></relations>`,
};

test('gives WordNet for English and an empty inventory for other languages', async (t) => {
  t.is((await loadInventory(undefined, undefined)).name, 'WordNet');
  const empty = await loadInventory(undefined, 'de');
  t.like(empty, { name: 'no inventory', version: '', language: 'de' });
  t.deepEqual(empty.senses('bank'), []);
});

test('reads a RuWordNet folder', async (t) => {
  const inventory = await loadInventory(folderWith(RUWORDNET), undefined);
  t.is(inventory.language, 'ru');
  t.deepEqual(inventory.synset('2-n'), {
    id: '2-N',
    pos: 'NOUN',
    lemmas: ['ёлка', 'елка', 'голубая ель'],
    gloss: 'ель (дерево)',
    examples: [],
    hypernyms: ['1-N'],
    hyponyms: [],
    related: ['2-A'],
  });
  t.like(inventory.synset('1-N'), { gloss: 'растение со стволом', hyponyms: ['2-N'] });
});

test('counts the spellings of a word in one synset as one sense', async (t) => {
  const inventory = await loadInventory(folderWith(RUWORDNET), 'ru');
  for (const word of ['Ёлка', 'елка', 'е\u0301лка'])
    t.deepEqual(idsOf(inventory.senses(word)), ['2-N-2']);
});

const lmf = (...lexicons) => `<?xml version="1.0" encoding="UTF-8"?>
  <!DOCTYPE LexicalResource SYSTEM "WN-LMF-1.4.dtd">
  <LexicalResource>${lexicons.join('')}</LexicalResource>`;

const ENGLISH = `<Lexicon id="en" label="Birds" language="en-GB" version="2">
  <LexicalEntry id="crane"><Lemma writtenForm="crane" partOfSpeech="n"/>
    <Sense id="crane-2" synset="en-4" n="2"/>
    <Sense id="crane-1" synset="en-3" n="1"><Example>"A crane flew by."</Example>
      <SenseRelation relType="derivation" target="crane-2"/></Sense></LexicalEntry>
  <Synset id="en-1" ili="i1" partOfSpeech="n"/>
  <Synset id="en-2" ili="i2" partOfSpeech="n"><SynsetRelation relType="hypernym" target="en-1"/></Synset>
  <Synset id="en-3" ili="i3" partOfSpeech="n"><Definition>a tall
    bird &amp; wader</Definition><SynsetRelation relType="hypernym" target="en-2"/></Synset>
  <Synset id="en-4" ili=""/></Lexicon>`;

const GERMAN = `<Lexicon id="de" label="Vögel" language="de" version="1"><Requires ref="en"/>
  <LexicalEntry id="kranich"><Lemma writtenForm="Kranich" partOfSpeech="n"/>
    <Sense id="kranich-1" synset="de-3"/></LexicalEntry>
  <Synset id="de-1" ili="i1" partOfSpeech="n"/><Synset id="de-3" ili="i3" partOfSpeech="n"/></Lexicon>`;

const EXTENSION = `<LexiconExtension id="more" language="en"><Extends id="en"/>
  <ExternalLexicalEntry id="crane"><Sense id="crane-3" synset="more-1"/></ExternalLexicalEntry>
  <ExternalSynset id="en-4"><SynsetRelation relType="hyponym" target="more-1"/></ExternalSynset>
  <Synset id="more-1" partOfSpeech="n"/></LexiconExtension>`;

async function loadText(text, language, watch) {
  const folder = folderWith({ wordnet: text });
  return loadInventory(join(folder, 'wordnet'), language, watch);
}

test('reads the first lexicon of a WN-LMF file, whatever the file is called', async (t) => {
  const inventory = await loadText(lmf(ENGLISH, GERMAN));
  t.like(inventory, { name: 'Birds', version: '2', language: 'en' });
  t.deepEqual(idsOf(inventory.senses('Crane')), ['crane-1', 'crane-2']);
  t.deepEqual(inventory.senses('Kranich'), []);
  t.like(inventory.synset('en-3'), {
    gloss: 'a tall bird & wader',
    examples: ['A crane flew by.'],
    related: ['en-4'],
  });
  t.deepEqual(inventory.synset('en-2').hyponyms, ['en-3']);
});

test('borrows relations, through concepts that the borrower lacks', async (t) => {
  const inventory = await loadText(lmf(ENGLISH, GERMAN), 'de');
  t.deepEqual(inventory.synset('de-3').hypernyms, ['en-2']);
  t.like(inventory.synset('en-2'), { lemmas: [], hypernyms: ['de-1'] });
});

test('a lexicon may link to a synset that it borrows', async (t) => {
  const linked =
    '<Synset id="de-5" partOfSpeech="n"><SynsetRelation relType="hypernym" target="en-2"/></Synset>';
  const inventory = await loadText(lmf(ENGLISH, GERMAN.replace('</Lexicon>', `${linked}$&`)), 'de');
  t.deepEqual(inventory.synset('en-2').hyponyms, ['de-5', 'de-3']);
});

test('warns when the lender of relations is missing', async (t) => {
  const warnings = [];
  await loadText(lmf(GERMAN), 'de', { onWarning: (text) => warnings.push(text) });
  t.regex(warnings.join(), /borrows its relations from en/);
});

test('applies an extension from another file, and refuses one without its base', async (t) => {
  const folder = folderWith({ 'a.xml': lmf(EXTENSION), 'b.xml': lmf(ENGLISH) });
  const inventory = await loadInventory(folder, 'en');
  t.deepEqual(idsOf(inventory.senses('crane')), ['crane-1', 'crane-2', 'crane-3']);
  t.deepEqual(inventory.synset('more-1').hypernyms, ['en-4']);
  await t.throwsAsync(loadText(lmf(EXTENSION)), { message: /more only extends en/ });
});

test('refuses an inventory of another language', async (t) => {
  await t.throwsAsync(loadText(lmf(ENGLISH, GERMAN), 'fr'), {
    code: 'INVALID_ARGUMENT',
    message: /language fr, but found en, de/,
  });
  await t.throwsAsync(loadInventory(folderWith(RUWORDNET), 'en'), { message: /found ru/ });
});

test('refuses what is not an inventory', async (t) => {
  const refusal = { code: 'BAD_INPUT', message: /not an inventory/ };
  for (const text of ['', 'word,sense', '<html></html>', Buffer.of(0xff, 0)])
    await t.throwsAsync(loadText(text), refusal);
  const folder = folderWith({});
  await t.throwsAsync(loadInventory(folder), refusal);
  await t.throwsAsync(loadInventory(join(folder, 'missing')), { code: 'FILE_NOT_FOUND' });
});

test('names the line of a fault in the XML', async (t) => {
  await t.throwsAsync(loadText(lmf(ENGLISH).slice(0, -40)), { message: /wordnet:\d+:\d+: / });
  await t.throwsAsync(loadText(lmf(ENGLISH.replace(' synset="en-4"', ''))), {
    message: /wordnet:5:\d+: <Sense> has no synset/,
  });
});

test('does not expand the entities of a DTD', async (t) => {
  const text = lmf(ENGLISH.replace('&amp;', '&own;')).replace('.dtd"', '.dtd" [<!ENTITY own "x">]');
  await t.throwsAsync(loadText(text), { message: /undefined entity/ });
});

test('stops when cancelled', async (t) => {
  const loading = loadText(lmf(ENGLISH), 'en', { signal: AbortSignal.abort() });
  t.is((await loading.catch((error) => error)).name, 'AbortError');
});

const data = process.env.POLYSEME_DATA;

dataTest("reads RuWordNet's own files and the reconstructed nouns", async (t) => {
  const verbs = await loadInventory(join(data, 'ru/ruwordnet'), 'ru');
  t.like(verbs.synset('489-V'), { pos: 'VERB', hypernyms: ['112144-V'] });
  t.is(verbs.senses('близкий к поверхности')[0].pos, 'ADJ');
  const nouns = await loadInventory(join(data, 'ru/nouns-approx'), 'ru');
  t.is(nouns.senses('замок').length, 2);
  t.is(verbs.synset('489-V').gloss, 'снабжать, снабдить водой');
  t.is(nouns.synset('4-N').gloss, 'энергия');
});

dataTest('reads the samples of WN-LMF 1.0 to 1.4', async (t) => {
  const load = (name, language) => loadInventory(join(data, 'lmf', name), language);
  t.deepEqual((await load('mini-lmf-1.0.xml', 'es')).synset('test-es-0002-n').hypernyms, [
    'test-es-0001-n',
  ]);
  t.deepEqual((await load('', 'ja')).synset('test-ja-0002-n').hypernyms, ['test-ja-0001-n']);
  t.is((await load('', 'en')).senses('illustrate').length, 2);
  t.is((await load('mini-lmf-1.3.xml')).synset('test-ws-1').gloss, 'one two three');
  t.is((await load('mini-lmf-1.4.xml')).senses('foo bar')[0].synset, 'test-1.4-2');
});

test('knows a lexicon by any code of its language', async (t) => {
  for (const [code, language] of Object.entries({ arb: 'ar', 'cmn-Hans': 'zh', zsm: 'ms' })) {
    const text = lmf(ENGLISH, GERMAN.replace('language="de"', `language="${code}"`));
    t.like(await loadText(text, language), { name: 'Vögel', language });
  }
});
