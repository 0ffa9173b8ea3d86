import { readFileSync } from 'node:fs';
import test from 'ava';
import { relatives } from '../../dist/index.js';
import { topicalDocuments } from '../support/corpus.js';
import { fileWith, jsonl } from '../support/index.js';

const corpus = fileWith('corpus.jsonl', jsonl(topicalDocuments(120)));

test('ranks relatives on a corpus, and ends where the thesaurus has a cycle', async (t) => {
  const river = (await relatives('bank', { corpus })).find(({ synset }) => synset === '09213565-n');
  const { distance, count, score } = river.relatives.find(({ lemma }) => lemma === 'riverbank');
  t.is(distance, 1);
  t.is(count, readFileSync(corpus, 'utf8').match(/riverbank/g).length);
  t.true(score >= 0);
  t.true((await relatives('restrain')).some((sense) => sense.relatives.length > 0));
});
