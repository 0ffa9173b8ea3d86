import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import test from 'ava';
import { loadInventory } from '../../dist/inventory/load.js';
import { dataTest, fileWith, parseJsonl, polyseme } from '../support/index.js';

async function load(table) {
  const [warnings, notices] = [[], []];
  const inventory = await loadInventory(fileWith('d.csv', table), 'es', {
    onWarning: (text) => warnings.push(text),
    onProgress: ({ message }) => notices.push(message),
  });
  const sensesOf = (word) =>
    inventory.senses(word).map((sense) => ({ ...inventory.synset(sense.synset), ...sense }));
  const idsOf = (word) => sensesOf(word).map(({ id }) => id);
  return { inventory, sensesOf, idsOf, warnings, notices };
}

const rows = (count, row) => Array.from({ length: count }, (_, i) => `${row(i)}\n`).join('');
const HEADER = 'word,sense,gloss\n';

test('keeps every row, in order and with its id as written', async (t) => {
  const { sensesOf, idsOf, warnings } = await load(
    `${HEADER}Papa,1,pontífice\nbanco,B,asiento\npapa,1,patata\nbanco,b,entidad\nbanco,01,de peces\ne-mail,1,correo\ne mail,1,mensaje`,
  );
  t.deepEqual(idsOf('banco'), ['B', 'b', '01']);
  t.like(sensesOf('PAPA'), [
    { id: '1', lemmas: ['Papa'], gloss: 'pontífice', isPosUnknown: true },
    { id: '1', lemmas: ['papa'], gloss: 'patata' },
  ]);
  t.like(sensesOf('e-mail'), [{ gloss: 'correo' }, { gloss: 'mensaje' }]);
  t.deepEqual(warnings, []);
});

test('reads a table however it was saved', async (t) => {
  const clean = await load(`${HEADER}banco,1,"asiento, largo"\n`);
  const saved =
    '\ufeffMi diccionario;;\r\n\r\nDefinition;Headword;ID\r\nasiento, largo; banco\u200b ;1';
  for (const table of [saved, gzipSync(saved.replaceAll(';', '\t')), Buffer.from(saved, 'utf16le')])
    t.deepEqual((await load(table)).sensesOf('banco'), clean.sensesOf('banco'));
});

test('makes ids where the table has none', async (t) => {
  const { idsOf } = await load('word,pos,gloss\nbajo,n,voz\nbajo,adj,corto\nbajo,n,piso\nbajo,,x');
  t.deepEqual(idsOf('bajo'), ['bajo.n.1', 'bajo.a.1', 'bajo.n.2', 'bajo.1']);
});

test('reads parts of speech as dictionaries write them', async (t) => {
  const labels = [
    'N',
    'proper noun',
    'PROPN',
    's.m.',
    'v.t.',
    'Adj.',
    's',
    'adverb',
    'prep.',
    'PRON',
    'zn',
  ];
  const { sensesOf, warnings, notices } = await load(
    `word,sense,gloss,pos\n${rows(labels.length, (i) => `a,${i},algo,${labels[i]}`)}`,
  );
  const found = sensesOf('a').map(({ pos, isPosUnknown }) => (isPosUnknown ? '?' : pos));
  t.is(found.join(' '), 'NOUN NOUN NOUN NOUN VERB ADJ ADJ ADV ?');
  t.regex(notices.join(), /left out 2 line\(s\).*: prep\., PRON/);
  t.regex(warnings.join(), /1 row\(s\) are kept with no part of speech.*: zn/);
});

