import { toJsonLine } from '../../corpus/jsonl.js';
import { type Offsets, toCodePoints } from '../../corpus/offsets.js';
import type { Lexicon } from '../../lexicon/lexicon.js';
import { classOf } from '../example.js';
import type { JudgedWord } from './word-data.js';

/** The collection that was learned from, as documents. Real uses carry the ensemble's labels. */
export function* exported(
  data: readonly JudgedWord[],
  lexicon: Lexicon,
  offsets: Offsets,
): Generator<string> {
  for (const { examples, uses } of data) {
    const real = uses.flatMap((use) =>
      use.abstained ? [] : { ...use, label: use.probabilities, source: 'corpus' as const },
    );
    for (const [i, example] of [...real, ...examples].entries()) {
      const { text, start, end, source, label } = example;
      const { lemma, pos, id: sense } = lexicon.classAt(classOf(example));
      const confidence = source === 'corpus' ? Math.max(...label) : undefined;
      const inUtf16 = [{ start, end, lemma, pos, sense, confidence }];
      const spans = offsets === 'codepoints' ? toCodePoints(inUtf16, text) : inUtf16;
      yield toJsonLine({ id: `${lemma}.${i + 1}`, text, source, spans });
    }
  }
}
