import { join } from 'node:path';
import test from 'ava';
import { readText } from '../../dist/base/files.js';
import { keyOf } from '../../dist/text/analyser.js';
import { loadLanguage } from '../../dist/text/languages.js';
import { dataTest } from '../support/index.js';

const { segmenter, loadAnalyser } = await loadLanguage('ru');
const analyser = await loadAnalyser();
const nothingListed = () => false;

function formsOf(lemma, inflection, pos = 'NOUN') {
  const forms = analyser.forms(lemma, pos).filter((form) => form.inflection === inflection);
  return forms.map(({ text }) => text);
}

/** The word to replace is in square brackets, and so is the result's. */
function substitute(marked, word, lemma) {
  const given = {
    text: marked.replace(/[[\]]/g, ''),
    start: marked.indexOf('['),
    end: marked.indexOf(']') - 1,
  };
  const { text, start, end } = analyser.substitute(given, word, lemma);
  return `${text.slice(0, start)}[${text.slice(start, end)}]${text.slice(end)}`;
}

test('folds ё and stress marks but not й, in composed and decomposed text', (t) => {
  const text = 'Ёлочный за\u0301мок, бе\u0300лый чаи\u0300 café';
  for (const form of ['NFC', 'NFD']) {
    t.is(keyOf(segmenter, text.normalize(form)), 'елочный замок , белый чаи café');
  }
  t.like(segmenter.tokens('за\u0301мок'), [{ start: 0, end: 6 }]);
});

test('does not end a sentence at an abbreviation or an initial', (t) => {
  const sentences = ['Проф. А. Б. Иванов живёт на ул. Мира.', 'Там тихо.'];
  const text = sentences.join(' ');
  t.deepEqual(
    [...segmenter.sentences(text)].map(({ start, end }) => text.slice(start, end)),
    sentences,
  );
});

test('finds folded lemmas, and guesses those of unknown words', (t) => {
  const lemmas = ['замками', 'елками', 'шли', 'криптовалютами', 'python', '42', ','].map((key) =>
    analyser.lemma(key, nothingListed),
  );
  t.deepEqual(lemmas, ['замок', 'елка', 'идти', 'криптовалюта', 'python', '42', ',']);
});

test('prefers a lemma that the inventory lists', (t) => {
  for (const listed of ['белка', 'белок']) {
    t.is(
      analyser.lemma('белки', (lemma) => lemma === listed),
      listed,
    );
  }
});

test('knows function words in all their forms', (t) => {
  t.true(['и', 'которыми', 'ему', 'была'].every((key) => analyser.isFunctionWord(key)));
  t.false(analyser.isFunctionWord('замок'));
});

test('labels forms alike across lemmas, the lemma first', (t) => {
  t.deepEqual(analyser.forms('замок', 'NOUN')[0], { text: 'замок', inflection: 'nomn sing' });
  t.deepEqual(formsOf('замок', 'ablt plur'), ['замками']);
  t.deepEqual(formsOf('Москва', 'datv sing'), ['Москве']);
  t.deepEqual(formsOf('новый', 'ADJF accs sing femn', 'ADJ'), ['новую']);
  t.deepEqual(formsOf('бегущий', 'ADJF accs sing femn', 'ADJ'), ['бегущую']);
  t.deepEqual(formsOf('делать', 'VERB nonpast indc 3per sing', 'VERB'), ['делает']);
  t.deepEqual(formsOf('сделать', 'VERB nonpast indc 3per sing', 'VERB'), ['сделает']);
});

test('gives the forms of every homonym', (t) => {
  t.deepEqual(formsOf('такса', 'accs plur').sort(), ['такс', 'таксы']);
});

test('keeps a plural lemma in the plural', (t) => {
  t.true(analyser.forms('выборы', 'NOUN').every(({ inflection }) => inflection.endsWith('plur')));
});

