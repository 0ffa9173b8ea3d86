import type { Classifier, Occurrence } from '../model/classifier.js';

const FULL_CALL = 128;

interface Share {
  count: number;
  resolve(answers: number[][]): void;
  reject(error: unknown): void;
}

/**
 * While `classifier` is busy, joins the small calls of one turn of the event loop into one: for a
 * lone sentence, crossing into the native core costs as much as all else that TypeScript does.
 */
export function sharingCalls(classifier: Classifier): Classifier {
  let waiting: Occurrence[] = [];
  let shares: Share[] = [];
  let running = 0;

  const flush = (): void => {
    if (shares.length === 0) return;
    const [occurrences, served] = [waiting, shares];
    [waiting, shares] = [[], []];
    running++;
    classifier
      .classify(occurrences)
      .then(
        (answers) => {
          for (const { count, resolve } of served) resolve(answers.splice(0, count));
        },
        (error: unknown) => {
          for (const { reject } of served) reject(error);
        },
      )
      .then(() => running--);
  };

  return {
    classify(occurrences, watch) {
      if (occurrences.length === 0 || occurrences.length >= FULL_CALL)
        return classifier.classify(occurrences, watch);
      return new Promise((resolve, reject) => {
        waiting.push(...occurrences);
        shares.push({ count: occurrences.length, resolve, reject });
        if (running === 0 || waiting.length >= FULL_CALL) flush();
        else if (shares.length === 1) setImmediate(flush);
      });
    },
  };
}
