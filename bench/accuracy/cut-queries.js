// Search queries, cut from a unified set's sentences.
import { Random } from '../../dist/base/random.js';
import { readUnifiedTexts } from '../../dist/corpus/unified.js';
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

export const QUERY_KINDS = {
  'running words': ({ pos }) => pos !== '.',
  keywords: ({ pos }) => !FUNCTIONAL.has(pos),
};

export async function readSentences(set) {
  const sentences = [];
  for await (const text of readUnifiedTexts(dataPath(`en/unified/${set}.data.xml`)))
    sentences.push(...text.sentences);
  return sentences;
}

/** One for each instance. */
export function queriesOf(sentences, isKept, length) {
  return sentences.flatMap((sentence) => {
    const tokens = sentence.filter(isKept);
    return tokens.flatMap(({ id }, place) => (id ? [query(tokens, place, length)] : []));
  });
}