test('inflects the head of a phrase and the words that agree with it', (t) => {
  t.deepEqual(formsOf('ценная бумага', 'accs sing'), ['ценную бумагу']);
  t.deepEqual(formsOf('ценный бумага', 'accs sing'), ['ценную бумагу']);
  t.deepEqual(formsOf('здоровый образ жизни', 'datv sing'), ['здоровому образу жизни']);
  t.deepEqual(formsOf('рабочий сцены', 'datv sing'), ['рабочему сцены']);
  t.deepEqual(formsOf('ромашка аптечная', 'accs sing'), ['ромашку аптечную']);
  t.deepEqual(formsOf('бить баклуши', 'VERB past indc plur', 'VERB'), ['били баклуши']);
});

test('leaves a foreign word as it is', (t) => {
  t.deepEqual(analyser.forms('Python', 'NOUN'), [{ text: 'Python', inflection: 'nomn sing' }]);
});

for (const [behaviour, given, word, lemma, wanted] of [
  ['mends attributes', 'в этой старой [крепости]', 'замке', undefined, 'в этом старом [замке]'],
  [
    'mends joined ones',
    'вижу большого и злого [пса]',
    'таксу',
    'такса',
    'вижу большую и злую [таксу]',
  ],
  ['looks past quotes', 'его взятую «[крепость]»', 'замок', 'замок', 'его взятый «[замок]»'],
  ['mends a past tense', 'Новая [крепость] стояла', 'замок', 'замок', 'Новый [замок] стоял'],
  ['leaves the verb of an object', 'Она видела [крепость]', 'замок', 'замок', 'Она видела [замок]'],
  ['mends a numeral', 'две [крепости]', 'замки', 'замок', 'два [замка]'],
  ['takes the case of a preposition', 'к [крепости]', 'замка', 'замок', 'к [замку]'],
  ['takes the genitive after a noun', 'стены [крепости]', 'замки', 'замок', 'стены [замка]'],
  ['lengthens о', 'Речь о [ценной бумаге].', 'акции', 'акция', 'Речь об [акции].'],
  ['shortens об', 'Об [облигации] забыли', 'замке', 'замок', 'О [замке] забыли'],
  ['shortens во', 'во [дворце]', 'замке', 'замок', 'в [замке]'],
  ['keeps an opening capital', '[Крепость] видна', 'замок', 'замок', '[Замок] виден'],
  ['keeps a headline in capitals', 'В НОВОЙ [КРЕПОСТИ]', 'замке', 'замок', 'В НОВОМ [ЗАМКЕ]'],
  ['only replaces a verb', 'Он [бежал] домой', 'шел', 'идти', 'Он [шел] домой'],
]) {
  test(`substitution ${behaviour}`, (t) => t.is(substitute(given, word, lemma), wanted));
}

const data = process.env.POLYSEME_DATA;

dataTest('finds 93% of the lemmas of Russian words in UD Russian GSD', async (t) => {
  const rows = (await readText(join(data, 'ru/ud/ru_gsd-ud-test.conllu.gz')))
    .split('\n')
    .map((line) => line.split('\t'))
    .filter(([id, word]) => /^\d+$/.test(id) && /^(?:[а-яё]\u0301?)+$/i.test(word));
  const right = rows.filter(
    ([, word, lemma]) =>
      analyser.lemma(keyOf(segmenter, word), nothingListed) === keyOf(segmenter, lemma),
  );
  t.log(`${right.length} of ${rows.length}`);
  t.true(right.length / rows.length >= 0.93);
});

test('lists the lemmas that a token may be a form of, other than itself', (t) => {
  const bases = (key) => analyser.baseForms(key).map(({ lemma, pos }) => `${lemma} ${pos}`);
  t.deepEqual(bases('стали').sort(), ['сталь NOUN', 'стать VERB']);
  t.deepEqual(bases('елками'), ['елка NOUN']);
  t.deepEqual(bases('стол'), []);
});
