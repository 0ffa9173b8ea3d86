// The `word2vec` row: CBOW with bootstrap's settings, on the lemmas of a stretch of Wikipedia.
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { range, sum } from '../../dist/base/collections.js';
import { withScratchFolder } from '../../dist/base/temporary.js';
import { indexCorpus } from '../../dist/corpus/index-corpus.js';
import { WordVectors, word2vecSettings } from '../../dist/encoders/word-vectors.js';
import { lemmaTest, synsetsOf } from '../../dist/inventory/inventory.js';
import { loadInventory } from '../../dist/inventory/load.js';
import { loadLanguage } from '../../dist/text/languages.js';
import { environment } from '../../scripts/python.mjs';
import { median, readTexts, startPythonPeer } from './common.js';

const SENTENCES_PER_SLICE = 15_000;
const REPEATS = 5;
const SETTINGS = word2vecSettings.parse({});
const [QUERY_MIN_COUNT, NEIGHBOURS] = [30, 10];

async function readCorpus(seed, inventory, folder) {
  const documents = (await readTexts(seed, SENTENCES_PER_SLICE)).flat().map((text) => ({ text }));
  const analyser = await (await loadLanguage('en')).loadAnalyser();
  const isLemma = lemmaTest(inventory);
  const lemmaOf = (key) => analyser.lemma(key, isLemma);
  return indexCorpus(documents, {
    language: 'en',
    lemmaOf,
    folder,
    maxWords: Infinity,
    threads: 1,
  });
}

/** gensim reads the same corpus as text, in which a term is spelled as its id. */
async function startGensim({ spool, vocabulary }, folder, threads) {
  const [corpusPath, termsPath, outputPath] = ['corpus.txt', 'terms.txt', 'gensim.bin'].map(
    (name) => join(folder, name),
  );
  const ids = new Int32Array((await readFile(spool.idsPath)).buffer);
  await writeFile(corpusPath, ids.join(' ').replaceAll('-1', '\n'));
  const vectors = new WordVectors(vocabulary, SETTINGS, outputPath);
  const kept = vectors.terms().map((term) => vocabulary.idOf(term));
  await writeFile(termsPath, kept.join(' '));
  const python = join(environment('gensim', ['gensim']), 'python');
  const settings = { ...SETTINGS, corpusPath, termsPath, outputPath, threads };
  return { vectors, ...startPythonPeer(python, 'word2vec.py', settings) };
}

/** Scores vectors by the share of nearest neighbours that WordNet puts within two links. */
function judge({ terms, counts }, inventory, threads) {
  const around = new Map(
    terms.map((term) => {
      const own = inventory.senses(term).map((sense) => sense.synset);
      const linked = synsetsOf(inventory, own).flatMap((synset) => [
        ...synset.hypernyms,
        ...synset.related,
      ]);
      return [term, new Set([...own, ...linked])];
    }),
  );
  const queries = terms.filter(
    (term, id) => counts[id] >= QUERY_MIN_COUNT && around.get(term).size > 0,
  );
  const areRelated = (a, b) => [...around.get(a)].some((synset) => around.get(b).has(synset));
  return async (vectors) => {
    const neighbours = await vectors.neighbours(queries, NEIGHBOURS, threads, {});
    const hits = [...neighbours].map(
      ([term, near]) => [...near.keys()].filter((other) => areRelated(term, other)).length,
    );
    return sum(hits) / (queries.length * NEIGHBOURS);
  };
}

export function word2vecVsGensim({ seed, threads }) {
  return withScratchFolder(async (folder) => {
    const inventory = await loadInventory(undefined, 'en');
    const index = await readCorpus(seed, inventory, folder);
    const qualityOf = judge(index.vocabulary, inventory, threads);
    const scored = async (seconds, vectors) => ({
      rate: (index.words * SETTINGS.epochs) / seconds,
      quality: await qualityOf(vectors),
    });

    const gensim = await startGensim(index, folder, threads);
    const runs = { ours: [], peer: [] };
    for (const runSeed of range(REPEATS, seed)) {
      const start = performance.now();
      const run = { threads, seed: runSeed, watch: {} };
      const vectors = await WordVectors.train(index, SETTINGS, run);
      runs.ours.push(await scored((performance.now() - start) / 1000, vectors));
      runs.peer.push(await scored(await gensim.ask({ seed: runSeed }), gensim.vectors));
    }
    await gensim.stop();

    const medians = (field) =>
      [runs.ours, runs.peer].map((side) => median(side.map((run) => run[field])));
    const [ourQuality, theirQuality] = medians('quality');
    console.error(
      `Related neighbours: ${ourQuality.toFixed(4)} for polyseme, ${theirQuality.toFixed(4)} for gensim.`,
    );
    if (!(ourQuality >= theirQuality))
      throw new Error("polyseme's neighbours are worse than gensim's.");
    const [ours, peer] = medians('rate');
    return { ours, peer, unit: 'words/s' };
  });
}
