import test from 'ava';
import { senses } from '../../dist/index.js';
import { fixture } from '../support/tiny.js';

const idsOf = async (query, options) => (await senses(query, options)).map(({ sense }) => sense);

test('looks up a sense key, in any spelling', async (t) => {
  t.like(await senses('crane%1:05:00::'), [
    { synset: '02012849-n', gloss: (await senses('02012849-n'))[0].gloss },
  ]);
  t.deepEqual(await idsOf('oewn-give_up__2.42.00..'), ['give_up%2:42:00::']);
  t.deepEqual(await idsOf('huge%3:00:01:large:00'), ['huge%5:00:01:large:00']);
});

test("looks up a synset id, and gives each of its words' senses", async (t) => {
  t.deepEqual(await idsOf('02084071-n'), [
    'dog%1:05:00::',
    'domestic_dog%1:05:00::',
    'canis_familiaris%1:05:00::',
  ]);
  const inventory = fixture('thesauri/omw.tab');
  t.deepEqual(await idsOf('02084071-n', { inventory }), ['02084071-n']);
  // The file has no word for this one.
  t.deepEqual(await idsOf('02012849-n', { inventory }), ['02012849-n']);
});

test('tells an unknown id from an unknown word', async (t) => {
  for (const id of ['99999999-n', 'crane%1:99:00::'])
    await t.throwsAsync(senses(id), { code: 'UNKNOWN_SYNSET', message: /Ids differ/ });
  await t.throwsAsync(senses('cranes'), { code: 'UNKNOWN_WORD', message: /dictionary form/ });
});

test('says to give an inventory for a language that has none', (t) =>
  t.throwsAsync(senses('gato', { language: 'es' }), {
    code: 'UNKNOWN_WORD',
    message: /^"gato" cannot be looked up: .* "es"\. Give a wordnet as --inventory/,
  }));

test('lists senses, satellite adjectives among them', async (t) => {
  t.like(await senses('Bank'), [{ sense: 'bank%1:17:01::', synset: '09213565-n', pos: 'NOUN' }]);
  t.like(await senses('tiny'), [{ sense: 'tiny%5:00:00:small:00', pos: 'ADJ' }]);
});
