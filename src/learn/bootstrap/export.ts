import { argmax } from '../../base/collections.js';
import { toJsonLine } from '../../corpus/jsonl.js';
import type { SenseTable } from '../../lexicon/sense-table.js';
import { classOf, type Material } from './lesson.js';
import type { Teaching } from './rounds.js';

/** The collection that was learned from, as documents. Real uses carry the ensemble's labels. */
export function* exported(
  materials: readonly Material[],
  teachings: readonly Teaching[],
  table: SenseTable,
): Generator<string> {
  for (const [word, { examples, uses }] of materials.entries()) {
    const real = uses.flatMap((use, i) => {
      const { probabilities, abstained } = teachings[word]!.uses[i]!;
      const answer = argmax(probabilities);
      return abstained
        ? []
        : [{ ...use, answer, source: 'corpus', confidence: probabilities[answer] }];
    });
    for (const [i, example] of [...real, ...examples].entries()) {
      const { text, start, end, source } = example;
      const { lemma, pos, id: sense } = table.classes[classOf(example)]!;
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
