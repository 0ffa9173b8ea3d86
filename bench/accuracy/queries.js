import { Random } from '../../dist/base/random.js';
import { readUnifiedTexts } from '../../dist/corpus/unified.js';
import { load } from '../../dist/index.js';
import { dataPath } from './common.js';

const FUNCTIONAL = new Set(['.', 'DET', 'ADP', 'PRT', 'CONJ', 'PRON']);
const random = new Random(1);

/** The instance among its nearest words, in lower case. */
function query(tokens, place, length) {
  const first = Math.max(0, Math.min(place - random.below(length), tokens.length - length));
  const words = tokens.slice(first, first + length).map(({ text }) => text.toLowerCase());
  const start = words.slice(0, place - first).reduce((chars, word) => chars + word.length + 1, 0);
  const { lemma, pos, gold } = tokens[place];
  return {
    text: words.join(' '),
    spans: [{ start, end: start + words[place - first].length, lemma, pos, gold }],
  };
}

const sentences = [];
for await (const text of readUnifiedTexts(dataPath('en/unified/ALL.data.xml')))
  sentences.push(...text.sentences);
const KINDS = {
  'running words': ({ pos }) => pos !== '.',
  keywords: ({ pos }) => !FUNCTIONAL.has(pos),
};

const model = await load();
const rows = [];
for (const [kind, isKept] of Object.entries(KINDS)) {
  for (const length of [2, 3, 4]) {
    const queries = sentences.flatMap((sentence) => {
      const tokens = sentence.filter(isKept);
      return tokens.flatMap(({ id }, place) => (id ? [query(tokens, place, length)] : []));
    });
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
