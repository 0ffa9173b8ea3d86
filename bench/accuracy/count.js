// How often count's intervals hold the gold share of CoarseWSD's senses.
// `node bench/accuracy/count.js MODEL [FILE]`, where MODEL was bootstrapped from coarse/targets.json.
import { groupBy, mean } from '../../dist/base/collections.js';
import { WordTally } from '../../dist/explore/count-tally.js';
import { load, readDocuments } from '../../dist/index.js';
import { dataPath, printHeader, printRow } from './common.js';

const [folder, path = dataPath('en/coarse/test.jsonl')] = process.argv.slice(2);
const model = await load(folder);

// As `count` does it, but the gold senses are kept, and several allowances tried on one tagging.
const uses = [];
for await (const { spans } of model.tagAll(readDocuments(path), { top: 8 })) uses.push(...spans);
const senses = [...groupBy(uses, ({ lemma }) => lemma)].flatMap(([lemma, spans]) => {
  const tally = new WordTally();
  for (const span of spans) tally.add([span]);
  return model.senses(lemma).map(({ id }) => {
    const gold = spans.filter(({ gold }) => gold.includes(id)).length / spans.length;
    return { id, tally, gold };
  });
});

const points = (shares) => `${(100 * mean(shares)).toFixed(1)} points`;
printHeader('Mistakes allowed for', 'Hold the gold share', 'Mean width', 'Mean error of the share');
for (const times of [undefined, 0, 1, 2, 3]) {
  const rows = senses.map(({ id, tally, gold }) => ({ gold, ...tally.estimate(id, times) }));
  printRow(
    times === undefined ? 'As `count` does' : `${times} × those foretold`,
    `${rows.filter(({ gold, low, high }) => low <= gold && gold <= high).length} of ${rows.length}`,
    points(rows.map(({ low, high }) => high - low)),
    points(rows.map(({ share, gold }) => Math.abs(share - gold))),
  );
}
await model.close();
