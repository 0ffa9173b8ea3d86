// Faults that users of similar tools report, tried on the shipped model.
import { join } from 'node:path';
import test from 'ava';
import { batchOf } from '../../dist/encoders/batching.js';
import { evaluate, load } from '../../dist/index.js';
import { subwordTokenizer } from '../../dist/tokenizers/subwords.js';
import { dataTest, fileWith, jsonl, parseJsonl, polyseme } from '../support/index.js';

const model = await load(undefined, { device: 'cpu' });

const spanOn = (text, word, fields) => ({
  start: text.indexOf(word),
  end: text.indexOf(word) + word.length,
  ...fields,
});

/** The span that the model finds on exactly this word. */
async function found(text, word, options) {
  const { start, end } = spanOn(text, word);
  const { spans } = await model.tag(text, options);
  return spans.find((span) => span.start === start && span.end === end);
}

test('an unknown word gets no sense, and the rest is labelled', async (t) => {
  const text = 'The flurbnik swam to the bank of the river.';
  const { spans } = await model.tag({
    text,
    spans: [spanOn(text, 'flurbnik'), spanOn(text, 'bank')],
  });
  t.like(spans, [{ sense: null }, { sense: 'bank%1:17:01::' }]);
});

test('inflected forms, capitals and possessives are found, with their lemma', async (t) => {
  t.like(await found('The geese were feeding', 'geese'), { lemma: 'goose', pos: 'NOUN' });
  t.like(await found('The geese were feeding', 'feeding'), { lemma: 'feed', pos: 'VERB' });
  t.like(await found('BANKS RAISE THEIR FEES', 'BANKS'), { lemma: 'bank' });
  t.like(await found("The bank's profits fell", 'bank'), { lemma: 'bank' });
  t.like(await found("I read the bank's note", 'bank'), { lemma: 'bank' });
  t.like(await found('They played cat’s cradle', 'cat’s cradle'), { lemma: "cat's cradle" });
});

test('the network picks the part of speech, and a given one that the word lacks is a null', async (t) => {
  const text = 'They bank online';
  t.like(await found(text, 'bank'), { pos: 'VERB' });
  const spans = ['ADV', 'PUNCT', 'NOUN'].map((pos) => spanOn(text, 'bank', { pos }));
  const senses = (await model.tag({ text, spans })).spans.map(({ sense }) => sense);
  t.deepEqual(senses.slice(0, 2), [null, null]);
  t.regex(senses[2], /^bank%1:/);
});

test('ADJ covers head and satellite adjectives', async (t) => {
  const text = 'a tiny room in a small house';
  t.like(await found(text, 'tiny'), { pos: 'ADJ', sense: 'tiny%5:00:00:small:00' });
  const spans = ['tiny', 'small'].map((word) => spanOn(text, word, { pos: 'ADJ' }));
  t.like((await model.tag({ text, spans })).spans, [
    { sense: 'tiny%5:00:00:small:00' },
    { sense: 'small%3:00:00::' },
  ]);
});

test('a phrase is one span', async (t) => {
  t.like((await model.tag('He gave up smoking')).spans.slice(0, 2), [
    { start: 3, end: 10, lemma: 'give up' },
    { start: 11 },
  ]);
});

test('--top gives sorted probabilities, the answer first', async (t) => {
  const { stdout } = await polyseme(['tag', '--text', 'She broke the record.', '--top', '3']);
  const { sense, confidence, candidates } = parseJsonl(stdout)[0].spans.at(-1);
  const [first, second, third] = candidates.map((candidate) => candidate.confidence);
  t.is(candidates.length, 3);
  t.deepEqual(candidates[0], { sense, confidence });
  t.true(first >= second && second >= third && third > 0 && first + second + third <= 1);
});

dataTest('confidence is calibrated: about as many answers are right as it says', async (t) => {
  const set = join(process.env.POLYSEME_DATA, 'en/unified/senseval3.data.xml');
  const { calibrationError } = await evaluate(model, set);
  t.true(calibrationError < 0.1, `it is off by ${calibrationError}`);
});

test('any plain sentence is labelled', async (t) => {
  const { stdout } = await polyseme(['tag'], { input: 'my cat broke a glass on the shelf lol' });
  const lemmas = parseJsonl(stdout)[0].spans.flatMap(({ lemma, sense }) => (sense ? [lemma] : []));
  for (const lemma of ['cat', 'glass', 'shelf']) t.true(lemmas.includes(lemma));
});

