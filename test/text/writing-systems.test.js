import test from 'ava';
import fc from 'fast-check';
import { keyOf } from '../../dist/text/analyser.js';
import { languageSchema, loadLanguage } from '../../dist/text/languages.js';
import { Matcher } from '../../dist/text/matcher.js';

async function found(language, lemmas, text) {
  const { segmenter } = await loadLanguage(language);
  const matcher = new Matcher(segmenter);
  for (const lemma of lemmas) matcher.add(lemma, lemma);
  return matcher.find(segmenter.tokens(text)).map(({ start, end }) => text.slice(start, end));
}

test('finds a word after an elided one, with any apostrophe', async (t) => {
  const french = await found(
    'fr',
    ['état'],
    "L'état, un homme d’État, qu'à lʼétat et jusqu'à l'étage",
  );
  t.deepEqual(french, ['état', 'État', 'état']);
  t.deepEqual(await found('it', ['acqua', 'Dell'], "dell'acqua, quest’acqua"), ['acqua', 'acqua']);
  t.deepEqual(await found('ca', ['aigua', 'porta'], "Porta'l a l'aigua"), ['Porta', 'aigua']);
});

test('finds a lemma that holds an apostrophe or a middle dot, and no word inside the dot', async (t) => {
  const text = "Aujourd’hui, le coup d'État n'est qu'aujourd'hui.";
  t.deepEqual(await found('fr', ["aujourd'hui", 'coup d’état', 'état'], text), [
    'Aujourd’hui',
    "coup d'État",
    "aujourd'hui",
  ]);
  t.deepEqual(await found('ca', ['col', 'cel·la'], 'la cel·la del col·legi'), ['cel·la']);
});

test('an apostrophe splits no word of a language without elision', async (t) => {
  t.deepEqual(await found('en', ['clock'], "ten o'clock"), []);
  t.deepEqual(await found('uk', ['ять'], "п'ять"), []);
});

test('Arabic and Hebrew words match with or without their vowels', async (t) => {
  t.deepEqual(await found('ar', ['عَيْن'], 'في عين الماء'), ['عين']);
  t.deepEqual(await found('he', ['סֵפֶר'], 'זה ספר טוב'), ['ספר']);
});

test('finds words in Chinese and Thai, which have no spaces', async (t) => {
  t.deepEqual(await found('zh', ['银行'], '我今天去银行取钱。'), ['银行']);
  t.deepEqual(await found('th', ['ธนาคาร'], 'ฉันไปธนาคารวันนี้'), ['ธนาคาร']);
});

test('tokens are in order, and a phrase has the same key wherever it stands', async (t) => {
  const pieces = fc.constantFrom('l', "'", '’', 'état', 's', ' ', '-', '·', '银行', 'عَ');
  const texts = fc.array(pieces).map((parts) => parts.join(''));
  for (const language of ['fr', 'ar', 'zh']) {
    const { segmenter } = await loadLanguage(language);
    const holds = (text) =>
      segmenter
        .tokens(text)
        .every(({ start, end }, i, all) => start < end && start >= (all[i - 1]?.end ?? 0)) &&
      keyOf(segmenter, ` ${text} `) === keyOf(segmenter, text);
    t.false(fc.check(fc.property(texts, holds), { seed: 1 }).failed);
  }
});

test('every code of a language gives the same one', (t) => {
  const codes = ['en-GB', 'ENG', 'arb', 'cmn-Hans', 'zsm', 'pt_BR', 'jpn', 'yue'];
  t.deepEqual(
    codes.map((code) => languageSchema.parse(code)),
    ['en', 'en', 'ar', 'zh', 'ms', 'pt', 'ja', 'yue'],
  );
});

test('a full stop ends a sentence after a year, a bracket or a space, but not after an ordinal', async (t) => {
  const { segmenter } = await loadLanguage('de');
  const sentences = ['Es war 1990.', 'Er kam (spät).', 'Sie ging .', 'Am 3. Oktober war Feiertag.'];
  const text = sentences.join(' ');
  t.deepEqual(
    Array.from(segmenter.sentences(text), ({ start, end }) => text.slice(start, end)),
    sentences,
  );
});
