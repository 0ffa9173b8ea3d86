import { readFileSync } from 'node:fs';
import test from 'ava';
import { suggest } from '../../dist/index.js';
import { topicalDocuments } from '../support/corpus.js';
import { fileWith, jsonl } from '../support/index.js';

const corpus = fileWith('corpus.jsonl', jsonl(topicalDocuments(120)));

test('suggests the ambiguous words that are common enough', async (t) => {
  const found = await suggest({ corpus, minOccurrences: 100, minDocuments: 40 });
  t.like(
    found.find(({ lemma }) => lemma === 'bank'),
    { senses: 18, occurrences: readFileSync(corpus, 'utf8').match(/\bbank\b/g).length },
  );
  t.false(found.some(({ lemma }) => ['the', 'riverbank', 'otter'].includes(lemma)));
});
