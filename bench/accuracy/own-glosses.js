// node bench/accuracy/own-glosses.js [--corpus]
// Learns CoarseWSD's senses from their synsets, and from one model-written gloss each. Prints how often
// a listed sense is wrongly given null, and how often another is rightly. With --corpus, it learns from
// the glosses and Wikipedia, and scores the test set.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { groupBy } from '../../dist/base/collections.js';
import { Random } from '../../dist/base/random.js';
import { withScratchFolder } from '../../dist/base/temporary.js';
import { bootstrap, evaluate, load, readDocuments } from '../../dist/index.js';
import { dataPath, printHeader, printRow } from './common.js';

const USES_A_WORD = 100;

const { values } = parseArgs({ options: { corpus: { type: 'boolean' } } });
const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));
const bySynsets = readJson(dataPath('en/coarse/targets.json'));
const glosses = readJson(new URL('coarse-glosses.json', import.meta.url));
const byGlosses = {
  words: bySynsets.words.map(({ lemma, senses }) => ({
    lemma,
    senses: senses.map(({ id }, i) => ({ id, gloss: glosses[lemma][i] })),
  })),
};

async function listedUses() {
  const all = [];
  for await (const { text, spans } of readDocuments(dataPath('en/coarse/dev.jsonl.gz')))
    all.push({ text, ...spans[0] });
  const byWord = groupBy(new Random(1).shuffled(all), ({ lemma }) => lemma);
  return [...byWord.values()].flatMap((uses) => uses.slice(0, USES_A_WORD));
}

/** SemCor's uses of the words in a sense that is not listed, or as another part of speech. */
async function otherUses() {
  const wordNet = await load();
  const unlisted = new Set(
    bySynsets.words.flatMap(({ lemma, senses }) =>
      wordNet
        .senses(lemma)
        .filter(({ synset }) => !senses.some(({ synsets }) => synsets.includes(synset)))
        .map(({ id }) => id),
    ),
  );
  await wordNet.close();
  const uses = [];
  for await (const { text, spans } of readDocuments(dataPath('en/semcor/semcor.data.xml.gz'))) {
    for (const { start } of spans.filter(({ gold }) => gold.every((id) => unlisted.has(id)))) {
      const from = text.lastIndexOf('\n', start) + 1;
      uses.push({ text: text.slice(from).split('\n', 1)[0], start: start - from });
    }
  }
  return uses;
}

/** Among the uses whose form the model finds. */
async function nullsIn(uses, model) {
  const tagged = await Promise.all(uses.map(({ text }) => model.tag(text)));
  const found = tagged.flatMap(({ spans }, i) =>
    spans.filter(({ start }) => start === uses[i].start),
  );
  const nulls = found.filter(({ sense }) => sense === null).length;
  return `${nulls} of ${found.length} (${((100 * nulls) / found.length).toFixed(1)}%)`;
}

const [listed, others] = [await listedUses(), await otherUses()];
const corpus = values.corpus ? dataPath('en/corpus') : [];
const variants = { ...(!values.corpus && { Synsets: bySynsets }), Glosses: byGlosses };
printHeader('Senses given by', 'Listed uses that get null', 'Other uses that get null');
for (const [name, targets] of Object.entries(variants)) {
  await withScratchFolder(async (folder) => {
    const model = await bootstrap({ targets, corpus, output: join(folder, 'model') });
    printRow(name, await nullsIn(listed, model), await nullsIn(others, model));
    if (values.corpus) {
      const { recall, macroF1 } = (await evaluate(model, dataPath('en/coarse/test.jsonl')))
        .meanOverWords;
      console.log(`\nThe test set: ${recall.toFixed(3)} / ${macroF1.toFixed(3)}`);
    }
    await model.close();
  });
}
