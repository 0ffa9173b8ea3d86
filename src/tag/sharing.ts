import { joinCalls } from '../base/join-calls.js';
import type { Classifier, Occurrence } from '../model/classifier.js';

const FULL_CALL = 128;

/** Joins small calls: for a lone sentence, crossing into the native core costs as much as all else that TypeScript does. */
export function sharingCalls(classifier: Classifier): Classifier {
  const classifyJoined = joinCalls(
    async (calls: (readonly Occurrence[])[]) => {
      const answers = await classifier.classify(calls.flat());
      return calls.map(({ length }) => answers.splice(0, length));
    },
    { sizeOf: ({ length }) => length, fullSize: FULL_CALL },
  );
  return {
    classify: (occurrences, watch) =>
      occurrences.length === 0 || occurrences.length >= FULL_CALL
        ? classifier.classify(occurrences, watch)
        : classifyJoined(occurrences),
  };
}
