// `bootstrap --inventory` with no list of words, on the real sense encoder.

import { createHash } from 'node:crypto';
import { cpSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import test from 'ava';
import { bootstrap, evaluate, load } from '../../dist/index.js';
import { dataTest, fileWith, freshPath, jsonl, parseJsonl, polyseme } from '../support/index.js';
import { fixture } from '../support/tiny.js';

const DICTIONARY = `word,pos,sense,gloss,forms
banco,noun,asiento,Asiento largo en el que pueden sentarse varias personas.
banco,noun,empresa,Empresa que guarda y presta dinero.
banco,noun,peces,Conjunto de peces que nadan juntos.
sentar,verb,1,Poner a alguien en una silla.
casa,noun,1,Edificio para vivir.
casar,verb,1,Unir en matrimonio.,casa
Papa,noun,1,Obispo de Roma y cabeza de la Iglesia católica.
papa,noun,1,"Tubérculo comestible, patata."
rosa,noun,1,Flor del rosal.
sobre,noun,1,Cubierta de papel en la que se envía una carta.
hoja,,planta,Órgano verde y plano de las plantas.
hoja,,papel,Lámina de papel.
`;
const inventory = fileWith('diccionario.csv', DICTIONARY);
const output = freshPath('model');
const model = await bootstrap({ inventory, language: 'es', output });

const tagsIn = async (text, tagger = model) =>
  (await tagger.tag(text)).spans.map(
    ({ start, end, lemma, sense }) => `${text.slice(start, end)} ${lemma} ${sense}`,
  );
const useOf = (word, text, fields) => {
  const start = text.indexOf(word);
  return { text, spans: [{ start, end: start + word.length, ...fields }] };
};

test('tells the senses of a dictionary apart, in inflected forms too', async (t) => {
  t.deepEqual(await tagsIn('Nos sentamos en los bancos del parque.'), [
    'sentamos sentar 1',
    'bancos banco asiento',
  ]);
  t.deepEqual(await tagsIn('El banco me prestó dinero.'), ['banco banco empresa']);
  t.deepEqual(await tagsIn('Los pescadores vieron un banco de sardinas.'), ['banco banco peces']);
});

test('chooses among the readings of a form', async (t) => {
  t.deepEqual(await tagsIn('Vivo en una casa grande.'), ['casa casa 1']);
  t.deepEqual(await tagsIn('El sábado se casa con su novia.'), ['casa casar 1']);
  t.deepEqual(await tagsIn('El papa celebró una misa en el Vaticano.'), ['papa Papa 1']);
  t.deepEqual(await tagsIn('Pelé una papa para la sopa.'), ['papa papa 1']);
});

test('leaves function words and names alone', async (t) => {
  t.deepEqual(await tagsIn('La ministra Rosa Díaz habló sobre la economía.'), []);
  t.deepEqual(await tagsIn('Le regalé una rosa roja.'), ['rosa rosa 1']);
});

test("a table's sense has no synset, and where it gives no part of speech any will do", async (t) => {
  const text = 'En otoño cae la hoja del árbol.';
  const [{ confidence, ...found }] = (await model.tag(text)).spans;
  t.deepEqual(found, { start: 16, end: 20, lemma: 'hoja', pos: 'X', sense: 'planta' });
  const { spans } = await model.tag(useOf('hoja', text, { lemma: 'hoja', pos: 'NOUN' }));
  t.like(spans[0], { pos: 'NOUN', sense: 'planta' });
  t.is(model.senses('banco', 'NOUN')[1].gloss, 'Empresa que guarda y presta dinero.');
});

test('the folder is small, and tags elsewhere with no cache and no network', async (t) => {
  const moved = freshPath('moved');
  cpSync(output, moved, { recursive: true });
  const sizes = readdirSync(moved).map((name) => statSync(join(moved, name)).size);
  t.true(sizes.reduce((a, b) => a + b) < 90e6);
  const env = { POLYSEME_CACHE: freshPath('cache'), HF_HUB_OFFLINE: '1' };
  const text = 'Los bancos prestan dinero (деньги, 钱).';
  const { stdout } = await polyseme(['tag', '--model', moved, '--text', text], { env });
  t.like(parseJsonl(stdout)[0].spans[0], { lemma: 'banco', sense: 'empresa' });
});

test('a wordnet with no glosses is learned through its links, in any script', async (t) => {
  const rows = ['02980441-n\tзамок', '03682487-n\tзамок', '03221720-n\tдверь'];
  const file = `# Tiny\trus\t-\t-\n${rows.join('\n').replaceAll('\t', '\trus:lemma\t')}`;
  const folder = freshPath('model');
  const { status } = await polyseme([
    'bootstrap',
    '--inventory',
    fileWith('tiny.tab', file),
    '--output',
    folder,
  ]);
  t.is(status, 0);
  const russian = await load(folder);
  t.deepEqual(await tagsIn('Король жил в старинном замке.', russian), ['замке замок 02980441-n']);
  const { spans } = await russian.tag('Он открыл ключом замок на двери.');
  t.deepEqual(
    spans.map(({ synset }) => synset),
    ['03682487-n', '03221720-n'],
  );
  await russian.close();
});

test("a word's linked and unlinked senses compete fairly", async (t) => {
  const table = `word,pos,sense,gloss,synsets
    banco,noun,asiento,Asiento largo para varias personas.,
    banco,noun,empresa,Empresa que presta dinero.,08420278-n`.replace(/^ +/gm, '');
  const options = { inventory: fileWith('d.csv', table), language: 'es' };
  const learned = await bootstrap({ ...options, output: freshPath('model') });
  const { spans } = await learned.tag('El banco subió los tipos. Me senté en el banco del jardín.');
  t.like(spans, [{ sense: 'empresa', synset: '08420278-n' }, { sense: 'asiento' }]);
  await learned.close();
});

test('a corpus and labels teach a sense that its gloss does not tell', async (t) => {
  const dictionary = `word,pos,sense,gloss,synonyms
    gato,noun,animal,Felino doméstico.,
    gato,noun,otro,Véase cric.,cric
    cric,noun,1,Máquina.,`.replace(/^ +/gm, '');
  const uses = [
    'Levantó el coche con el gato para cambiar la rueda.',
    'El mecánico puso el gato hidráulico bajo el camión.',
    'Lleva en el maletero un gato y una rueda de repuesto.',
  ];
  const confidenceWith = async (options) => {
    const common = { inventory: fileWith('d.csv', dictionary), language: 'es' };
    const learned = await bootstrap({ ...common, ...options, output: freshPath('model') });
    const question = useOf('gato', 'Sin el gato no podemos cambiar el neumático.');
    const [{ candidates }] = (await learned.tag(question, { top: 2 })).spans;
    await learned.close();
    return candidates.find(({ sense }) => sense === 'otro').confidence;
  };
  const plain = await confidenceWith({});
  const corpus = fileWith('corpus.txt', uses.join('\n\n').replaceAll('gato', 'cric'));
  t.true((await confidenceWith({ corpus })) > plain);
  const labels = jsonl(uses.map((text) => useOf('gato', text, { gold: 'otro' })));
  t.true(
    (await confidenceWith({ labelled: fileWith('labels.jsonl', labels) })) > Math.max(plain, 0.8),
  );
});

test('an unknown language says what will work, and bad rows are named by line', async (t) => {
  const warnings = [];
  const learned = await bootstrap({
    inventory: fileWith('d.csv', 'word,sense,gloss\nfoo,1,a bird\nfoo,2,\n'),
    language: 'xx',
    output: freshPath('model'),
    onWarning: (text) => warnings.push(text),
  });
  t.regex(warnings.join('\n'), /d\.csv:3: no gloss.*\n"xx" is not a language code/);
  t.is(learned.senses('foo').length, 2);
  await learned.close();
});

test('refuses what only a list of words can use, and an output that exists', async (t) => {
  const refuses = (options, expected) =>
    t.throwsAsync(
      bootstrap({ inventory, language: 'es', output: freshPath('model'), ...options }),
      expected,
    );
  await refuses({ export: freshPath('x.jsonl') }, { message: /--export/ });
  await refuses({ encoder: 'bert-base' }, { message: /only the sense encoder/ });
  await refuses({ recipe: 'paper' }, { code: 'INVALID_ARGUMENT' });
  await refuses({ corpus: fileWith('empty.txt', '\n') }, { code: 'EMPTY_CORPUS' });
  await refuses({ output }, { code: 'OUTPUT_EXISTS' });
});

test('a damaged lexicon is refused, even where its checksum has been made to fit', async (t) => {
  const folder = freshPath('model');
  cpSync(fixture('models/v2/inventory'), folder, { recursive: true });
  const [path, manifestPath] = ['lexicon.bin.gz', 'manifest.json'].map((name) =>
    join(folder, name),
  );
  const whole = gunzipSync(readFileSync(path));
  const manifest = JSON.parse(readFileSync(manifestPath, 'utf8'));
  writeFileSync(path, gzipSync(whole.subarray(1)));
  await t.throwsAsync(load(folder), { code: 'BAD_MODEL', message: /checksum/ });
  const cut = [0, 7, 21, whole.length - 1].map((end) => gzipSync(whole.subarray(0, end)));
  for (const bytes of [...cut, gzipSync(Buffer.alloc(whole.length, 1)), whole, Buffer.alloc(0)]) {
    writeFileSync(path, bytes);
    manifest.sha256.lexicon = createHash('sha256').update(bytes).digest('hex');
    writeFileSync(manifestPath, JSON.stringify(manifest));
    await t.throwsAsync(load(folder), { code: 'BAD_MODEL', message: /lexicon\.bin\.gz/ });
  }
});

dataTest("learns that the Dutch dictionary's first senses are not its commonest", async (t) => {
  const data = (name) => join(process.env.POLYSEME_DATA, 'dictionaries/nl', name);
  const folder = freshPath('model');
  const dutch = await bootstrap({
    inventory: data('dictionary.csv'),
    language: 'nl',
    output: folder,
  });
  t.true(JSON.parse(readFileSync(join(folder, 'manifest.json'))).calibration.rankWeight < -0.1);
  t.true((await evaluate(dutch, data('dev.jsonl'))).pooled.f1 > 0.6);
  await dutch.close();
});
