// node bench/accuracy/discover.js [--threads N]
// Drafts targets from CoarseWSD's development set's text alone, and bootstraps the draft unedited. Each group then
// stands for its commonest gold sense in that set, and both it and the test set are scored.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { groupBy, mean, unique } from '../../dist/base/collections.js';
import { withScratchFolder } from '../../dist/base/temporary.js';
import { score } from '../../dist/evaluate/scores.js';
import { bootstrap, discover, readDocuments } from '../../dist/index.js';
import { commonest, dataPath, printHeader, printRow } from './common.js';

const { values } = parseArgs({
  options: { threads: { type: 'string' } },
});
const threads = values.threads && Number(values.threads);

async function read(path) {
  const documents = [];
  for await (const document of readDocuments(dataPath(path))) documents.push(document);
  return documents;
}

/** The labelled uses of the words that the model has, each with its group. */
async function answersOf(model, documents, lemmas) {
  const answers = [];
  for await (const { spans } of model.tagAll(
    documents.filter(({ spans }) => lemmas.includes(spans[0].lemma)),
  )) {
    const [{ lemma, gold, sense }] = spans;
    answers.push({ lemma, gold, group: `${lemma} ${sense}` });
  }
  return answers;
}

const dev = await read('en/coarse/dev.jsonl.gz');
await withScratchFolder(async (folder) => {
  const corpus = join(folder, 'text.jsonl');
  writeFileSync(corpus, dev.map(({ text }) => `${JSON.stringify({ text })}\n`).join(''));
  const sought = unique(dev.map(({ spans }) => spans[0].lemma));
  const { words, targets } = await discover({ words: sought, corpus, threads });
  const model = await bootstrap({ targets, corpus, threads, output: join(folder, 'model') });
  const lemmas = words.map(({ lemma }) => lemma);
  const sets = [await answersOf(model, dev, lemmas)];
  sets.push(await answersOf(model, await read('en/coarse/test.jsonl'), lemmas));
  await model.close();

  const byGroup = groupBy(sets[0], ({ group }) => group);
  const meanings = new Map(
    [...byGroup].map(([group, same]) => [group, commonest(same.map(({ gold }) => gold[0]))]),
  );
  const cell = (answers) => {
    const outcomes = answers.map(({ lemma, gold, group }) => ({
      ...{ set: '', pos: 'NOUN', confidence: 1 },
      ...{ lemma, gold, sense: meanings.get(group) ?? null },
    }));
    const { recall, macroF1 } = score(outcomes).meanOverWords;
    return `${recall.toFixed(3)} / ${macroF1.toFixed(3)}`;
  };
  const newIn = ({ groups }) => groups.filter(({ nearest }) => !nearest).length;
  printHeader('Word', 'Groups', 'New', 'Development set', 'Test set');
  for (const word of words) {
    const cells = sets.map((set) => cell(set.filter(({ lemma }) => lemma === word.lemma)));
    printRow(word.lemma, word.groups.length, newIn(word), ...cells);
  }
  const counts = [words.map(({ groups }) => groups.length), words.map(newIn)];
  printRow(
    `Mean of ${words.length}`,
    ...counts.map((all) => mean(all).toFixed(1)),
    ...sets.map(cell),
  );
});
