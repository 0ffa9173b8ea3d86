import test from 'ava';
import { readTargets } from '../../dist/inventory/targets-file.js';
import { fileWith, quickModel } from '../support/index.js';

test('reads a targets table however a spreadsheet saved it', async (t) => {
  const clean = await readTargets(
    fileWith(
      't.csv',
      'word,sense,gloss\nseal,animal,"a mammal, at sea"\nseal,stamp,a mark in wax\n',
    ),
  );
  const saved =
    '\ufeffOur terms;;\r\n\r\n Gloss ;WORD;"Sense"\r\na mammal, at sea;seal;animal\r\n;;\r\na mark in wax; seal ;stamp';
  t.deepEqual(await readTargets(fileWith('t.csv', saved)), clean);
  t.deepEqual(
    clean.words[0].senses.map(({ gloss }) => gloss),
    ['a mammal, at sea', 'a mark in wax'],
  );
});

for (const [name, contents, message] of [
  ['unquoted.csv', 'word,sense,gloss\nseal,animal,a mammal, at sea', /unquoted\.csv:2: more cells/],
  ['gap.csv', 'word,sense,gloss\n\nseal,,a mammal', /gap\.csv:3: sense: is empty/],
  ['headless.csv', 'seal,animal,a mammal', /no header with the columns word, sense, gloss/],
  [
    'bare.json',
    '{"words":[{"lemma":"seal","senses":[{"id":"a"}]}]}',
    /words\[0\]\.senses\[0\]: a sense needs one of/,
  ],
  ['typo.json', '{"words":[{"lemma":"seal","senses":[{"id":"a","glos":"x"}]}]}', /"glos"/],
]) {
  test(`names the fault in the targets file ${name}`, (t) =>
    t.throwsAsync(readTargets(fileWith(name, contents)), { message }));
}

test('a targets table may give examples and aliases too', async (t) => {
  const { words } = await readTargets(
    fileWith(
      't.csv',
      'word,sense,gloss,examples,forms\nseal,animal,,A seal swam. | Seals bark.,phoca',
    ),
  );
  t.like(words, [{ forms: ['phoca'], senses: [{ examples: ['A seal swam.', 'Seals bark.'] }] }]);
});

test('a targets file in UTF-8 ignores --encoding', async (t) => {
  const encoding = 'windows-1251';
  const header = Buffer.from('word,sense,gloss\n');
  for (const word of [Buffer.from('ёж'), Buffer.from([0xb8, 0xe6])]) {
    const file = fileWith('t.csv', Buffer.concat([header, word, Buffer.from(',a,b')]));
    t.like(await readTargets(file, encoding), { words: [{ lemma: 'ёж' }] });
  }
});

test('rows of a targets table whose word is typed in two ways are one word', async (t) => {
  const table = 'word,sense,gloss\ncafe\u0301,a,a place\nＣａｆé,b,a drink\n';
  const { words } = await readTargets(fileWith('t.csv', table));
  t.deepEqual(
    words.map(({ lemma, senses }) => [lemma, senses.length]),
    [['café', 2]],
  );
});

test.serial('targets that differ only in ё or in stress are one word', async (t) => {
  const rows = [
    'ёрш,fish,рыба',
    'ерш,brush,щётка',
    'за\u0301мок,castle,дворец',
    'замо\u0301к,lock,запор',
  ];
  const targets = fileWith('t.csv', ['word,sense,gloss', ...rows].join('\n'));
  const { model: learned } = await quickModel({ targets, language: 'ru', threads: 1 });
  const idsOf = (word) => learned.senses(word).map(({ id }) => id);
  t.deepEqual(
    [idsOf('ерш'), idsOf('замок')],
    [
      ['fish', 'brush'],
      ['castle', 'lock'],
    ],
  );
  await learned.close();
});
