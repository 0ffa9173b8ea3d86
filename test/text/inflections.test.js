import test from 'ava';
import { Substituter } from '../../dist/relatives/substitution.js';
import { compileInflections } from '../../dist/text/inflections/compile.js';
import { openInflections } from '../../dist/text/inflections/stored.js';
import { languageLimits, languageSchema, loadLanguage } from '../../dist/text/languages.js';

const analyserFor = async (code) => (await loadLanguage(languageSchema.parse(code))).loadAnalyser();
const lemmasOf = (analyser, key) => analyser.baseForms(key).map(({ lemma }) => lemma);
const words = (pos, list) => list.split(', ').map((lemma) => ({ lemma, pos: [pos] }));
const compiled = async (code, lemmas) => compileInflections(lemmas, await analyserFor(code), {});
const stored = async (code, lemmas) => openInflections(await compiled(code, lemmas), 'model');

for (const [code, form, lemma] of [
  ['bg', 'градовете', 'град'],
  ['da', 'børnene', 'barn'],
  ['de', 'häuser', 'haus'],
  ['el', 'ανθρώπων', 'άνθρωπος'],
  ['es', 'tuvieron', 'tener'],
  ['et', 'raamatutes', 'raamat'],
  ['fi', 'taloissa', 'talo'],
  ['hrv', 'kućama', 'kuća'],
  ['hu', 'házakban', 'ház'],
  ['sl', 'mestih', 'mesto'],
  ['sr', 'кућама', 'кућа'],
]) {
  test.serial(`knows ${form} as a form of ${lemma} (${code})`, async (t) => {
    const analyser = await analyserFor(code);
    t.true(lemmasOf(analyser, form).includes(lemma));
    t.true(analyser.forms(lemma, 'NOUN').some(({ text }) => text === form));
    t.is(
      analyser.lemma(form, (word) => word === lemma),
      lemma,
    );
  });
}

test("gives a lemma's forms in its letter case, in each spelling, and inside a phrase", async (t) => {
  for (const [code, lemma, pos, form] of [
    ['de', 'Haus', 'NOUN', 'Häuser'],
    ['ro', 'ţară', 'NOUN', 'țările'],
    ['ro', 'țară', 'NOUN', 'ţările'],
    ['tr', 'insan', 'NOUN', 'İnsanlar'.toLowerCase()],
    ['tr', 'gelmek', 'VERB', 'geldi'],
    ['es', 'tener lugar', 'VERB', 'tuvo lugar'],
  ]) {
    const forms = (await analyserFor(code)).forms(lemma, pos).map(({ text }) => text);
    t.is(forms[0], lemma);
    t.true(forms.includes(form), form);
  }
});

test('substitutes the form with the same ending, or else the lemma', async (t) => {
  const analyser = await analyserFor('es');
  const replaced = (lemma, pos, relative, text) => {
    const substituter = new Substituter(lemma, pos, analyser);
    const [match] = substituter.matcherOf([relative]).find(analyser.tokens(text));
    return substituter.replace(text, match).text;
  };
  t.is(replaced('cantar', 'VERB', 'hablar', 'Ellos hablaban.'), 'Ellos cantaban.');
  t.is(replaced('cantar', 'VERB', 'decir', 'Ellos dijeron.'), 'Ellos cantar.');
});

test('keeps the forms of the given lemmas only, and fills gaps by analogy', async (t) => {
  const spanish = await stored('es', [
    ...words('VERB', 'hablar, cantar, saltar, gritar, contar, tener lugar, blorfitar'),
    ...words('NOUN', 'casa'),
  ]);
  t.deepEqual(spanish.baseForms('casas'), [{ lemma: 'casa' }]);
  t.deepEqual(lemmasOf(spanish, 'cantaban'), ['cantar']);
  t.deepEqual(lemmasOf(spanish, 'tuvo'), ['tener']);
  t.deepEqual(lemmasOf(spanish, 'blorfitaban'), ['blorfitar']);
  t.deepEqual(lemmasOf(spanish, 'perros'), []);
});

test("uses a dictionary's own forms where there is no table, and learns from them", async (t) => {
  const listed = ['bano', 'tano', 'lano'].map((lemma) => ({
    lemma,
    pos: ['NOUN'],
    forms: [`${lemma}k`, lemma === 'bano' ? 'Zuri' : lemma],
  }));
  const unknown = await stored('xx', [...listed, ...words('NOUN', 'mano')]);
  t.deepEqual(unknown.baseForms('zuri'), [{ lemma: 'bano', pos: 'NOUN' }]);
  t.deepEqual(lemmasOf(unknown, 'manok'), ['mano']);
  t.deepEqual((await stored('xx', [])).baseForms('mano'), []);
});

test('keeps the parts of speech and function words of English and Russian', async (t) => {
  const english = await stored('en', [...words('VERB', 'give up'), ...words('NOUN', 'US')]);
  t.deepEqual(english.baseForms('gave'), [{ lemma: 'give', pos: 'VERB' }]);
  t.true(english.isAlwaysFunctionWord('us'));
  const russian = await stored('ru', words('NOUN', 'замок, железная дорога'));
  t.deepEqual(russian.baseForms('замками'), [{ lemma: 'замок', pos: 'NOUN' }]);
  t.deepEqual(russian.baseForms('железную'), [{ lemma: 'железная' }]);
});

test('refuses stored forms that are damaged, cut short or empty', async (t) => {
  const bytes = await compiled('es', words('VERB', 'tener'));
  for (const damaged of [bytes.with(-3, 0), bytes.subarray(0, -1), new Uint8Array()])
    await t.throwsAsync(openInflections(damaged, 'model'), {
      code: 'BAD_MODEL',
      message: /^model: /,
    });
});

test('says what will not work for a language', async (t) => {
  for (const code of ['en', 'ja', 'fi', 'hr', 'no', 'zh'])
    t.is(await languageLimits(code), undefined);
  t.regex(await languageLimits('eu'), /no table of inflected forms for Basque/);
  t.regex(await languageLimits('xx'), /"xx" is not a language code/);
});
