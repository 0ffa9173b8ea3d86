// How mixed a word's uses are: one less the mean cosine between two of them, under the sense encoder.
import { chunks, detached, getOrCreate } from '../base/collections.js';
import { pace, turnIsSpent } from '../base/pacing.js';
import { addScaled } from '../base/vectors.js';
import { cohesionAround } from '../learn/induction/k-means.js';
import type { LightRun } from '../learn/run.js';
import { SenseSpace } from '../learn/sense-space.js';
import type { Usage } from '../text/analyser.js';
import { usageInSentence } from '../text/context.js';

const USES_A_WORD = 24;
const USES_A_CHUNK = 1024;

/** A sentence, with a random number of its own. */
export interface Lot {
  sentence: string;
  number: number;
  isKept?: boolean;
}

/** A word keeps the sentences with the lowest numbers. So words share many, and each is encoded once. */
export function offer(sample: Lot[], lot: Lot): void {
  const isOut = sample.length === USES_A_WORD && lot.number > sample.at(-1)!.number;
  if (isOut || sample.includes(lot)) return;
  if (!lot.isKept) Object.assign(lot, { sentence: detached(lot.sentence), isKept: true });
  sample.push(lot);
  sample.sort((a, b) => a.number - b.number).splice(USES_A_WORD);
}

/** `wordOfKey` says which word, if any, a token is a form of. */
export async function mixednessOf<Word extends { sample: Lot[] }>(
  words: readonly Word[],
  wordOfKey: (key: string) => Word | null,
  run: LightRun,
): Promise<number[]> {
  const { analyser, watch } = run;
  const wordsByLot = new Map<Lot, Set<Word | null>>();
  for (const word of words)
    for (const lot of word.sample) getOrCreate(wordsByLot, lot, () => new Set()).add(word);

  const uses: (Usage & { word: Word })[] = [];
  for (const [{ sentence }, wanted] of wordsByLot) {
    for (const token of analyser.tokens(sentence)) {
      const word = token.isWord ? wordOfKey(token.key) : null;
      if (wanted.delete(word)) uses.push({ ...usageInSentence(sentence, token), word: word! });
    }
    if (turnIsSpent()) await pace(watch.signal);
  }

  return SenseSpace.use(run, async (space) => {
    const means = new Map(words.map((w) => [w, new Float32Array(space.encoder.config.hidden)]));
    let done = 0;
    for (const chunk of chunks(uses, USES_A_CHUNK)) {
      const vectors = await space.ofUsages(chunk, { signal: watch.signal });
      for (const [i, { word }] of chunk.entries())
        addScaled(means.get(word)!, vectors[i]!, 1 / word.sample.length);
      done += chunk.length;
      watch.onProgress?.({ stage: 'Comparing uses', done, total: uses.length, unit: 'uses' });
    }
    return words.map((word) => 1 - cohesionAround(means.get(word)!, word.sample.length));
  });
}
