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

test('gives the regular forms of a word that also has irregular or doubled ones', (t) => {
  const regular = {
    VERB: `work:worked lie:lied address:addressed program:programs program:programed travel:traveled
      travel:travelled label:labeling melt:melted hang:hanged smell:smelled cost:costed blog:blogged
      backlog:backlogged radio:radios veto:vetoes queue:queueing binge:bingeing broadcast:broadcast`,
    NOUN: 'monarch:monarchs stomach:stomachs fintech:fintechs arch:arches MP3:MP3s Kennedy:Kennedys',
    ADJ: 'narrow:narrower remote:remotest',
    ADV: 'soon:sooner',
  };
  for (const [pos, pairs] of Object.entries(regular)) {
    for (const [lemma, form] of pairs.split(/\s+/).map((pair) => pair.split(':')))
      t.true(formsOf(lemma, pos).split(' ').slice(1).includes(form), `${form} of ${lemma}`);
  }
  t.regex(formsOf('unit test', 'VERB'), /unit tested/);
});

test('gives no form that is another word', (t) => {
  const others = {
    VERB: `see:seed be:bed be:bees hop:hoped hop:hoping sing:singed singe:singing dye:dying sit:sited
      win:wined put:putted stag:staged bear:beard lead:leaded do:dos`,
    ADJ: 'foreign:foreigner off:offer top:topper mod:modest',
    ADV: 'up:upper',
  };
  for (const [pos, pairs] of Object.entries(others)) {
    for (const [lemma, form] of pairs.split(/\s+/).map((pair) => pair.split(':')))
      t.false(formsOf(lemma, pos).split(' ').includes(form), `${form} of ${lemma}`);
  }
  t.notRegex(formsOf('take part', 'VERB'), /parted/);
});

test('puts the usual form of an inflection first, for substitution to take', (t) => {
  const first = (lemma, pos, wanted) =>
    english.forms(lemma, pos).find(({ inflection }) => inflection === wanted).text;
  t.deepEqual(
    ['work', 'melt', 'ring', 'refer', 'reset'].map((verb) => first(verb, 'VERB', 'past')),
    ['worked', 'melted', 'rang', 'referred', 'reset'],
  );
  t.is(first('program', 'VERB', 's'), 'programs');
  t.deepEqual(
    ['brother', 'mouse', 'epoch'].map((noun) => first(noun, 'NOUN', 's')),
    ['brothers', 'mice', 'epochs'],
  );
});