test('eval has rows for each set, part of speech and word', async (t) => {
  const text = 'The geese swam to the bank of the river.';
  const setOf = (name, word, lemma, pos, gold) =>
    fileWith(name, jsonl([{ text, spans: [spanOn(text, word, { lemma, pos, gold })] }]));
  const sets = [
    setOf('nouns.jsonl', 'bank', 'bank', 'NOUN', 'bank%1:17:01::'),
    setOf('verbs.jsonl', 'swam', 'swim', 'VERB', 'swim%2:38:00::'),
  ];
  const { stdout } = await polyseme(['eval', ...sets]);
  const names = stdout.split('\n').map((line) => line.split(' ')[0]);
  for (const name of [...sets, 'NOUN', 'VERB', 'bank', 'swim']) t.true(names.includes(name), name);
});

test('offsets slice back to the word, whatever stands before it', async (t) => {
  for (const before of [
    '🙂👩‍👩‍👧',
    'e\u0301e\u0301',
    'İİİ',
    'ß ﬁ',
    '\r\n\r\n',
    'co\u00adop\u00ad',
  ]) {
    const text = `${before} They fished from the bank of the river.`;
    t.like(await found(text, 'bank'), { sense: 'bank%1:17:01::' }, before);
  }
});

test('a sentence gets the same answer alone and among 500', async (t) => {
  const text = 'The spring in the clock was broken.';
  const others = Array.from({ length: 500 }, (_, i) => `${'A bank. '.repeat(i % 3)}Room ${i}.`);
  const alone = await model.tag(text);
  const crowd = await Promise.all(others.with(250, text).map((other) => model.tag(other)));
  t.true(alone.spans.length > 1);
  for (const [i, { sense, confidence }] of alone.spans.entries()) {
    t.is(crowd[250].spans[i].sense, sense);
    t.true(Math.abs(crowd[250].spans[i].confidence - confidence) <= 1e-5);
  }
});

const LETTERS = [...'abcdefghijklmnopqrstuvwxyz.(),'];
const numbered = (pieces) => Object.fromEntries(pieces.map((piece, id) => [piece, id]));
const BYTES = Array.from({ length: 324 - 33 }, (_, i) => String.fromCharCode(33 + i));

for (const [kind, pieces, define] of [
  [
    'WordPiece',
    ['[UNK]', 'ba', '##nk', ...LETTERS, ...LETTERS.map((letter) => `##${letter}`)],
    (pieces) => ({
      pre_tokenizer: { type: 'BertPreTokenizer' },
      model: {
        type: 'WordPiece',
        vocab: numbered(pieces),
        unk_token: '[UNK]',
        continuing_subword_prefix: '##',
        max_input_chars_per_word: 100,
      },
    }),
  ],
  [
    'byte-level BPE',
    [...BYTES, 'Ġb', 'nk'],
    (pieces) => ({
      pre_tokenizer: { type: 'ByteLevel', add_prefix_space: false, trim_offsets: true },
      model: { type: 'BPE', vocab: numbered(pieces), merges: ['Ġ b', 'n k'] },
    }),
  ],
  [
    'SentencePiece',
    ['<unk>', '▁', '▁ba', 'nk', ...LETTERS],
    (pieces) => ({
      normalizer: { type: 'NFKC' },
      pre_tokenizer: { type: 'Metaspace', replacement: '▁', prepend_scheme: 'always' },
      model: { type: 'Unigram', unk_id: 0, vocab: pieces.map((piece) => [piece, -1]) },
    }),
  ],
]) {
  test(`${kind} pools the target's own pieces, and no others`, async (t) => {
    const definition = JSON.stringify({ version: '1.0', ...define(pieces) });
    const tokenizer = await subwordTokenizer(definition, kind);
    const encoder = {
      tokenizer,
      config: { kind: 'transformer', positions: 128, firstPosition: 0 },
    };
    for (const [text, word] of [
      ['banks fail', 'banks'],
      ['the river bank.', 'bank'],
      ['🙂 cafe\u0301 ½ 語 (bank), so', 'bank'],
      ['the\r\n  shore, then', 'shore'],
      ['he gave\u00a0up.', 'gave\u00a0up'],
    ]) {
      const batch = await batchOf(encoder, [{ text, ...spanOn(text, word) }]);
      const ids = [...batch.tokens.slice(batch.targetStarts[0], batch.targetEnds[0])];
      const spelt = ids.map((id) => pieces[id].replace(/^(?:##|Ġ|▁)/, '')).join('');
      t.is(spelt, word.replace(/\s/, ''), text);
    }
  });
}
