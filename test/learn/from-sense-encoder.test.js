import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { bootstrap, train } from '../../dist/index.js';
import { fileWith, freshPath, jsonl } from '../support/index.js';

const trainingOf = (folder) =>
  JSON.parse(readFileSync(join(folder, 'manifest.json'), 'utf8')).training;
const senseIn = async (model, text) => (await model.tag(text)).spans[0].sense;
const withSpan = (text, word, fields) => {
  const start = text.indexOf(word);
  return { text, spans: [{ start, end: start + word.length, ...fields }] };
};

test.serial('outside English, glosses alone give senses, inflected forms and nulls', async (t) => {
  const senses = [
    { id: 'money', gloss: 'entidad financiera que guarda y presta dinero' },
    { id: 'seat', gloss: 'asiento largo para varias personas' },
  ];
  const planet = [{ id: 'planet', gloss: 'el planeta más cercano al Sol' }];
  const words = [
    { lemma: 'banco', senses },
    { lemma: 'mercurio', senses: planet },
  ];
  const output = freshPath('model');
  const model = await bootstrap({ targets: { language: 'es', words }, output });
  t.is(trainingOf(output).recipe.student.encoder, 'sense-encoder');
  t.is(await senseIn(model, 'Los bancos subieron el interés de los préstamos.'), 'money');
  t.is(await senseIn(model, 'Nos sentamos en un banco del parque.'), 'seat');
  t.is(await senseIn(model, 'La sonda entró en la órbita de Mercurio.'), 'planet');

  const metal = 'El pescado contiene mercurio, plomo y otros metales tóxicos.';
  t.is(await senseIn(model, metal), null);
  t.is(await senseIn(model, withSpan(metal, 'mercurio')), 'planet');
  await model.close();
});

test.serial('English verbs are learned by the sense encoder, and from examples too', async (t) => {
  const senses = [
    { id: 'sketch', gloss: 'to make a picture with a pencil' },
    { id: 'attract', gloss: 'to attract people or attention' },
    { id: 'tie', examples: ['The two teams drew 1-1.', 'We drew the match against Leeds.'] },
  ];
  const output = freshPath('model');
  const targets = { words: [{ lemma: 'draw', pos: 'VERB', senses }] };
  const model = await bootstrap({ targets, output });
  t.is(trainingOf(output).recipe.student.encoder, 'sense-encoder');
  t.is(await senseIn(model, 'The child drew a horse with crayons.'), 'sketch');
  t.is(await senseIn(model, 'The concert drew a huge crowd.'), 'attract');
  t.is(await senseIn(model, 'Arsenal drew 2-2 with Chelsea.'), 'tie');
  await model.close();
});

test.serial("train starts from an inventory's senses, and labels overrule the start", async (t) => {
  const inventory = fileWith(
    'dictionary.csv',
    `word,sense,gloss
banco,money,entidad financiera que guarda y presta dinero
banco,seat,asiento largo para varias personas
planta,plant,ser vivo vegetal con hojas y raíces
planta,floor,cada uno de los pisos de un edificio
`,
  );
  const labels = [
    ['Nos sentamos en un banco del parque.', 'banco', 'seat'],
    ['Riega la planta del balcón.', 'planta', 'plant'],
    ['Vivo en la tercera planta.', 'planta', 'floor'],
    ['La planta del pie me duele.', 'planta', 'none'],
  ];
  const data = fileWith(
    'train.jsonl',
    jsonl(labels.map(([text, word, sense]) => withSpan(text, word, { gold: [sense] }))),
  );
  const output = freshPath('model');
  const model = await train({ language: 'es', inventory, data, output });
  t.like(trainingOf(output), { arch: 'gloss', encoder: 'sense-encoder' });
  t.is(await senseIn(model, 'El banco subió el interés de las hipotecas.'), 'money');
  t.is(await senseIn(model, 'El ascensor sube a la quinta planta.'), 'floor');
  t.is(await senseIn(model, labels[3][0]), null);
  await model.close();
});
