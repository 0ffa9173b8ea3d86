import test from 'ava';
import { bootstrap } from '../../dist/index.js';
import { topicalDocuments } from '../support/corpus.js';
import { ENCODER, fileWith, freshPath, jsonl } from '../support/index.js';

const corpus = fileWith('corpus.jsonl', jsonl(topicalDocuments(100)));
const MONEY = { id: 'money', gloss: 'a firm that keeps and lends money' };
const RIVER = { id: 'river', gloss: 'the land beside a river' };

async function warningsWith(senses, options = { encoder: 'sense-encoder' }) {
  const warnings = [];
  const model = await bootstrap({
    targets: { words: [{ lemma: 'bank', senses }] },
    corpus,
    recipe: { sources: ['definitions'] },
    output: freshPath('model'),
    onWarning: (text) => warnings.push(text),
    ...options,
  });
  await model.close();
  return warnings.filter((text) => text.includes('not listed'));
}

test.serial('warns of a sense that the corpus has and the targets lack', async (t) => {
  const [warning] = await warningsWith([MONEY]);
  t.regex(warning, /^bank: About \d\d% of its uses .*"sloping land/);
  t.deepEqual(await warningsWith([MONEY, RIVER]), []);
});

test.serial('examples account for a sense that has no telling gloss', async (t) => {
  const examples = ['Ducks nest on the muddy bank of the stream.'];
  t.deepEqual(await warningsWith([MONEY, { id: 'other', gloss: 'number two', examples }]), []);
});

test.serial('does not fetch the sense encoder for a user who names another', async (t) => {
  t.deepEqual(await warningsWith([MONEY], { encoder: ENCODER }), []);
});
