import { load } from '../../dist/index.js';
import { QUERY_KINDS, queriesOf, readSentences } from './cut-queries.js';

const sentences = await readSentences('ALL');
const model = await load();
const rows = [];
for (const [kind, isKept] of Object.entries(QUERY_KINDS)) {
  for (const length of [2, 3, 4]) {
    const queries = queriesOf(sentences, isKept, length);
    let right = 0;
    let confidence = 0;
    for await (const { spans } of model.tagAll(queries)) {
      const [span] = spans;
      right += span.gold.includes(span.sense);
      confidence += span.confidence;
    }
    const percent = (total) => Number(((100 * total) / queries.length).toFixed(1));
    rows.push({ kind, length, F1: percent(right), 'mean confidence': percent(confidence) });
  }
}
console.table(rows);
await model.close();
