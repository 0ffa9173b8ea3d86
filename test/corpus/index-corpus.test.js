import { readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import test from 'ava';
import { range } from '../../dist/base/collections.js';
import { indexCorpus } from '../../dist/corpus/index-corpus.js';
import { segmenter } from '../../dist/text/english/analyser.js';
import { Matcher } from '../../dist/text/matcher.js';
import { collect, freshPath } from '../support/index.js';

function trieOf(phrase, value) {
  const matcher = new Matcher(segmenter);
  matcher.add(phrase, value);
  return matcher.trie;
}

/** All that an index holds, as plain data. */
async function indexed(documents, settings) {
  const finds = [];
  const { spool, vocabulary, ...counts } = await indexCorpus(documents, {
    language: 'en',
    lemmaOf: (key) => key.replace(/s$/, ''),
    phrases: trieOf('post offices', 'post office'),
    sought: trieOf('bank', 'bank'),
    onFind: (find) => finds.push(find),
    folder: freshPath(''),
    maxWords: Number.POSITIVE_INFINITY,
    threads: 1,
    ...settings,
  });
  const sentences = (await collect(spool.sentencesWhere(() => true))).map(([, text]) => text);
  const ids = [...new Int32Array(new Uint8Array(readFileSync(spool.idsPath)).buffer)];
  return { ...counts, finds, sentences, ids, terms: vocabulary.terms, counts: vocabulary.counts };
}

const TWO = [{ text: 'Dogs like post offices. A dog\nbank.' }, { text: 'The bank!' }];

test('an index holds lemmas and phrases by sentence, and points out the words sought', async (t) => {
  t.deepEqual(await indexed(TWO), {
    documents: 2,
    words: 8,
    terms: ['dog', 'like', 'post office', 'a', 'bank', 'the'],
    counts: [2, 1, 1, 1, 2, 1],
    ids: [0, 1, 2, -1, 3, 0, 4, -1, -1, 5, 4, -1, -1],
    sentences: ['Dogs like post offices.', 'A dog bank.', '', 'The bank!', ''],
    finds: [
      {
        before: TWO[0].text.slice(0, 23),
        sentence: 'A dog\nbank.',
        after: '',
        document: 0,
      },
      { before: '', sentence: 'The bank!', after: '', document: 1 },
    ],
  });
});

test('past its limit, an index grows no further but still finds', async (t) => {
  const { finds, sentences, ids, words } = await indexed(TWO, { maxWords: 2 });
  t.deepEqual([finds.length, sentences.length, ids, words], [2, 1, [0, 1, 2, -1], 3]);
});

test('worker threads give the index that one thread gives', async (t) => {
  const documents = range(60).map((n) => ({
    text: range(200)
      .map((i) => `The w${(n * i) % 997}s of ${i % 50 ? 'post offices' : 'a bank'}.`)
      .join(' '.repeat(700)),
  }));
  async function* slowly() {
    yield* documents.slice(0, 30);
    await setTimeout(2000); // the threads are starting
    yield* documents.slice(30);
  }
  t.deepEqual(await indexed(slowly(), { threads: 3 }), await indexed(documents));
});

test('a text longer than a batch stays one document', async (t) => {
  const text = Array(3000).fill('A bank.').join(' '.repeat(1000));
  const { finds, sentences, documents } = await indexed([{ text }, TWO[1]]);
  t.deepEqual(sentences, [...Array(3000).fill('A bank.'), '', 'The bank!', '']);
  t.deepEqual([documents, finds.at(-2).document, finds.at(-1).document], [2, 0, 1]);
});

test('cancelling stops the threads, with the reason given', async (t) => {
  const stop = new AbortController();
  function* endless() {
    for (;;) yield { text: `A dog.${' '.repeat(2 ** 19)}`.repeat(2) };
  }
  const onWords = (words) => words > 2000 && stop.abort(new Error('enough'));
  await t.throwsAsync(indexed(endless(), { threads: 2, onWords, signal: stop.signal }), {
    message: 'enough',
  });
});