test('reads examples, forms, synonyms and links to WordNet', async (t) => {
  const { inventory, sensesOf, warnings } = await load(
    'word,gloss,examples,forms,synonyms,synsets\nperro,,Ladra. | Muerde.,perros,can,wn:02084071n\ncánido,mamífero,,,,02083346-n\nx,y,,,,99-n',
  );
  const [dog] = sensesOf('perro');
  t.like(dog, { wordnetId: '02084071-n', lemmas: ['perro', 'can'], isPosUnknown: undefined });
  t.deepEqual(dog.examples, ['Ladra.', 'Muerde.']);
  t.regex(dog.gloss, /genus Canis/);
  t.like(inventory.synset(dog.hypernyms[0]), { lemmas: ['cánido'], gloss: 'mamífero' });
  t.deepEqual([inventory.formsOf('Perro'), inventory.senses('can')], [['perros'], []]);
  t.regex(warnings.join(), /d\.csv:4: a synset is ignored/);
});

test('names bad rows by line, and goes on without harm', async (t) => {
  const { idsOf, warnings } = await load(
    `${HEADER}a,1,uno\n,2,dos\na,1,uno\na,,tres\na,4,sin, comillas\n${rows(20, (i) => `b,${i},`)}`,
  );
  t.deepEqual([idsOf('a'), idsOf('b').length], [['1', 'a.unnamed1'], 20]);
  for (const expected of [
    /d\.csv:3: no word/,
    /d\.csv:4: repeats an earlier sense/,
    /d\.csv:5: no sense id/,
    /d\.csv:6: more cells/,
    /d\.csv:7: no gloss.* 8, 9, .* 14 and 12 more/,
  ])
    t.regex(warnings.join('\n'), expected);
});

test('lets each part of speech number its senses from 1', async (t) => {
  const { idsOf, warnings } = await load('word,pos,sense,gloss\nser,n,1,ente\nser,v,1,existir');
  t.deepEqual(idsOf('ser'), ['1', '1']);
  t.regex(warnings.join(), /d\.csv:3: repeats an id/);
});

for (const [title, table, message] of [
  ['one id for two senses', `${HEADER}a,1,uno\na,1,dos`, /d\.csv:3: repeats the id/],
  ['2,000 senses', HEADER + rows(2000, (i) => `a,${i},uno`), /d\.csv:1002: "a" has more than/],
  [
    'merged cells',
    `${HEADER}a,0,uno\n${rows(9, (i) => `,${i},dos`)}`,
    /d\.csv:3: no word.*9 of 10/,
  ],
  ['ids as glosses', `${HEADER}a,uno,1\na,dos,2`, /no row has a gloss/],
  ['glosses as words', `${HEADER}asiento para varias personas,1,banco`, /read like glosses/],
  ['another encoding', Buffer.from(`${HEADER}año,1,doce meses`, 'latin1'), /d\.csv:2: not UTF-8/],
  ['no column of glosses', 'word,sense\na,1\n', /no header with the columns word, gloss/],
  ['no rows', HEADER, /lists no noun/],
])
  test(`refuses a table with ${title}`, (t) => t.throwsAsync(load(table), { message }));

test('the command asks for the language, and shows warnings', async (t) => {
  const args = ['senses', 'a', '--inventory', fileWith('d.csv', `${HEADER}a,1,uno\n,2,dos`)];
  t.regex((await polyseme(args)).stderr, /Give --language/);
  const { stdout, stderr } = await polyseme([...args, '--language', 'es']);
  t.like(parseJsonl(stdout), [{ sense: '1', gloss: 'uno' }]);
  t.regex(stderr, /d\.csv:3: no word/);
});

dataTest('has every sense that the labelled texts name', async (t) => {
  for (const language of ['es', 'it', 'nl']) {
    const folder = join(process.env.POLYSEME_DATA, 'dictionaries', language);
    const inventory = await loadInventory(join(folder, 'dictionary.csv'), language);
    const documents = parseJsonl(readFileSync(join(folder, 'dev.jsonl'), 'utf8'));
    const missing = documents
      .flatMap(({ spans }) => spans)
      .filter(({ lemma, pos, gold }) =>
        gold.some((id) => !inventory.senses(lemma).some((s) => s.id === id && s.pos === pos)),
      );
    t.deepEqual(missing, []);
  }
});
