import { readFileSync } from 'node:fs';
import test from 'ava';
import { suggest } from '../../dist/index.js';
import { topicalDocuments } from '../support/corpus.js';
import { fileWith, freshPath, jsonl, parseJsonl, polyseme } from '../support/index.js';

const documents = topicalDocuments(120);
const corpus = fileWith('corpus.jsonl', jsonl(documents));

test('suggests the ambiguous words that are common enough', async (t) => {
  const found = await suggest({
    corpus,
    minOccurrences: 100,
    minDocuments: 40,
    rank: 'occurrences',
  });
  t.like(
    found.find(({ lemma }) => lemma === 'bank'),
    { senses: 18, occurrences: readFileSync(corpus, 'utf8').match(/\bbank\b/g).length },
  );
  t.false(found.some(({ lemma }) => ['the', 'riverbank', 'otter'].includes(lemma)));
});

test('a word with two senses in use comes before a commoner word with one', async (t) => {
  const text = documents.map(({ text }) => ({
    text: `${text} A year passed. Then another year passed.`,
  }));
  const options = {
    corpus: fileWith('a.jsonl', jsonl(text)),
    minOccurrences: 60,
    minDocuments: 20,
  };
  const first = async (rank) => (await suggest({ ...options, rank }))[0].lemma;
  t.regex(await first(), /^(?:bank|python)$/);
  t.is(await first('occurrences'), 'year');
});

test('with no encoder to be had, says so and puts the commonest first', async (t) => {
  const env = {
    HF_HUB_OFFLINE: '1',
    HF_HUB_CACHE: freshPath('hub'),
    POLYSEME_CACHE: freshPath(''),
  };
  const limits = ['--min-occurrences', '40', '--min-documents', '15'];
  const { stdout, stderr } = await polyseme(['suggest', '--corpus', corpus, ...limits], { env });
  t.regex(stderr, /ranked by their occurrences alone/);
  t.like(parseJsonl(stdout)[0], { lemma: 'bank', mixedness: undefined });
});
