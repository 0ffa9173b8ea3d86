import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import test from 'ava';
import { loadInventory } from '../../dist/inventory/load.js';
import { dataTest, fileWith } from '../support/index.js';

const [DOG, CANINE] = ['02084071-n', '02083346-n'];

test("WordNet's and OMW's synsets name themselves as their link", async (t) => {
  const omw = fileWith('wn.tab', `# Sample\tspa\n${DOG}\tspa:lemma\tperro\n`);
  const [english, spanish] = [await loadInventory(), await loadInventory(omw)];
  t.is(english.synset(DOG).wordnetId, DOG);
  t.deepEqual(spanish.synset(DOG), { ...english.synset(DOG), lemmas: ['perro'], examples: [] });
  t.like(spanish.synset(CANINE), { wordnetId: CANINE, lemmas: [] });
});

test('WN-LMF is linked by its interlingual index, and gives forms and counts', async (t) => {
  const file = fileWith(
    'wn.xml',
    `<LexicalResource><Lexicon id="es" language="es"><Requires id="omw-en"/>
    <LexicalEntry id="w"><Lemma writtenForm="perro" partOfSpeech="n"/><Form writtenForm="perros"/>
      <Sense id="s" synset="es-1"><Count>3</Count><Count>4</Count></Sense></LexicalEntry>
    <Synset id="es-1" ili="i46360" partOfSpeech="n"/>
    <Synset id="es-2" ili="i46356" partOfSpeech="n"><Definition>un cánido</Definition></Synset>
    <Synset id="es-3" ili="i117660" partOfSpeech="n"/></Lexicon></LexicalResource>`,
  );
  const inventory = await loadInventory(file, 'es', { onWarning: t.fail });
  t.like(inventory.senses('perro'), [{ id: 's', synset: 'es-1', count: 7 }]);
  t.deepEqual(inventory.formsOf('perro'), ['perros']);
  const dog = inventory.synset('es-1');
  t.like(dog, { wordnetId: DOG, hypernyms: ['es-2', '01317541-n'] });
  t.regex(dog.gloss, /genus Canis/);
  t.deepEqual(inventory.synset(DOG), dog);
  t.like(inventory.synset('es-2'), { wordnetId: CANINE, gloss: 'un cánido' });
  t.deepEqual(inventory.synset('01317541-n').lemmas, []);
  t.is(inventory.synset('es-3').wordnetId, undefined);
});

dataTest('computes the whole of the published map from interlingual indexes', async (t) => {
  const wordnet = await loadInventory();
  const path = join(process.env.POLYSEME_DATA, 'en/oewn/ili-map-pwn30.tab.gz');
  const rows = gunzipSync(readFileSync(path)).toString().trim().split('\n');
  const wrong = rows
    .map((row) => row.split('\t'))
    .filter(([ili, id]) => wordnet.idOfIli(ili) !== id.replace(/s$/, 'a'));
  t.deepEqual([rows.length, wrong], [117_659, []]);
});
