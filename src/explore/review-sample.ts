import { detached } from '../base/collections.js';
import { Random, Reservoir } from '../base/random.js';
import { NO_SENSE, type TaggedDocument } from '../corpus/document.js';
import { asText } from '../tag/formats.js';
import type { Scope } from '../tag/questions.js';
import type { Range, Usage } from '../text/analyser.js';
import { type Context, contextsOf } from '../text/context.js';

export interface Draw {
  lemma: string;
  sense: string;
  confidence: number;
  usage: Usage;
  /** Its document's. */
  id: string;
}

/** Every use has the same chance. The order is random too, so that the first rows are a sample. */
export async function drawUses(
  documents: AsyncIterable<TaggedDocument>,
  scope: Scope,
  size: number,
  seed: number,
): Promise<Draw[]> {
  const random = new Random(seed);
  const drawn = new Reservoir<Draw>(size, random);
  let number = 0;
  for await (const { id, text, spans } of documents) {
    const usageOf = usagesIn(text, scope);
    number++;
    for (const span of spans)
      drawn.offer(() =>
        detached({
          lemma: span.lemma!,
          sense: span.sense ?? NO_SENSE,
          confidence: span.confidence!,
          usage: usageOf(span),
          id: asText(id) ?? String(number),
        }),
      );
  }
  return random.shuffled(drawn.items);
}

/** Gives a word with all that the model read around it, so that `eval` gets the same answer. Words must come in order. */
function usagesIn(text: string, { lexicon, contextChars }: Scope): (word: Range) => Usage {
  const contexts = contextsOf(text, lexicon.segmenter, contextChars);
  let context: Context | undefined;
  return (word) => {
    while (!context || context.end <= word.start) {
      const next = contexts.next();
      if (next.done) break;
      context = next.value;
    }
    return context!.usageOf(word);
  };
}
