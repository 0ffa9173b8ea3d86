import test from 'ava';
import { load } from '../../dist/index.js';

const model = await load('default', { threads: 1 });
const termsOf = async (...args) => (await model.expand(...args)).map(({ term }) => term);

test('offers the synonyms of the sense that the query shows, with their word', async (t) => {
  const expansions = await model.expand('🚗 cheap cars for sale', { offsets: 'codepoints' });
  t.like(
    expansions.find(({ term }) => term === 'automobile'),
    { lemma: 'car', start: 8, end: 12 },
  );
  t.false(expansions.some(({ term }) => term === 'railcar' || term === 'car'));
  t.true(expansions.every(({ weight }) => weight >= 0.8 && weight <= 1));
});

test('a weight is the sum over the senses that share the synonym', async (t) => {
  const [{ candidates }] = (await model.tag('start', { top: 10 })).spans;
  const sharing = model.senses('start').filter(({ synonyms }) => synonyms.includes('begin'));
  const parts = candidates.filter(({ sense }) => sharing.some(({ id }) => id === sense));
  const expansions = await model.expand('start', { minWeight: 0 });
  const { weight } = expansions.find(({ term }) => term === 'begin');
  t.true(parts.length > 1);
  t.true(Math.abs(weight - parts.reduce((all, { confidence }) => all + confidence, 0)) < 1e-5);
  t.is(expansions[0].weight, Math.max(...expansions.map((one) => one.weight)));
});

test('offers nothing where the query leaves the sense open, or has no known word', async (t) => {
  t.deepEqual(await termsOf('bass'), []);
  t.notDeepEqual(await termsOf('bass', { minWeight: 0 }), []);
  for (const query of ['', 'the of', 'xqzt']) t.deepEqual(await termsOf(query), []);
});

test('takes pos and only, and refuses what is no query', async (t) => {
  const query = 'buy a cheap car';
  t.false((await termsOf(query, { pos: 'VERB' })).includes('automobile'));
  t.false((await termsOf(query, { only: 'car' })).includes('purchase'));
  await t.throwsAsync(model.expand(query, { only: 'xqzt' }), { code: 'UNKNOWN_WORD' });
  await t.throwsAsync(model.expand([query]), { message: /^expand: .*expected string/ });
});
