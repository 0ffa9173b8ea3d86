import test from 'ava';
import { loadInventory } from '../../dist/inventory/load.js';
import { fileWith } from '../support/index.js';

const DOG = '02084071-n';

function load(code, rows, language) {
  const lines = rows.map((row) => `${DOG}\t${row}\n`);
  return loadInventory(fileWith('wn.tab', `# Sample\t${code}\n${lines.join('')}`), language);
}

test('takes no Arabic root or plural for a lemma, and looks words up without their vowels', async (t) => {
  const rows = ['arb:lemma\tجَرْو', 'arb:lemma:root\tجري', 'arb:lemma:brokenplural\tجراء'];
  const inventory = await load('arb', rows, 'ar');
  t.deepEqual(inventory.synset(DOG).lemmas, ['جَرْو']);
  t.like(inventory.senses('جرو'), [{ id: DOG }]);
});

test('takes no gap for a word, and drops the marks that editors put around one', async (t) => {
  const written = ['GAP!', 'PSEUDOGAP!', 'cane', '!?pes', '[se] gudura', 'hond (de)', '忠实+的'];
  const inventory = await load(
    'ita',
    written.map((lemma) => `ita:lemma\t${lemma}`),
  );
  t.deepEqual(inventory.synset(DOG).lemmas, ['cane', 'pes', 'gudura', 'hond', '忠实']);
});

test("leaves out the English rows that stand beside a file's own", async (t) => {
  const rows = ['eng:def\t0\ta pet', 'eng:exe\t0\tit barks', 'ita:def\t0\tun animale'];
  t.like((await load('ita', rows)).synset(DOG), { gloss: 'un animale', examples: [] });
});
