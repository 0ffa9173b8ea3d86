import test from 'ava';
import fc from 'fast-check';
import { lemmaTest } from '../../dist/inventory/inventory.js';
import { loadWordNet } from '../../dist/inventory/wordnet.js';
import { usageIn } from '../../dist/text/context.js';
import { loadAnalyser } from '../../dist/text/english/analyser.js';

const english = await loadAnalyser();
const sentencesOf = (text) =>
  [...english.sentences(text)].map(({ start, end }) => text.slice(start, end));
const formsOf = (lemma, pos) =>
  english
    .forms(lemma, pos)
    .map(({ text }) => text)
    .join(' ');
const anyText = fc
  .array(
    fc.oneof(
      fc.string({ unit: 'binary', maxLength: 4 }),
      fc.constantFrom(' ', '. ', '\n', '\r\n\r\n', "'s", '-', 'Bank', 'İ'),
    ),
  )
  .map((parts) => parts.join(''));

test('a blank line always ends a sentence, and a line break only after closing punctuation', (t) => {
  t.deepEqual(sentencesOf('A title\r\n\r\nA line that\r\nwas wrapped.\nlower case too.'), [
    'A title',
    'A line that\r\nwas wrapped.',
    'lower case too.',
  ]);
});

test('initials and abbreviations end no sentence', (t) => {
  t.deepEqual(sentencesOf('Dr. J. Crane left, e.g. by car. "Why?" she asked. Fine!'), [
    'Dr. J. Crane left, e.g. by car.',
    '"Why?" she asked.',
    'Fine!',
  ]);
});

test('sentences keep every character but white space, in order', (t) => {
  const visible = (text) => text.replace(/\s/g, '');
  fc.assert(
    fc.property(anyText, (text) => visible(sentencesOf(text).join('')) === visible(text)),
    { seed: 1 },
  );
  const endless = 'word '.repeat(20_000);
  t.is(visible(sentencesOf(endless).join('')), visible(endless));
});

test('a context always holds its word, and is never long', (t) => {
  const text = 'river bank '.repeat(500);
  const holds = (start) => {
    const usage = usageIn(text, { start: 0, end: text.length }, { start, end: start + 4 });
    return (
      usage.text.slice(usage.start, usage.end) === text.slice(start, start + 4) &&
      usage.text.length < 700
    );
  };
  t.false(fc.check(fc.property(fc.nat(text.length - 4), holds), { seed: 1 }).failed);
});

test('tokens leave out a possessive, and split at hyphens but not at other apostrophes', (t) => {
  const keys = english
    .tokens("The bank’s river-bank won't ＢＡＮＫ, ba\u00adnk")
    .map(({ key }) => key);
  t.deepEqual(keys, ['the', 'bank', 'river', 'bank', "won't", 'bank', ',', 'bank']);
});

test('inflects words and phrases', (t) => {
  t.is(formsOf('church', 'NOUN'), 'church churches');
  t.is(formsOf('bank of issue', 'NOUN'), 'bank of issue banks of issue');
  t.is(formsOf('hop', 'VERB'), 'hop hops hopped hopping');
  t.is(formsOf('hope', 'VERB'), 'hope hopes hoped hoping');
  t.is(formsOf('be', 'VERB').includes('beed'), false);
  t.is(formsOf('give up', 'VERB'), 'give up gives up gave up given up giving up');
  t.is(formsOf('big', 'ADJ'), 'big bigger biggest');
  t.is(formsOf('C++', 'NOUN'), 'C++');
});

test('finds lemmas, and leaves function words alone', async (t) => {
  const isLemma = lemmaTest(await loadWordNet());
  const lemmas = ['geese', 'herons', 'ponies', 'waded', 'was', 'flurbniks'].map((key) =>
    english.lemma(key, isLemma),
  );
  t.deepEqual(lemmas, ['goose', 'heron', 'pony', 'wade', 'was', 'flurbniks']);
});

test('substitution mends the article and the opening capital', (t) => {
  t.deepEqual(english.substitute({ text: 'I saw an egret.', start: 9, end: 14 }, 'crane'), {
    text: 'I saw a crane.',
    start: 8,
    end: 13,
  });
  t.is(
    english.substitute({ text: 'A heron flew.', start: 2, end: 7 }, 'organ').text,
    'An organ flew.',
  );
  t.is(
    english.substitute({ text: 'Herons wade.', start: 0, end: 6 }, 'cranes').text,
    'Cranes wade.',
  );
});
