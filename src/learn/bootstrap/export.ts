import { toJsonLine } from '../../corpus/jsonl.js';
import type { Lexicon } from '../../lexicon/lexicon.js';
import { classOf } from '../example.js';
import type { WordVerdicts } from './rounds.js';
import type { WordData } from './word-data.js';

/** The collection that was learned from, as documents. Real uses carry the ensemble's labels. */
export function* exported(
  data: readonly WordData[],
  verdicts: readonly WordVerdicts[],
  lexicon: Lexicon,
): Generator<string> {
  for (const [word, { examples, uses }] of data.entries()) {
    const real = uses.flatMap((use, i) => {
      const { probabilities, abstained } = verdicts[word]!.uses[i]!;
      const confidence = Math.max(...probabilities);
      return abstained
        ? []
        : [{ ...use, label: probabilities, source: 'corpus' as const, confidence }];
    });
    for (const [i, example] of [...real, ...examples].entries()) {
      const { text, start, end, source } = example;
      const { lemma, pos, id: sense } = lexicon.classAt(classOf(example));
      const confidence = 'confidence' in example ? example.confidence : undefined;
      yield toJsonLine({
        id: `${lemma}.${i + 1}`,
        text,
        source,
        spans: [{ start, end, lemma, pos, sense, confidence }],
      });
    }
  }
}
