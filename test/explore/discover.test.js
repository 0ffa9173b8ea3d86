import { existsSync, readFileSync } from 'node:fs';
import test from 'ava';
import { bootstrap, discover } from '../../dist/index.js';
import { topicalDocuments } from '../support/corpus.js';
import { fileWith, freshPath, jsonl, parseJsonl, polyseme } from '../support/index.js';

const documents = topicalDocuments(100);
const corpus = fileWith('corpus.jsonl', jsonl(documents));
const textOf = (all) => all.map(({ text }) => text).join('\n');

/** Each sentence ten times, with another number for its #. */
const corpusOf = (sentences) =>
  fileWith(
    'corpus.txt',
    sentences
      .flatMap((text) => Array.from({ length: 10 }, (_, i) => text.replace('#', 3 + 7 * i)))
      .join('\n'),
  );

async function sensesUnder(options, texts) {
  const recipe = { student: { encoder: 'sense-encoder' }, members: [{ kind: 'similarity' }] };
  const model = await bootstrap({ recipe, output: freshPath('model'), ...options });
  const tagged = await Promise.all(texts.map((text) => model.tag(text)));
  await model.close();
  return tagged.map(({ spans }) => spans[0].sense);
}

test.serial(
  'names the groups from the dictionary, and the draft bootstraps as it is',
  async (t) => {
    const output = freshPath('draft.json');
    const { words, targets } = await discover({
      words: ['Bank', 'python', 'bank'],
      corpus,
      output,
    });
    t.deepEqual(
      words.map(({ lemma }) => lemma),
      ['bank', 'python'],
    );
    const [bank, python] = words;
    const groupOf = (synset) => bank.groups.find(({ nearest }) => nearest?.synset === synset);
    const [money, river] = [groupOf('08420278-n'), groupOf('09213565-n')];
    const usesIn = (all) => textOf(all).match(/\bbank\b/g).length;
    t.is(bank.occurrences, usesIn(documents));
    t.is(river.uses, usesIn(documents.filter(({ topic }) => topic === 'river')));
    t.is(river.share, river.uses / bank.occurrences);
    const riverText = textOf(documents.filter(({ topic }) => topic === 'river')).toLowerCase();
    t.true(river.tellingWords.length > 0 && river.tellingWords.every((w) => riverText.includes(w)));
    t.true(river.typical.every(({ text, start, end }) => text.slice(start, end) === 'bank'));

    // WordNet lacks the language, and the supplement has it.
    const language = python.groups.find(({ nearest }) => /programming/.test(nearest?.gloss));
    t.deepEqual(JSON.parse(readFileSync(output, 'utf8')), JSON.parse(JSON.stringify(targets)));
    t.deepEqual(
      await sensesUnder({ targets: output }, [
        'The bank refused my mortgage.',
        'We fished from the bank of the Thames.',
        'I wrote the script in Python.',
      ]),
      [money.id, river.id, language.id],
    );
  },
);

test.serial('a word that no dictionary lists has new senses, the same on every run', async (t) => {
  const texts = documents
    .filter(({ topic }) => ['money', 'snake'].includes(topic))
    .map(({ text }) => ({ text: text.replace(/\b(?:bank|python)\b/g, 'zorble') }));
  const warnings = [];
  const options = { words: 'zorble', corpus: fileWith('a.jsonl', jsonl(texts)) };
  const found = await discover({ ...options, onWarning: (text) => warnings.push(text) });
  t.deepEqual(warnings, ['"zorble" is not in WordNet 3.0, so all its senses are new.']);
  t.true(found.words[0].groups.every(({ nearest, id }) => !nearest && id.startsWith('new-')));
  t.deepEqual(await discover({ ...options, threads: 1 }), found);
  const [lender, snake] = await sensesUnder({ targets: found.targets }, [
    'The zorble cut its interest rate on loans.',
    'The zorble ate rats in the jungle.',
  ]);
  t.true(lender !== snake && lender !== null && snake !== null);
});

const RUSSIAN = corpusOf([
  'Король # лет жил в старом замке с башнями.',
  'Рыцари осаждали замок герцога # дней.',
  'Слесарь за # минут открыл дверной замок ключом.',
  'На двери сарая висели # ржавых замков без ключей.',
]);

test.serial('another language needs no inventory, and may have a table as one', async (t) => {
  const options = { words: 'замок', language: 'ru', corpus: RUSSIAN };
  const { words, targets } = await discover(options);
  t.is(words[0].occurrences, 40);
  t.is(targets.language, 'ru');
  const texts = ['Граф построил замок с башнями.', 'Ключ застрял в замке двери.'];
  t.is(new Set(await sensesUnder({ targets }, texts)).size, 2);

  const inventory = fileWith(
    'dictionary.csv',
    'word,sense,gloss\nзамок,castle,укреплённый дворец феодала\nзамок,lock,устройство для запирания двери ключом',
  );
  const named = await discover({ ...options, inventory });
  const idOf = (sense) => named.words[0].groups.find(({ nearest }) => nearest?.id === sense).id;
  t.deepEqual(await sensesUnder({ targets: named.targets }, texts), ['castle', 'lock'].map(idOf));
});

test.serial('a noun and a verb are drafted as two entries', async (t) => {
  const text = corpusOf([
    'She read # pages of the book in the library.',
    'The author wrote # books of poetry.',
    'We booked a table for # people at the restaurant.',
    'They are booking # seats on the flight.',
  ]);
  const { targets } = await discover({ words: 'book', corpus: text });
  t.deepEqual(targets.words.map(({ pos }) => pos).sort(), ['NOUN', 'VERB']);
});

test.serial('one sentence over and over is one group', async (t) => {
  const same = fileWith('same.txt', 'The bank lends money.\n'.repeat(60));
  const { words } = await discover({ words: 'bank', corpus: same, maxUses: 30 });
  t.like(words[0], { occurrences: 60, groups: [{ share: 1, uses: 30 }] });
  t.is(words[0].groups[0].typical.length, 1);
});

test.serial('an unknown word and a rare one are errors that name the cause', async (t) => {
  const output = freshPath('draft.json');
  await t.throwsAsync(discover({ words: 'bnak', corpus, output }), {
    code: 'UNKNOWN_WORD',
    message: /"bnak" does not occur in the corpus, and is not in WordNet 3.0/,
  });
  const few = fileWith('few.txt', 'The bank lends money. Banks fail.');
  await t.throwsAsync(discover({ words: 'bank', corpus: few, output }), {
    code: 'TOO_FEW_USES',
    message: /"bank" has 2 use\(s\) in the corpus, and it takes 20/,
  });
  await t.throwsAsync(discover({ words: '?', corpus }), { code: 'INVALID_ARGUMENT' });
  t.false(existsSync(output));
});

test.serial('the command drafts the words that it can, and keeps an edited draft', async (t) => {
  const output = freshPath('draft.json');
  const args = ['discover', '--words', 'bank,mole', '--corpus', corpus, '--output', output];
  const { stdout, stderr } = await polyseme(args);
  t.like(parseJsonl(stdout), [{ lemma: 'bank' }]);
  t.regex(stderr, /"mole" does not occur in the corpus\..* left out of the draft/);
  t.regex((await polyseme(args)).stderr, /--force/);
});
