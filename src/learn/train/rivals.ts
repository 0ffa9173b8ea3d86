import { pace, turnIsSpent } from '../../base/pacing.js';
import { Random } from '../../base/random.js';
import { classOf, type Example } from '../example.js';
import type { SupervisedRun } from './supervised-run.js';

/**
 * Adds up to `count` other examples' answers to each example's candidates. The network must then
 * place a use near its sense among all senses, which carries over to words with few labels, and a
 * word with one sense has something to teach too.
 */
export async function withRivals(
  examples: readonly Example[],
  count: number,
  { lexicon, seed, watch }: SupervisedRun,
): Promise<readonly Example[]> {
  if (count === 0) return examples;
  const random = new Random(seed);
  const answers = examples.map(classOf).filter((sense) => lexicon.isListed(sense));

  const result: Example[] = [];
  for (const example of examples) {
    const candidates = [...example.candidates];
    const label = [...example.label];
    const rows = new Set(candidates.map((sense) => lexicon.rowOf(sense)));
    for (let draw = 0; draw < count; draw++) {
      const rival = random.pick(answers);
      if (rival === undefined || rows.has(lexicon.rowOf(rival))) continue;
      rows.add(lexicon.rowOf(rival));
      candidates.push(rival);
      label.push(0);
    }
    result.push({ ...example, candidates, label });
    if (turnIsSpent()) await pace(watch.signal);
  }
  return result;
}
